"""Writing an import behind the project's watermarks, and showing or discarding it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import orjson
from sqlalchemy import ColumnElement, delete, func, insert, select

from db import projects
from db.bulk import among, delete_some, insert_rows, next_ids
from db.database import Connection
from db.packing import covers_code, pack_labels, pack_tokens, text_hash
from db.records import ImportedFile, Project, Split
from db.schema.labels import annotations, stale
from db.schema.sentences import imports, sentences, tallies
from db.sentences import copied_in, visible
from rncrf.sentences import Sentence

OVERLAP_LOTS = 1000
_COLUMNS = (
    *("id", "project_id", "import_id", "text", "text_hash", "source_id", "review_id", "position"),
    *("other_columns", "file_tokens", "split", "lot", "overlap_lot"),
    *("labels", "covers", "annotators"),
)


@dataclass(frozen=True, slots=True)
class Known:
    """A stored sentence that a row of a file may turn out to be."""

    key: int
    text: str
    source_id: str | None
    split: Split
    file_split: Split


def begin(
    connection: Connection,
    project: Project,
    file_name: str,
    split: Split,
    credit: str | None,
    now: float,
) -> int:
    new = insert(imports).values(
        project_id=project.id, file_name=file_name, split=split, credit=credit, created_at=now
    )
    return int(connection.execute(new.returning(imports.c.id)).scalar_one())


def with_source_ids(connection: Connection, project: Project, ids: Iterable[str]) -> list[Known]:
    """Include the hidden sentences: a file may repeat a row of its own."""
    return _known(connection, project, among(sentences.c.source_id, ids))


def with_texts(connection: Connection, project: Project, texts: Iterable[str]) -> list[Known]:
    hashes = among(sentences.c.text_hash, map(text_hash, texts))
    return _known(connection, project, hashes & visible(project))


def sentence_row(sentence: Sentence, split: Split, lot: int, by_person: bool) -> tuple[object, ...]:
    """Pack a new sentence for `add_sentences`, outside the transaction."""
    return (
        sentence.text,
        text_hash(sentence.text),
        sentence.id,
        sentence.review_id,
        sentence.position,
        orjson.dumps(dict(sentence.columns)) if sentence.columns else None,
        pack_tokens(sentence.tokens) if sentence.tokens else None,
        split,
        lot,
        lot % OVERLAP_LOTS,
        pack_labels(sentence.labels),
        covers_code(sentence.labels.covers),
        int(by_person and bool(sentence.labels.covers)),
    )


def add_sentences(
    connection: Connection, project: Project, import_id: int, rows: Sequence[tuple[object, ...]]
) -> range:
    """Insert the rows, index their text, and return their keys."""
    keys = next_ids(connection, sentences, len(rows))
    keyed = [(key, project.id, import_id, *row) for key, row in zip(keys, rows, strict=True)]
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


def discard_some(connection: Connection, project: Project, import_id: int) -> bool:
    """Remove part of an import that was never shown, and return whether more is left."""
    if (
        delete_some(connection, annotations, annotations.c.import_id == import_id)
        or delete_some(connection, sentences, sentences.c.import_id == import_id)
        or delete_some(
            connection, stale, stale.c.project_id == project.id, stale.c.import_id == import_id
        )
    ):
        return True
    connection.execute(delete(imports).where(imports.c.id == import_id))
    return False


def files(connection: Connection, project: Project) -> list[ImportedFile]:
    size = select(func.coalesce(func.sum(tallies.c.sentences), 0))
    query = (
        select(
            imports.c.file_name,
            imports.c.split,
            imports.c.credit,
            imports.c.created_at,
            size.where(tallies.c.import_id == imports.c.id).scalar_subquery(),
        )
        .where(imports.c.project_id == project.id, imports.c.id <= project.last_import)
        .order_by(imports.c.id)
    )
    return [ImportedFile(*row) for row in connection.execute(query)]


def texts_in_both_splits(connection: Connection, project: Project) -> list[str]:
    query = select(sentences.c.text).where(
        visible(project), sentences.c.split == "test", copied_in(project, "train")
    )
    return list(connection.scalars(query))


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


def _known(connection: Connection, project: Project, condition: ColumnElement[bool]) -> list[Known]:
    query = (
        select(
            sentences.c.id,
            sentences.c.text,
            sentences.c.source_id,
            sentences.c.split,
            imports.c.split,
        )
        .join(imports, imports.c.id == sentences.c.import_id)
        .where(sentences.c.project_id == project.id, condition)
    )
    return [Known(*row) for row in sorted(map(tuple, connection.execute(query)))]
