"""Recognising the rows of a file that a project already holds."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from db.engine.database import Connection
from db.packing import text_hash
from db.records import Project, Split
from db.texts import imports
from db.texts.imports import Known
from rncrf.text.sentences import Sentence

MANY_COPIES = 8
"""A text with more copies than this is looked up once, and not again for every chunk."""

_NUMBER_OR_WORD = re.compile(r"\d+|[^\W\d]+")


class _Stated(NamedTuple):
    """Which details a row or a stored sentence has, beside its text."""

    id: bool
    review: bool
    columns: frozenset[str]


class _Comparison(NamedTuple):
    """Which details must be equal for a row to be a stored sentence."""

    review: bool
    position: bool
    columns: tuple[str, ...]
    resaved: bool
    """Whether a spreadsheet may have written the cells anew."""

    def details(self, one: Sentence | Known) -> Hashable:
        cells = [one.columns[name] for name in self.columns]
        return (
            one.review_id if self.review else None,
            (one.position or 0) if self.position else None,
            *(map(_however_written, cells) if self.resaved else cells),
        )


def _stated(one: Sentence | Known) -> _Stated:
    return _Stated(one.id is not None, one.review_id is not None, frozenset(one.columns))


def _comparison(row: _Stated, stored: _Stated, of_labels: bool) -> _Comparison | None:
    """Return None where the row cannot be such a sentence."""
    if row.id and stored.id:
        return None
    shared = tuple(sorted(row.columns & stored.columns))
    # A review with no id of its own is named after its text, which no id can be compared with.
    named_alike = row.id == stored.id
    if of_labels:
        # Other tools hand back a sentence without its review and columns.
        return _Comparison(named_alike and row.review and stored.review, False, shared, True)
    if row.columns and not shared:
        return None
    return _Comparison(named_alike, True, shared, False)


def _however_written(cell: str) -> tuple[str, ...]:
    """Return what is equal for `2024-01-05` and `5.1.2024`, or for `4.0` and `4`."""
    pieces = (piece.lstrip("0") for piece in _NUMBER_OR_WORD.findall(cell.casefold()))
    return tuple(sorted(filter(None, pieces)))


class _Copies:
    """The stored sentences that have one text, indexed for each comparison that is asked for."""

    def __init__(self) -> None:
        self.reviews: set[str | None] = set()
        self._by_stated: dict[_Stated, list[Known]] = defaultdict(list)
        self._indexes: dict[tuple[_Stated, _Comparison], dict[Hashable, deque[Known]]] = {}

    def add(self, known: Known) -> None:
        self.reviews.add(known.review_id)
        self._by_stated[_stated(known)].append(known)

    def find(
        self, row: Sentence, of_labels: bool, is_taken: Callable[[Known], bool]
    ) -> Known | None:
        """Return the free copy that agrees with the row in the most details, or else the first."""
        found = []
        own = _stated(row)
        for stated in self._by_stated:
            if comparison := _comparison(own, stated, of_labels):
                waiting = self._index(stated, comparison)[comparison.details(row)]
                while waiting and is_taken(waiting[0]):
                    waiting.popleft()
                if waiting:
                    found.append((stated != own, -len(comparison.columns), waiting[0]))
        return min(found, key=lambda one: (*one[:2], one[2].key))[2] if found else None

    def _index(self, stated: _Stated, comparison: _Comparison) -> dict[Hashable, deque[Known]]:
        if (stated, comparison) not in self._indexes:
            index = self._indexes[stated, comparison] = defaultdict(deque)
            for known in self._by_stated[stated]:
                index[comparison.details(known)].append(known)
        return self._indexes[stated, comparison]


class Matcher:
    """Matches one file's rows, a chunk at a time.

    A row is a stored sentence when id and text are both equal. Where either has no id, their
    reviews and columns must agree too, and the nth such row is the nth such sentence. A split that
    the user named confines the search, because a test file may repeat a training sentence.
    """

    def __init__(self, project: Project, split: Split | None) -> None:
        self.lookalikes = 0
        """New rows that only their columns tell from a stored sentence."""
        self.other_columns = 0
        """Rows that are a stored sentence by their id, though their columns differ."""
        self._project = project
        self._split = split
        self._of_labels = False
        self._taken = bytearray(project.last_sentence + 1)
        self._common: dict[int, dict[str, _Copies]] = {}

    def match(self, connection: Connection, rows: Sequence[Sentence]) -> list[Known | None]:
        self._of_labels = self._of_labels or any(row.labels.covers for row in rows)
        found = self._match_by_id(connection, rows)
        if self._project.last_sentence and not all(found):
            self._match_by_text(connection, rows, found)
        return found

    def _match_by_id(self, connection: Connection, rows: Sequence[Sentence]) -> list[Known | None]:
        named = {(row.id, row.text) for row in rows if row.id is not None}
        # Test sentences come first, so that a training copy replaces them here.
        known = sorted(imports.with_ids_and_texts(connection, self._project, named), key=_is_train)
        known = [one for one in known if _lies_in(one, self._split)]
        if not known:
            return [None] * len(rows)
        by_id = {(one.id, one.text): one for one in known}
        by_columns = {(one.id, one.text, *one.columns.items()): one for one in known}
        found = [self._take(by_columns.get((r.id, r.text, *r.columns.items()))) for r in rows]
        for index, row in enumerate(rows):
            one = None if found[index] else by_id.get((row.id, row.text))
            # Two rows of one file that differ in their columns are two reviews, whatever their id.
            if one and (row.labels.covers or not self._is_taken(one)):
                found[index] = self._take(one)
                self.other_columns += _differ(row.columns, one.columns)
        return found

    def _match_by_text(
        self, connection: Connection, rows: Sequence[Sentence], found: list[Known | None]
    ) -> None:
        hashes = {index: text_hash(row.text) for index, row in enumerate(rows) if not found[index]}
        looked_up = self._look_up(connection, set(hashes.values()) - self._common.keys())
        for index, hashed in hashes.items():
            row = rows[index]
            if copies := self._common.get(hashed, looked_up[hashed]).get(row.text):
                found[index] = self._take(copies.find(row, self._of_labels, self._is_taken))
                if not found[index] and row.columns and row.review_id in copies.reviews:
                    self.lookalikes += 1

    def _look_up(self, connection: Connection, hashes: set[int]) -> dict[int, dict[str, _Copies]]:
        found: dict[int, dict[str, _Copies]] = defaultdict(lambda: defaultdict(_Copies))
        counts: Counter[int] = Counter()
        for one in imports.with_text_hashes(connection, self._project, hashes):
            hashed = text_hash(one.text)
            counts[hashed] += 1
            # An equal text alone is too little to put labels on a test file's sentence.
            if _lies_in(one, self._split or "train"):
                found[hashed][one.text].add(one)
        self._common |= {hashed: found[hashed] for hashed in counts if counts[hashed] > MANY_COPIES}
        return found

    def _is_taken(self, known: Known) -> bool:
        """Whether a row of this file was matched with it, or added it."""
        return known.key >= len(self._taken) or bool(self._taken[known.key])

    def _take(self, known: Known | None) -> Known | None:
        if known and known.key < len(self._taken):
            self._taken[known.key] = True
        return known


def _differ(new: Mapping[str, str], stored: Mapping[str, str]) -> bool:
    return any(
        cell != stored[name] and _however_written(cell) != _however_written(stored[name])
        for name, cell in new.items()
        if name in stored
    )


def _is_train(known: Known) -> bool:
    return known.split == "train"


def _lies_in(known: Known, split: Split | None) -> bool:
    return split in (None, known.split, known.file_split)
