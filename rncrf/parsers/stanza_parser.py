"""Trees from Stanza."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import stanza

from rncrf.errors import UnavailableError
from rncrf.parsers.repair import token_extents, without_cycles, word_extents
from rncrf.parsers.stanza_models import StanzaModels, needs_transformer
from rncrf.text.emoji import without_emoji
from rncrf.text.labels import Extent
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import NO_HEAD, Sentence, Token

MAX_TREE_WORDS = 300
"""The parser's memory grows with the square of the length, so longer texts get several trees."""

# A batch is padded to its longest word.
_MAX_WORD_CHARACTERS = 100
# In sentences and in words. Its own batches suit a GPU: on a CPU they are slower and take 3 GB.
_BATCH_SIZES = {"pos_batch_size": 32, "depparse_batch_size": 400}
# Stanza's tokeniser takes the control characters for white space too.
_SPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")

_Expansions = Mapping[Extent, Sequence[str]]
"""The words of each multi-word token that they do not spell, such as "de el" for "del"."""


class StanzaParser:
    """Tokenises first and parses the words after, so that given tokens take the same path."""

    def __init__(self, name: str, models: StanzaModels) -> None:
        self.name = name
        self._lock = Lock()
        self._splitters = ",".join(one for one in models.processors if one in ("tokenize", "mwt"))
        self._expands = "mwt" in models.processors and models.language != ENGLISH
        try:
            self._pipeline = _load_pipeline(models)
        except Exception as error:  # A damaged checkpoint can raise anything.
            if models.transformer:
                raise needs_transformer(models) from error
            raise UnavailableError(
                f"Stanza's models in {models.folder} cannot be loaded ({type(error).__name__}): "
                "delete or replace them"
            ) from error

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        with self._lock:
            # Given tokens keep their boundaries, but may still stand for several words.
            texts = ["" if each.tokens and not self._expands else each.text for each in sentences]
            extents, words = [], []
            for each, tokens in zip(sentences, self._tokenize(texts), strict=True):
                text = each.text
                own = (
                    token_extents(text, each.tokens)
                    if each.tokens
                    else word_extents(text, _proposed_words(tokens))
                )
                expanded = _expansions(tokens) if self._expands else {}
                extents.append(own)
                words.append([expanded.get(one) or [text[one[0] : one[1]]] for one in own])
            analysed = iter(self._analyse(words))
        return [
            replace(sentence, tokens=_tokens(own, list(map(len, forms)), analysed))
            for sentence, own, forms in zip(sentences, extents, words, strict=True)
        ]

    def _tokenize(self, texts: Sequence[str]) -> list[list[Any]]:
        """Return Stanza's tokens for each text."""
        # A blank line would end the sentence in spite of `no_ssplit`. The offsets stay the same.
        flat = [_SPACE.sub(" ", without_emoji(text)) for text in texts]
        documents = iter(
            self._pipeline.bulk_process(
                [text for text in flat if text.strip()], processors=self._splitters
            )
        )
        return [list(next(documents).iter_tokens()) if text.strip() else [] for text in flat]

    def _analyse(self, sentences: Sequence[Sequence[Sequence[str]]]) -> list[Any]:
        """Return Stanza's words for all the words of all the tokens, in order."""
        pieces = [
            [
                {"id": number, "text": word[:_MAX_WORD_CHARACTERS]}
                for number, word in enumerate(chain(*tokens[first : first + MAX_TREE_WORDS]), 1)
            ]
            for tokens in sentences
            for first in range(0, len(tokens), MAX_TREE_WORDS)
        ]
        if not pieces:
            return []
        document = self._pipeline(stanza.Document(pieces), processors="pos,lemma,depparse")
        return list(document.iter_words())


def _load_pipeline(models: StanzaModels) -> Any:
    # By default it would fetch its index again, and load NER and sentiment models too.
    options = {
        "dir": str(models.folder),
        "download_method": None,
        "processors": ",".join(models.processors),
        "tokenize_no_ssplit": True,
        "logging_level": "ERROR",
        **_BATCH_SIZES,
    }
    if models.package is not None:
        return stanza.Pipeline(models.language, package=models.package, **options)
    names = models.processors
    options |= {f"{name}_model_path": str(models.folder / f"{name}.pt") for name in names}
    for shared in ("pretrain", "forward_charlm", "backward_charlm"):
        if (path := models.folder / f"{shared}.pt").is_file():
            options |= {f"{name}_{shared}_path": str(path) for name in names}
    with TemporaryDirectory() as scratch:
        empty_index = Path(scratch, "resources.json")
        empty_index.write_text("{}", encoding="utf-8")
        return stanza.Pipeline(models.language, resources_filepath=str(empty_index), **options)


def _proposed_words(tokens: Sequence[Any]) -> Iterator[Extent]:
    """Yield offsets only: the text of a long token is `<UNK>`.

    The words of a multi-word token have no offsets unless they spell it. It then stays whole.
    """
    for token in tokens:
        yield token.start_char, token.end_char
        for word in token.words:
            if word.start_char is not None and word.end_char is not None:
                yield word.start_char, word.end_char


def _expansions(tokens: Sequence[Any]) -> _Expansions:
    return {
        (token.start_char, token.end_char): [word.text for word in token.words if word.text]
        for token in tokens
        if len(token.words) > 1
    }


def _tokens(
    extents: Sequence[Extent], sizes: Sequence[int], analysed: Iterator[Any]
) -> tuple[Token, ...]:
    """A token of several words stands for its root, or the first that hangs from outside it."""
    owners = [index for index, size in enumerate(sizes) for _ in range(size)]
    words = enumerate(islice(analysed, len(owners)))
    tokens = []
    for index, (extent, size) in enumerate(zip(extents, sizes, strict=True)):
        own = [
            (owners[place + word.head - word.id] if word.head else NO_HEAD, word)
            for place, word in islice(words, size)
        ]
        head, word = min(own, key=lambda one: (one[0] == index, one[0] != NO_HEAD))
        tokens.append(Token(*extent, word.upos or "X", head, word.deprel or "dep"))
    return without_cycles(tokens)
