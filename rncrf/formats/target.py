"""A file being written: how to write it, and the words and tags that formats share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from rncrf.formats.files.report import Report
from rncrf.formats.rows.tag_schemes import PAPER_TAGS
from rncrf.text.labels import LABELS, Extent, Labels, Quad, Span
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import Sentence, Token
from rncrf.text.tags import LABEL_OF_TAG, TAGS, spans_to_tags, tokens_under
from rncrf.text.tokenising import tokenize

WIDENED: Final = "Spans that start or end inside a token took the whole token"
SHARED: Final = "Tokens that two spans share went to the aspect, or else to the earlier span"
UNLINKED_SPANS: Final = "Spans with no link were left out"

_WORD: Final = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class WriteOptions:
    paper_tags: bool = False
    """Whether BIO and CoNLL-U use the paper's BA, IA, BO and IO."""
    predicted: bool = False
    """Whether the spans are a model's. Every format then says so, and no import takes them."""
    filled: bool = False
    """Whether the file mixes people's sentences with a model's, so that each says which it is."""
    seed: int = 0
    """Decides a bundle's splits."""
    dev_share: float = 0.1
    test_share: float = 0.1
    """A bundle's test split, where it is given no test sentences."""
    language: str = ENGLISH
    parser: str | None = None
    """Whose trees the sentences have, for CoNLL-U to say."""


@dataclass(frozen=True, slots=True)
class Target:
    options: WriteOptions
    report: Report

    @property
    def tag_names(self) -> tuple[str, ...]:
        return PAPER_TAGS if self.options.paper_tags else TAGS

    def tags(self, sentence: Sentence, tokens: Sequence[Token], number: int) -> Sequence[int]:
        """Return indices into `rncrf.text.tags.TAGS`, and report what they cannot express."""
        tagging = spans_to_tags(tokens, sentence.labels.spans)
        if tagging.widened or tagging.shared:
            self.report.warn(WIDENED, place_of(sentence, number), tagging.widened)
            self.report.warn(SHARED, place_of(sentence, number), len(tagging.shared))
        return tagging.tags


def place_of(sentence: Sentence, number: int) -> str:
    return f"sentence {number}" if sentence.id is None else f"id {sentence.id}"


def warn_of_spans_in_no_quad(
    sentence: Sentence, quads: Sequence[Quad], number: int, target: Target
) -> None:
    ends = {end for quad in quads for end in quad.ends if end}
    target.report.warn(
        UNLINKED_SPANS, place_of(sentence, number), len(sentence.labels.spans) - len(ends)
    )


def says_more_than_spans(labels: Labels) -> bool:
    return bool(labels.links) or says_more_than_links(labels)


def says_more_than_links(labels: Labels) -> bool:
    """Return whether something would be lost if only the spans and links were written."""
    if not (labels.quads or labels.parts):
        return False
    if any(quad.confidence for quad in labels.quads):
        return True
    read_back = Labels(labels.spans, labels.covers).with_links(labels.links)
    return (read_back.quads, read_back.parts) != (labels.quads, labels.parts)


def covered(labels: Labels) -> list[str]:
    return [label for label in LABELS if label in labels.covers]


def tokens_of(sentence: Sentence) -> Sequence[Token]:
    return sentence.tokens or tokenize(sentence.text)


def holds_space(words: Sequence[str]) -> bool:
    joined = "".join(words)
    # The space is the only white space that Python counts as printable.
    return " " in joined or (not joined.isprintable() and joined.split() != [joined])


def spaceless_tokens(sentence: Sentence) -> tuple[Sequence[Token], list[str]]:
    """Return tokens and their words, with any token that holds white space cut at it."""
    text, tokens = sentence.text, tokens_of(sentence)
    words = [text[token.start : token.end] for token in tokens]
    if not all(words) or holds_space(words):
        tokens = [
            Token(*match.span())
            for token in tokens
            for match in _WORD.finditer(text, token.start, token.end)
        ]
        words = [text[token.start : token.end] for token in tokens]
    return tokens, words


def token_ranges(
    tokens: Sequence[Token], tags: Sequence[int], spans: Sequence[Span]
) -> dict[Extent, range]:
    """Return the tokens that each span got. One that lost all of them to another is absent."""
    ranges: dict[Extent, range] = {}
    free = 0
    for span in spans:
        under = tokens_under(tokens, span)
        own = [at for at in under if at >= free and LABEL_OF_TAG[tags[at]] == span.label]
        if own:
            free = own[-1] + 1
            ranges[span.start, span.end] = range(own[0], free)
    return ranges
