"""Trees from spaCy."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock

import spacy
from spacy.tokens import Doc

from rncrf.errors import UnavailableError
from rncrf.parsers.repair import ROOT, token_extents, without_cycles, word_extents
from rncrf.text.emoji import without_emoji
from rncrf.text.labels import Extent
from rncrf.text.sentences import NO_HEAD, Sentence, Token

_UNUSED_COMPONENTS = ("ner", "lemmatizer", "senter", "sentencizer", "textcat")
_BATCH_SENTENCES = 64


class SpacyParser:
    """Hands spaCy words alone, since it would put white space in the tree."""

    def __init__(self, name: str, source: str | Path) -> None:
        self.name = name
        self._lock = Lock()
        try:
            self._pipeline = spacy.load(source, exclude=_UNUSED_COMPONENTS)
        except Exception as error:  # A damaged pipeline can raise anything.
            raise UnavailableError(
                f"The spaCy pipeline {source} cannot be loaded ({type(error).__name__})"
            ) from error
        components = map(self._pipeline.get_pipe_meta, self._pipeline.pipe_names)
        if not any("token.dep" in component.assigns for component in components):
            raise UnavailableError(f"The spaCy pipeline {source} has no dependency parser")

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        # Outside a memory zone, the vocabulary keeps every word that it has ever seen.
        with self._lock, self._pipeline.memory_zone():
            prepared = [self._prepare(sentence) for sentence in sentences]
            documents = self._pipeline.pipe(
                (document for _, document in prepared), batch_size=_BATCH_SENTENCES
            )
            trees = [
                _tokens(extents, document)
                for (extents, _), document in zip(prepared, documents, strict=True)
            ]
        return [replace(each, tokens=tree) for each, tree in zip(sentences, trees, strict=True)]

    def _prepare(self, sentence: Sentence) -> tuple[list[Extent], Doc]:
        text = sentence.text
        # The parser reads the normal forms that the tokeniser sets, such as "can" for "ca|n't".
        norms = {
            (token.idx, token.idx + len(token)): token.norm_
            for token in self._pipeline.make_doc(without_emoji(text))
        }
        extents = (
            token_extents(text, sentence.tokens) if sentence.tokens else word_extents(text, norms)
        )
        document = Doc(
            self._pipeline.vocab,
            words=[text[start:end] for start, end in extents],
            spaces=[text[end : end + 1].isspace() for _, end in extents],
            sent_starts=[index == 0 for index in range(len(extents))],
        )
        for token, extent in zip(document, extents, strict=True):
            if extent in norms:
                token.norm_ = norms[extent]
        return extents, document


def _tokens(extents: Sequence[Extent], document: Doc) -> tuple[Token, ...]:
    return without_cycles(
        [
            Token(start, end, token.pos_ or "X", NO_HEAD, ROOT)
            if token.head.i == token.i
            else Token(start, end, token.pos_ or "X", token.head.i, token.dep_)
            for (start, end), token in zip(extents, document, strict=True)
        ]
    )
