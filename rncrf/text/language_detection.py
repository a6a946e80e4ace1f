"""Telling the language of some texts, with py3langid."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, Final

from rncrf.text.languages import ENGLISH, LANGUAGES, Language, find_language

_BLOCK_CHARACTERS: Final = 400
_MOST_TEXTS: Final = 200
_SURE: Final = 0.6
_WORD: Final = re.compile(r"[^\W\d_]+")
_ENGLISH_WORD: Final = re.compile("the|and|with|this|that|but|not|very|were|they|it|you|have")
_PLAINLY_ENGLISH: Final = 0.1
"""With this share of such words, the detector's second and its 120 MB are spared."""


def detect_language(texts: Sequence[str]) -> Language | None:
    """Return the language that most of the texts are clearly in, if there is one."""
    step = -(-len(texts) // _MOST_TEXTS) or 1
    sample = " ".join(text[:_BLOCK_CHARACTERS] for text in texts[::step])
    words = _WORD.findall(sample.lower())
    if not words:
        return None
    if sum(bool(_ENGLISH_WORD.fullmatch(word)) for word in words) >= _PLAINLY_ENGLISH * len(words):
        return LANGUAGES[ENGLISH]
    # One sentence is often too short to tell, and all of them at once would hide a mixture.
    count = max(len(sample) // _BLOCK_CHARACTERS, 1)
    size = -(-len(sample) // count)
    votes = Counter(
        find_language(_detector().classify(sample[start : start + size])[0])
        for start in range(0, len(sample), size)
    )
    language, blocks = votes.most_common(1)[0]
    return language if 2 * blocks > votes.total() else None


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True, min_confidence=_SURE)
