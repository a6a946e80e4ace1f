"""Recognising the rows of a file that a project already holds."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from db.engine.database import Connection
from db.packing import text_hash
from db.records import Project, Split
from db.texts import imports
from db.texts.imports import Known
from rncrf.text.sentences import Sentence

MANY_COPIES = 8
"""A text with more copies than this is looked up once, and not again for every chunk."""


class _Copies:
    """The stored sentences that have one text, in import order."""

    def __init__(self) -> None:
        self.all: deque[Known] = deque()
        self.without_id: deque[Known] = deque()

    def add(self, known: Known) -> None:
        self.all.append(known)
        if known.source_id is None:
            self.without_id.append(known)


class Matcher:
    """Matches one file's rows, a chunk at a time.

    A row is a stored sentence when id and text are both equal. Where either has no id, the nth
    row with a text is the nth sentence with it. A split that the user named confines the search,
    because a test file may repeat a training sentence.
    """

    def __init__(self, project: Project, split: Split | None) -> None:
        self._project = project
        self._split = split
        self._taken = bytearray(project.last_sentence + 1)
        self._common: dict[int, dict[str, _Copies]] = {}

    def match(self, connection: Connection, rows: Sequence[Sentence]) -> list[Known | None]:
        named = {(row.id, row.text) for row in rows if row.id is not None}
        # Test sentences come first, so that a training copy replaces them here.
        known = sorted(imports.with_ids_and_texts(connection, self._project, named), key=_is_train)
        by_id = {(one.source_id, one.text): one for one in known if _lies_in(one, self._split)}
        found = [by_id.get((row.id, row.text)) for row in rows]
        for one in found:
            if one and one.key < len(self._taken):
                self._taken[one.key] = True
        if self._project.last_sentence and not all(found):
            self._match_by_text(connection, rows, found)
        return found

    def _match_by_text(
        self, connection: Connection, rows: Sequence[Sentence], found: list[Known | None]
    ) -> None:
        hashes = {index: text_hash(row.text) for index, row in enumerate(rows) if not found[index]}
        looked_up = self._look_up(connection, set(hashes.values()) - self._common.keys())
        for index, hashed in hashes.items():
            row = rows[index]
            copies = self._common.get(hashed, looked_up[hashed])[row.text]
            waiting = copies.all if row.id is None else copies.without_id
            while waiting and self._taken[waiting[0].key]:
                waiting.popleft()
            if waiting:
                found[index] = waiting[0]
                self._taken[waiting[0].key] = True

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


def _is_train(known: Known) -> bool:
    return known.split == "train"


def _lies_in(known: Known, split: Split | None) -> bool:
    return split in (None, known.split, known.file_split)
