"""Where a record's spans are in its text, however the record counts."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.records.roles import as_sequence, is_no_term
from rncrf.formats.rows import fields
from rncrf.formats.rows.anchoring import spells
from rncrf.formats.rows.placing import occurrences
from rncrf.formats.rows.raw import (
    RawSpan,
    Row,
    TermError,
    between_spaces,
    joined_pieces,
    over_tokens,
)
from rncrf.formats.rows.tag_schemes import tagged_spans
from rncrf.text.sentences import Token


def aligned(text: str, words: Sequence[str]) -> tuple[Token, ...]:
    """Return where the words are in the text, or nothing if they do not spell it."""
    tokens, at = [], 0
    for word in words:
        start = text.find(word, at)
        if start < 0 or text[at:start].strip():
            return ()
        tokens.append(Token(start, at := start + len(word)))
    return tuple(tokens)


class Positions:
    """Makes the raw spans of one row. Each method's `name` is the label's name in the file."""

    def __init__(
        self, row: Row, source: InputFile, words: Any = None, *, counts_tokens: bool = False
    ) -> None:
        self.counts_tokens = counts_tokens
        """Whether offsets count tokens, as they do where a record has no text."""
        self._row, self._source, self._words = row, source, words

    @cached_property
    def _tokens(self) -> tuple[Token, ...]:
        text = self._row.text
        return (
            self._row.tokens
            or aligned(text, [*map(fields.as_text, as_sequence(self._words))])
            or between_spaces(text)
        )

    def _over_tokens(self, first: int, last: int, name: str) -> RawSpan:
        self._row.tokens = self._tokens
        return over_tokens(self._tokens, first, last, name)

    def from_tags(self, tags: Sequence[tuple[str, str]], untyped_name: str) -> list[RawSpan]:
        if len(tags) != len(self._tokens):
            raise RncrfError(f"there are {len(tags)} tags for {len(self._tokens)} words")
        self._row.tokens = self._tokens
        return tagged_spans(self._tokens, tags, self._source.options, untyped_name)

    def from_indices(self, indices: Any, name: str) -> RawSpan | None:
        """Read ASTE's `[3, 4]`, where `[-1]` is an implicit end."""
        if not isinstance(indices, list) or not all(type(index) is int for index in indices):
            raise RncrfError(f"expected the indices of words, but found {quoted(indices)}")
        if set(indices) <= {-1}:
            return None
        return self._over_tokens(min(indices), max(indices), name)

    def from_offsets(self, start: Any, end: Any, term: Any, name: str) -> RawSpan | None:
        """Return the span, or None for an implicit one. `term` may be missing, or a list."""
        start, end = fields.whole_number(start, "start"), fields.whole_number(end, "end")
        words = term if isinstance(term, list) else []
        term = " ".join(map(str, words)) if words else fields.as_text(term)
        text = self._row.text
        if start == end and (term or start == -1) and is_no_term(text, term):
            return None
        if words:
            span = self._over_tokens(start, start + len(words) - 1, name)
        elif self.counts_tokens and text[start:end] != term:
            span = self._over_tokens(start, end - 1, name)
        elif term and not spells(text[start:end], term):
            return self._counted_otherwise(start, end, term.strip() or term, name)
        else:
            return RawSpan(start, end, name, None, None, term or None)
        return RawSpan(span.start, span.end, name, None, None, term or None)

    def _counted_otherwise(self, start: int, end: int, term: str, name: str) -> RawSpan:
        """Try the offsets with their end included, and as tokens. The term shows which is meant."""
        text = self._row.text
        if start >= 0 and spells(text[start : end + 1], term):
            return RawSpan(start, end + 1, name, term=term)
        for last in (end - 1, end):
            if 0 <= start <= last < len(self._tokens):
                covered = text[self._tokens[start].start : self._tokens[last].end]
                if spells("".join(covered.split()), "".join(term.split())):
                    return self._over_tokens(start, last, name)._replace(term=covered)
        return RawSpan(start, end, name, term=term)  # Anchoring moves it, or names the fault.

    def from_occurrence(self, term: str, number: Any, name: str) -> RawSpan:
        """Return the term's occurrence, counted from 0."""
        number, text = fields.whole_number(number, "occurrence"), self._row.text
        as_words = occurrences(text, term)
        # Some sets also count the "tea" in "steak".
        anywhere = [match.span() for match in re.finditer(re.escape(term), text)]
        for found in (anywhere, as_words):
            if 0 <= number < len(found) and found[number] in as_words:
                start, end = found[number]
                return RawSpan(start, end, name, term=text[start:end])
        raise TermError(f"the text has no occurrence {number} of {quoted(term)}, counting from 0")

    def from_pieces(
        self, terms: Sequence[Any], offsets: Sequence[Any], name: str
    ) -> list[RawSpan | None]:
        """Read SemEval-2022's `[["soup"], ["4:8"]]`. Pieces with only space between are one.

        Return `[None]` for an implicit end, and nothing for a span that stays in pieces.
        """
        pieces = []
        for term, extent in zip(terms, offsets, strict=False):
            start, _, end = str(extent).partition(":")
            if piece := self.from_offsets(start, end, term, name):
                pieces.append(piece)
        if len(pieces) < 2:
            return [pieces[0] if pieces else None]
        whole = joined_pieces(self._row, sorted(pieces), self._source.report)
        return [whole] if whole else []
