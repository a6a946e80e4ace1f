"""Emoji, which people type against their words but which are never part of one."""

from bisect import bisect_left, bisect_right
from dataclasses import replace

import regex

from rncrf.text.sentences import Sentence

_PICTURE = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]"
# Presentation selectors, skin tones, the letters of a region's flag, and joined pictures.
_SEQUEL = rf"[\ufe0e\ufe0f\p{{Emoji_Modifier}}\U000e0020-\U000e007f]|\u200d{_PICTURE}?"
_EMOJI = regex.compile(
    rf"(?:{_PICTURE}|\p{{Regional_Indicator}}{{1,2}}|[0-9#*]\ufe0f?\u20e3)(?:{_SEQUEL})*"
)


def is_emoji(word: str) -> bool:
    return not word.isascii() and _EMOJI.fullmatch(word) is not None


def emoji_extents(text: str) -> list[tuple[int, int]]:
    return [] if text.isascii() else [match.span() for match in _EMOJI.finditer(text)]


def without_emoji(text: str) -> str:
    """Put spaces in their place, so that the words keep their offsets."""
    return text if text.isascii() else _EMOJI.sub(lambda match: " " * len(match[0]), text)


def with_emoji_apart(sentence: Sentence) -> Sentence:
    """Return the text and tokens as if a space had been typed on both sides of each emoji."""
    text = sentence.text
    edges = {edge for extent in emoji_extents(text) for edge in extent} - {0, len(text)}
    gaps = sorted(e for e in edges if not (text[e - 1].isspace() or text[e].isspace()))
    if not gaps:
        return sentence
    parts = [text[start:end] for start, end in zip([0, *gaps], [*gaps, None], strict=True)]
    tokens = tuple(
        token._replace(
            start=token.start + bisect_right(gaps, token.start),
            end=token.end + bisect_left(gaps, token.end),
        )
        for token in sentence.tokens
    )
    return replace(sentence, text=" ".join(parts), tokens=tokens)
