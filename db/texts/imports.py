"""Writing an import behind the project's watermarks, and showing or discarding it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from sqlalchemy import Select, and_, delete, exists, func, insert, select

from db import projects
from db.engine.bulk import among, delete_some, insert_rows, next_ids
from db.engine.database import Connection
from db.packing import covers_code, pack_labels, pack_tokens, text_hash
from db.records import Project, Split
from db.schema.labels import annotations, stale
from db.schema.sentences import imports, removals, sentences, source_rows, tallies
from db.texts.sentences import gives_away_test, visible
from rncrf.text.sentences import Sentence

OVERLAP_LOTS = 1000
_COLUMNS = (
    *("id", "project_id", "import_id", "row_id", "text", "text_hash", "source_id", "review_id"),
    *("position", "file_tokens", "split", "lot", "overlap_lot"),
    *("labels", "covers", "annotators"),
)
_IN_FILE = select(func.coalesce(func.sum(tallies.c.sentences), 0)).where(
    tallies.c.import_id == imports.c.id
)
FILES = select(
    imports.c.file_name,
    imports.c.split,
    imports.c.credit,
    imports.c.created_at,
    _IN_FILE.scalar_subquery(),
    imports.c.id,
    _IN_FILE.where(tallies.c.split == "test").scalar_subquery(),
).order_by(imports.c.id)
"""The fields of `ImportedFile`."""
_KNOWN = (
    select(
        *(sentences.c.id, sentences.c.text, sentences.c.source_id, sentences.c.review_id),
        *(sentences.c.position, sentences.c.split, imports.c.split, source_rows.c.cells),
    )
    .join_from(sentences, imports, imports.c.id == sentences.c.import_id)
    .outerjoin(source_rows, source_rows.c.id == sentences.c.row_id)
)


@dataclass(frozen=True, slots=True)
class ImportedFile:
    file_name: str
    split: Split
    credit: str | None
    created_at: float
    sentences: int
    id: int
    test_sentences: int

    @property
    def splits(self) -> str:
        """Where its sentences went. A share of a training file may have gone to test."""
        if 0 < self.test_sentences < self.sentences:
            return f"{self.sentences - self.test_sentences:,} train, {self.test_sentences:,} test"
        return "test" if self.test_sentences else self.split


@dataclass(frozen=True, slots=True)
class Known:
    """A stored sentence that a row of a file may turn out to be."""

    key: int
    text: str
    id: str | None
    review_id: str | None
    position: int | None
    split: Split
    file_split: Split
    columns: Mapping[str, str]


def begin(
    connection: Connection,
    project: Project,
    file_name: str,
    split: Split,
    credit: str | None,
    job_id: int | None,
    now: float,
) -> int:
    new = insert(imports).values(
        project_id=project.id,
        file_name=file_name,
        split=split,
        credit=credit,
        job_id=job_id,
        created_at=now,
    )
    return int(connection.execute(new.returning(imports.c.id)).scalar_one())


def with_ids_and_texts(
    connection: Connection, project: Project, rows: Iterable[tuple[str, str]]
) -> list[Known]:
    """Include the hidden sentences: a file may repeat a row of its own."""
    listed = orjson.dumps([(source_id, text_hash(text)) for source_id, text in rows]).decode()
    pair = func.json_each(listed).table_valued("value")
    own = sentences.alias("own")
    # An outer join keeps the pairs in the outer loop, so that each is one look into the index.
    keys = select(own.c.id).outerjoin_from(
        pair,
        own,
        and_(
            own.c.project_id == project.id,
            own.c.source_id == func.json_extract(pair.c.value, "$[0]"),
            own.c.text_hash == func.json_extract(pair.c.value, "$[1]"),
        ),
    )
    return _known(connection, _KNOWN.where(sentences.c.id.in_(keys)))


def with_text_hashes(
    connection: Connection, project: Project, hashes: Iterable[int]
) -> list[Known]:
    return _known(connection, _KNOWN.where(among(sentences.c.text_hash, hashes), visible(project)))


def sentence_row(sentence: Sentence, split: Split, lot: int, by_person: bool) -> tuple[object, ...]:
    """Pack a new sentence for `add_sentences`, outside the transaction."""
    return (
        sentence.text,
        text_hash(sentence.text),
        sentence.id,
        sentence.review_id,
        sentence.position,
        pack_tokens(sentence.tokens) if sentence.tokens else None,
        split,
        lot,
        lot % OVERLAP_LOTS,
        pack_labels(sentence.labels),
        covers_code(sentence.labels.covers),
        int(by_person and bool(sentence.labels.covers)),
    )


def add_source_rows(
    connection: Connection, import_id: int, columns: Sequence[Mapping[str, str]]
) -> range:
    """Store rows' other columns, and return their ids."""
    ids = next_ids(connection, source_rows, len(columns))
    rows = [
        (row_id, import_id, orjson.dumps(dict(cells)).decode())
        for row_id, cells in zip(ids, columns, strict=True)
    ]
    insert_rows(connection, source_rows, ("id", "import_id", "cells"), rows)
    return ids


