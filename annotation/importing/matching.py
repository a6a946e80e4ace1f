"""Recognising the rows of a file that a project already holds."""

from collections import defaultdict, deque
from collections.abc import Sequence

from db import imports
from db.database import Connection
from db.imports import Known
from db.records import Project, Split
from rncrf.sentences import Sentence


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

    def match(self, connection: Connection, rows: Sequence[Sentence]) -> list[Known | None]:
        ids = {row.id for row in rows if row.id is not None}
        # Test sentences come first, so that a training copy replaces them here.
        known = sorted(imports.with_source_ids(connection, self._project, ids), key=_is_train)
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
        texts = {row.text for row, one in zip(rows, found, strict=True) if one is None}
        waiting: dict[str, deque[Known]] = defaultdict(deque)
        for one in imports.with_texts(connection, self._project, texts):
            # An equal text alone is too little to put labels on a test file's sentence.
            if not self._taken[one.key] and _lies_in(one, self._split or "train"):
                waiting[one.text].append(one)
        for index, row in enumerate(rows):
            if found[index] is not None:
                continue
            fitting = (one for one in waiting[row.text] if None in (row.id, one.source_id))
            if match := next(fitting, None):
                waiting[row.text].remove(match)
                self._taken[match.key] = True
                found[index] = match


def _is_train(known: Known) -> bool:
    return known.split == "train"


def _lies_in(known: Known, split: Split | None) -> bool:
    return split in (None, known.split, known.file_split)
