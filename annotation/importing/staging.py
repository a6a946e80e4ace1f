"""Writing a file's rows into a project, out of sight until they are all there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise

from annotation.current_labels import resolve
from annotation.current_labels.categories import gather_imported
from annotation.importing.matching import Matcher
from annotation.importing.moving import disown_leaky_models, finish_moves
from annotation.workspace import Workspace
from db import projects
from db.engine.database import Connection
from db.labels import annotations
from db.packing import HASH_RANGE, stable_hash
from db.records import Annotation, Person, Split
from db.texts import imports
from rncrf.system.progress import Progress
from rncrf.text.labels import Labels
from rncrf.text.sentences import Sentence, text_identity

ROWS_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class ImportOrigin:
    """Where rows come from, and where they go."""

    file_name: str
    split: Split | None = None
    test_share: float = 0.0
    seed: int = 0
    annotator: Person | None = None
    """Whose work the labels are. Otherwise the file is their author."""
    credit: str | None = None
    job_id: int | None = None
    """The job that imports them. If it fails or is cancelled, they are taken back."""


class StagedImport:
    """An import in the making. The caller holds the project's bulk lock throughout."""

    def __init__(self, workspace: Workspace, project_id: int, source: ImportOrigin) -> None:
        self._workspace = workspace
        self._source = source
        self._now = workspace.clock()
        discard_unfinished(workspace, project_id)
        with workspace.database.write() as connection:
            self._project = project = projects.get(connection, project_id)
            split = source.split or "train"
            self.id = imports.begin(
                connection,
                project,
                source.file_name,
                split,
                source.credit,
                source.job_id,
                self._now,
            )
        self.matcher = Matcher(project, source.split)
        self.rows = self.added = self.relabelled = self.repeated = self.in_test_file = 0
        self.with_trees = self.labelled_copies = self.set_aside = 0
        self._last_columns: Mapping[str, str] = {}
        self._last_row_id: int | None = None

    def write(self, rows: Iterable[Sentence], progress: Progress) -> None:
        for chunk in self._chunks(rows):
            self._write_chunk(chunk)
            progress(f"Read {self.rows:,} sentences", None)

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.relabelled)

    def show(self, connection: Connection) -> None:
        if not self.is_empty:
            imports.show(connection, self._project, self.id)
            gather_imported(connection, self._project.id, self.id)
            self.labelled_copies = disown_leaky_models(
                connection, self._project, self.id, self._source.file_name
            )

    def _chunks(self, rows: Iterable[Sentence]) -> Iterator[list[Sentence]]:
        """A row repeated with other labels opens a new chunk, to find its twin in the database."""
        chunk: list[Sentence] = []
        seen: dict[tuple[str, str], Sentence] = {}
        for row in rows:
            twin = None if row.id is None else seen.get((row.id, row.text))
            has_same_labels = twin is not None and twin.labels == row.labels
            if twin and has_same_labels and (row.labels.covers or twin.columns == row.columns):
                self.rows += 1
                self.repeated += 1
                continue
            if (twin and not has_same_labels) or len(chunk) == ROWS_AT_ONCE:
                yield chunk
                chunk, seen = [], {}
            chunk.append(row)
            if row.id is not None:
                seen[row.id, row.text] = row
        if chunk:
            yield chunk

    def _write_chunk(self, rows: Sequence[Sentence]) -> None:
        project = self._project
        with self._workspace.database.read() as connection:
            matches = self.matcher.match(connection, rows)
            known = [(one, row) for one, row in zip(matches, rows, strict=True) if one]
            changes = self._changes(connection, [(one.key, row.labels) for one, row in known])
        new = [(self.rows + place, row) for place, row in enumerate(rows) if matches[place] is None]
        by_person = self._source.annotator is not None
        splits = [self._split_of(row) for _, row in new]
        packed = [
            imports.sentence_row(row, split, stable_hash(row.text, place), by_person)
            for (place, row), split in zip(new, splits, strict=True)
        ]
        with self._workspace.database.write() as connection:
            row_ids = self._store_columns(connection, [row.columns for _, row in new])
            keys = imports.add_sentences(connection, project, self.id, packed, row_ids)
            first = [
                self._annotation(key, row.labels)
                for key, (_, row) in zip(keys, new, strict=True)
                if row.labels.covers
            ]
            annotations.add(connection, project, first + changes)
            changed = [change.sentence_key for change in changes]
            annotations.mark_stale(connection, project, changed, self.id)

        self.rows += len(rows)
        self.added += len(new)
        self.set_aside += splits.count("test")
        self.relabelled += len(changes)
        self.with_trees += sum(row.has_tree for _, row in new)
        self.repeated += sum(one.key > project.last_sentence for one, _ in known)
        if self._source.split is None:
            self.in_test_file += sum(one.file_split == "test" for one, _ in known)

    def _store_columns(
        self, connection: Connection, columns: Sequence[Mapping[str, str]]
    ) -> list[int | None]:
        """Store a run of equal columns once, as a review's are, and return each sentence's row."""
        changed = [now != before for before, now in pairwise([self._last_columns, *columns])]
        distinct = [cells for cells in compress(columns, changed) if cells]
        new_ids = iter(imports.add_source_rows(connection, self.id, distinct))
        row_ids = []
        for cells, is_new in zip(columns, changed, strict=True):
            if is_new:
                self._last_columns, self._last_row_id = cells, next(new_ids) if cells else None
            row_ids.append(self._last_row_id)
        return row_ids

    def _changes(
        self, connection: Connection, labelled: Sequence[tuple[int, Labels]]
    ) -> list[Annotation]:
        """Return annotations for the labels that differ from what their author last said."""
        labelled = [(key, labels) for key, labels in labelled if labels.covers]
        with_hidden = replace(self._project, last_import=self.id)
        histories = annotations.histories(connection, with_hidden, [key for key, _ in labelled])
        changes = []
        for key, labels in labelled:
            new = self._annotation(key, labels)
            earlier = [
                replace(old, excluded=False)
                for old in histories[key]
                if (old.kind, old.person_id) == (new.kind, new.person_id)
            ]
            if resolve([*earlier, new]) != resolve(earlier):
                changes.append(new)
        return changes

    def _annotation(self, key: int, labels: Labels) -> Annotation:
        person = self._source.annotator
        return Annotation(
            key,
            "person" if person else "import",
            labels,
            self._now,
            person_id=person.id if person else None,
            import_id=self.id,
        )

    def _split_of(self, row: Sentence) -> Split:
        source = self._source
        if source.split == "test":
            return "test"
        if not source.test_share:
            return "train"
        draw = stable_hash(source.seed, row.review_id or text_identity(row.text)) / HASH_RANGE
        return "test" if draw < source.test_share else "train"


def discard_unfinished(workspace: Workspace, project_id: int) -> None:
    """Remove what failed or killed imports left behind. The caller holds the bulk lock."""
    finish_moves(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        unfinished = imports.unfinished(connection, project)
    for import_id in unfinished:
        workspace.database.repeat(imports.discard_some, project_id, import_id)