def add_sentences(
    connection: Connection,
    project: Project,
    import_id: int,
    rows: Sequence[tuple[object, ...]],
    row_ids: Sequence[int | None],
) -> range:
    """Insert the rows, index their text, and return their keys."""
    keys = next_ids(connection, sentences, len(rows))
    keyed = [
        (key, project.id, import_id, row_id, *row)
        for key, row_id, row in zip(keys, row_ids, rows, strict=True)
    ]
    insert_rows(connection, sentences, _COLUMNS, keyed)
    index_text(connection, project.id, keys.start, keys.stop - 1)
    return keys


def index_text(connection: Connection, project_id: int, first_key: int, last_key: int) -> None:
    # One statement: from a trigger, FTS5 would write a segment for every row.
    connection.exec_driver_sql(
        "INSERT INTO sentences_fts (rowid, text) SELECT id, text FROM sentences"
        " WHERE project_id = ? AND id BETWEEN ? AND ?",
        (project_id, first_key, last_key),
    )


def show(connection: Connection, project: Project, import_id: int) -> None:
    """Make the whole import visible."""
    last = select(func.max(sentences.c.id)).where(sentences.c.import_id == import_id)
    last_key = connection.scalar(last) or project.last_sentence
    projects.show_import(connection, project.id, import_id, last_key)


def unfinished(connection: Connection, project: Project) -> list[int]:
    hidden = (imports.c.project_id == project.id, imports.c.id > project.last_import)
    return list(connection.scalars(select(imports.c.id).where(*hidden)))


def all_ids(connection: Connection, project_id: int) -> list[int]:
    return list(connection.scalars(select(imports.c.id).where(imports.c.project_id == project_id)))


def made_by(connection: Connection, project: Project, job_id: int) -> list[int]:
    """Return the job's imports that came into sight, removed or not, newest first."""
    removed = select(removals.c.import_id).where(removals.c.project_id == project.id)
    query = select(imports.c.id).where(
        (imports.c.project_id == project.id) | imports.c.id.in_(removed),
        imports.c.id <= project.last_import,
        imports.c.job_id == job_id,
    )
    return list(connection.scalars(query.order_by(imports.c.id.desc())))


def discard_some(connection: Connection, project_id: int, import_id: int) -> bool:
    """Delete part of an import that is out of sight, and return whether more is left."""
    if (
        delete_some(connection, annotations, annotations.c.import_id == import_id)
        or delete_some(connection, sentences, sentences.c.import_id == import_id)
        or delete_some(connection, source_rows, source_rows.c.import_id == import_id)
        or delete_some(
            connection, stale, stale.c.project_id == project_id, stale.c.import_id == import_id
        )
    ):
        return True
    connection.execute(delete(imports).where(imports.c.id == import_id))
    return False


def files(connection: Connection, project: Project) -> list[ImportedFile]:
    query = FILES.where(imports.c.project_id == project.id, imports.c.id <= project.last_import)
    return [ImportedFile(*row) for row in connection.execute(query)]


def count_labelled_copies(connection: Connection, project: Project, import_id: int) -> int:
    """Count the labelled training sentences of other files that give away a test one of this."""
    has_test = exists().where(tallies.c.import_id == import_id, tallies.c.split == "test")
    if not connection.scalar(select(has_test)):
        return 0
    query = select(func.count()).where(
        sentences.c.project_id == project.id,
        sentences.c.split == "train",
        sentences.c.covers > 0,
        sentences.c.import_id != import_id,
        gives_away_test(project, import_id),
    )
    return connection.execute(query).scalar_one()


def last_file_with_sentences(connection: Connection, project: Project, split: Split) -> list[int]:
    """Return the sentence keys of the latest file that added any to the split, in its order."""
    latest = (
        select(func.max(imports.c.id))
        .join(tallies)
        .where(imports.c.project_id == project.id, imports.c.id <= project.last_import)
        .where(imports.c.split == split)
    )
    query = select(sentences.c.id).where(sentences.c.import_id == latest.scalar_subquery())
    return list(connection.scalars(query.order_by(sentences.c.id)))


def _known(connection: Connection, query: Select[Any]) -> list[Known]:
    rows: list[Any] = sorted(map(tuple, connection.execute(query)))
    return [Known(*(*row, orjson.loads(cells or "{}"))) for *row, cells in rows]
