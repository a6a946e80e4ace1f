"""Finding a project's sentences in another system's output.

That system may have changed case and spacing, or cut the reviews in other places. So texts are
compared squeezed (in lower case, with no white space), and offsets are counted in that form.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Final, NamedTuple

from rncrf.formats.files.report import Report
from rncrf.formats.files.source import quoted
from rncrf.text.labels import BOTH, PARTS, Extent, Labels, Quad, Span, end_identities
from rncrf.text.languages import ENGLISH
from rncrf.text.segmentation import sentence_extents
from rncrf.text.sentences import Sentence

UNMATCHED: Final = "Predictions for texts that are not in the project were left out"
UNPREDICTED: Final = "Rows with no prediction were skipped"
CUT: Final = "Spans that cross the end of one of the project's sentences were left out"


class _Row(NamedTuple):
    """A row's labels, in the offsets of its squeezed review."""

    sentence: Sentence
    start: int
    end: int
    labels: Labels


def squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", text).casefold().split())


class Matches:
    """The predictions in a file that are about the given texts.

    A text gets those of the row with its id, else of the first row that equals it, else of the
    first run of sentences in a review that does.
    """

    def __init__(self, texts: Iterable[str], report: Report, language: str = ENGLISH) -> None:
        self._report, self._language = report, language
        self._wanted: set[int] = set()
        self._longest = 0
        for text in map(squeezed, texts):
            self._wanted.add(hash(text))
            self._longest = max(self._longest, len(text))
        self._by_id: dict[tuple[int, str | None], Labels] = {}
        self._by_row: dict[int, Labels] = {}
        self._by_run: dict[int, Labels] = {}

    def __bool__(self) -> bool:
        return bool(self._by_row or self._by_run)

    def read(self, rows: Iterable[Sentence]) -> None:
        for _, review in groupby(self._predicted(rows), lambda row: row.review_id or object()):
            self._read_review(list(review))

    def labels_for(self, text: str, id: str | None) -> Labels | None:
        key = hash(squeezed(text))
        found = self._by_id.get((key, id)) or self._by_row.get(key) or self._by_run.get(key)
        if found is None or not found.spans:
            return found
        reached = list(accumulate(map(_width, text)))
        return _moved(
            found, lambda start, end: (bisect_right(reached, start), bisect_left(reached, end) + 1)
        )

    def _predicted(self, rows: Iterable[Sentence]) -> Iterator[Sentence]:
        for row in rows:
            if row.labels.covers:
                yield row
            else:
                self._report.warn(UNPREDICTED)

    def _read_review(self, review: Sequence[Sentence]) -> None:
        whole, rows, cuts = _laid_end_to_end(review, self._language)
        used: set[int] = set()
        for row in rows:
            if (key := hash(whole[row.start : row.end])) in self._wanted:
                labels = self._between([row], row.start, row.end)
                self._by_row.setdefault(key, labels)
                if row.sentence.id is not None:
                    self._by_id.setdefault((key, row.sentence.id), labels)
                used.add(row.start)
        for first, (start, row_index) in enumerate(cuts):
            for last in range(first + 1, len(cuts)):
                end = cuts[last][0]
                if end - start > self._longest:
                    break
                if (key := hash(whole[start:end])) in self._wanted:
                    touched = rows[row_index : cuts[last - 1][1] + 1]
                    used.update(row.start for row in touched)
                    if key not in self._by_row and key not in self._by_run:
                        self._by_run[key] = self._between(touched, start, end)
        for row in rows:
            if row.start not in used:
                self._report.warn(UNMATCHED, quoted(row.sentence.text))

    def _between(self, rows: Sequence[_Row], start: int, end: int) -> Labels:
        """Return what the rows predict for a stretch of their review."""

        def inside(first: int, last: int) -> Extent | None:
            if start <= first and last <= end:
                return first - start, last - start
            self._report.warn(CUT, count=start <= first < end)
            return None

        if len(rows) == 1 and (rows[0].start, rows[0].end) == (start, end):
            return _moved(rows[0].labels, inside)
        spans: list[Span] = []
        quads: list[Quad] = []
        covers, parts = BOTH, frozenset(PARTS)
        for row in rows:
            labels = _moved(row.labels, inside)
            # A quad with no ends could be about any sentence of its row.
            is_whole = start <= row.start and row.end <= end
            quads += [quad for quad in labels.quads if is_whole or any(quad.ends)]
            spans += labels.spans
            covers, parts = covers & labels.covers, parts & labels.parts
        return Labels.from_quads(quads, spans, BOTH, parts).only(covers)


def _laid_end_to_end(
    review: Sequence[Sentence], language: str
) -> tuple[str, list[_Row], list[tuple[int, int]]]:
    """Return the squeezed review, its rows, and each place to cut with the row that follows it."""
    pieces: list[str] = []
    rows: list[_Row] = []
    cuts: list[tuple[int, int]] = []
    length = 0
    for index, sentence in enumerate(review):
        start = length
        for first, last in sentence_extents(sentence.text, (), language):
            cuts.append((length, index))
            pieces.append(squeezed(sentence.text[first:last]))
            length += len(pieces[-1])
        rows.append(_Row(sentence, start, length, _in_squeezed(sentence, start)))
    return "".join(pieces), rows, [*cuts, (length, len(rows))]


def _in_squeezed(sentence: Sentence, shift: int) -> Labels:
    def offset(index: int) -> int:
        return shift + len(squeezed(sentence.text[:index]))

    return _moved(sentence.labels, lambda start, end: (offset(start), offset(end)))


@lru_cache(maxsize=4096)
def _width(letter: str) -> int:
    return len(squeezed(letter))


def _moved(labels: Labels, move: Callable[[int, int], Extent | None]) -> Labels:
    """Return the labels at other offsets, without those that `move` has no place for."""
    places = {span.identity: place for span in labels.spans if (place := move(*span.extent))}
    spans = [
        Span(*place, span.label, span.polarity, span.confidence)
        for span in labels.spans
        if (place := places.get(span.identity))
    ]
    if not labels.parts:
        return Labels(tuple(spans), labels.covers)
    extents = {identity[:2]: place for identity, place in places.items()}
    quads = [
        replace(
            quad,
            aspect=quad.aspect and extents[quad.aspect],
            opinion=quad.opinion and extents[quad.opinion],
        )
        for quad in labels.quads
        if all(end in places for end in end_identities(quad.ends))
    ]
    return Labels.from_quads(quads, spans, labels.covers, labels.parts)
