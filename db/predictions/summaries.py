"""A summary's predictions, its snapshot and its groups."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import (
    ColumnElement,
    Select,
    and_,
    delete,
    exists,
    func,
    literal_column,
    or_,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from db.engine.bulk import among
from db.engine.database import Connection
from db.labels import audits
from db.labels.queue import overlap_limit
from db.packing import (
    covers_code,
    pack_labels,
    unpack_labels,
)
from db.predictions.suggestions import source_named
from db.records import Project
from db.schema.sentences import imports, sentences, source_rows
from db.schema.suggestions import predictions, sources
from db.schema.summaries import grouped_terms, snapshots
from db.texts.sentences import parsed
from rncrf.text.labels import Labels


class Tagged(NamedTuple):
    key: int
    import_id: int
    row_id: int
    text: str
    labels: Labels
    prediction: Labels
    is_fresh: bool
    """Whether the prediction was made for the labels as they are now."""


_SNAPSHOT_TABLES = ("sentences", "mentions", "clauses", "checks", "leaders")
_OF_SENTENCE = predictions.c.sentence_id == sentences.c.id
_IS_FRESH = func.coalesce(predictions.c.revision == sentences.c.revision, False)


def rows_of(
    connection: Connection, import_ids: Sequence[int]
) -> tuple[list[int], list[dict[str, str]]]:
    """Return the ids and the cells of the files' rows, in order."""
    # As one text each, which takes a fraction of the time of a tuple for each row.
    rows = select(source_rows).where(among(source_rows.c.import_id + 0, import_ids))
    inner = rows.order_by(source_rows.c.id).subquery()
    joined = select(func.group_concat(inner.c.id), func.group_concat(inner.c.cells))
    ids, cells = connection.execute(joined).one()
    return orjson.loads(f"[{ids or ''}]"), orjson.loads(f"[{cells or ''}]")


def untagged(connection: Connection, project: Project, tagger: str) -> list[int]:
    """Return the parsed sentences that the tagger has not seen with their present labels."""
    source_id = _taggers(project).where(sources.c.name == tagger).scalar_subquery()
    done = exists().where(_OF_SENTENCE, predictions.c.source_id == source_id, _IS_FRESH)
    query = select(sentences.c.id).where(parsed(project), ~done)
    return list(connection.scalars(query.order_by(sentences.c.id)))


def store_tagged(
    connection: Connection, project: Project, tagger: str, found: Iterable[tuple[int, int, Labels]]
) -> None:
    """Take each sentence's key, revision and prediction, in place of any earlier tagger's."""
    source_id = source_named(connection, project, "summary", tagger)
    rows: list[dict[str, Any]] = [
        {
            "source_id": source_id,
            "sentence_id": key,
            "revision": revision,
            "labels": pack_labels(prediction),
            "covers": covers_code(prediction.covers),
        }
        for key, revision, prediction in found
    ]
    if rows:
        theirs = among(predictions.c.sentence_id, [row["sentence_id"] for row in rows])
        connection.execute(delete(predictions).where(theirs, _by_a_tagger(project)))
        connection.execute(insert(predictions), rows)


def read_tagged(
    connection: Connection, project: Project, keys: Sequence[int] | None = None
) -> Iterator[Tagged]:
    """Stream these sentences, or all that are parsed, in import order."""
    chosen = parsed(project)
    if keys is not None:
        chosen = among(sentences.c.id, keys) & (sentences.c.project_id + 0 == project.id)
    own = (sentences.c[name] for name in ("id", "import_id", "row_id", "text", "labels", "covers"))
    query = (
        select(*own, predictions.c.labels, predictions.c.covers, _IS_FRESH)
        .outerjoin_from(sentences, predictions, _OF_SENTENCE & _by_a_tagger(project))
        .where(chosen)
        .order_by(sentences.c.id)
    )
    rows: Iterable[Any] = connection.execute(query)
    for key, import_id, row_id, text, labels, covers, predicted, predicted_covers, is_fresh in rows:
        labels = unpack_labels(labels, covers)
        prediction = unpack_labels(predicted, predicted_covers or 0)
        yield Tagged(key, import_id, row_id or 0, text, labels, prediction, bool(is_fresh))


def reviews_of(connection: Connection, project: Project) -> list[tuple[int, int]]:
    """Return each parsed sentence's key, with that of the first sentence of its review."""
    names = ("id", "import_id", "review_id", "position")
    query = select(*(sentences.c[name] for name in names)).where(parsed(project))
    firsts: dict[tuple[int, str], int] = {}
    found: list[tuple[int, int]] = []
    for key, import_id, review_id, position in connection.execute(query.order_by(sentences.c.id)):
        if review_id is not None:
            found.append((key, firsts.setdefault((import_id, review_id), key)))
        else:
            found.append((key, found[-1][1] if position and found else key))
    return found


def held_out(connection: Connection, project: Project) -> list[tuple[int, Labels]]:
    """Return the labelled test sentences that were drawn by lot, and came in no test file."""
    drawn = (sentences.c.split == "test", imports.c.split == "train")
    query = select(sentences.c.id, sentences.c.labels, sentences.c.covers).join(imports)
    rows = connection.execute(query.where(parsed(project), sentences.c.covers == 3, *drawn))
    return [(key, unpack_labels(labels, covers)) for key, labels, covers in rows]


def relabelled_since(connection: Connection, project: Project, revision: int) -> list[int]:
    """Return their keys, the latest first."""
    if project.label_revision == revision:
        return []
    query = select(sentences.c.id).where(parsed(project), sentences.c.revision > revision)
    return list(connection.scalars(query.order_by(sentences.c.revision.desc())))


def awaiting_unaided_labels(connection: Connection, project: Project) -> list[int]:
    """Return the test and blind sentences that somebody has yet to label."""
    own, is_open = sentences.c.project_id == project.id, sentences.c.covers != literal_column("3")
    keys = list(
        connection.scalars(select(sentences.c.id).where(own, sentences.c.split == "test", is_open))
    )
    if limit := overlap_limit(project):
        too_few = sentences.c.annotators.between(1, project.settings.overlap_annotators - 1)
        blind = and_(own, sentences.c.overlap_lot < limit, or_(is_open, too_few))
        keys += connection.scalars(select(sentences.c.id).where(blind))
    return keys + audits.unanswered(connection, project)


def snapshot_facts(connection: Connection, project_id: int) -> dict[str, Any] | None:
    is_current = snapshots.c.clauses.is_not(None)
    query = select(snapshots.c.facts).where(snapshots.c.project_id == project_id, is_current)
    facts: dict[str, Any] | None = connection.scalar(query)
    return facts


def snapshot_tables(connection: Connection, project_id: int) -> Sequence[bytes]:
    query = select(*(snapshots.c[name] for name in _SNAPSHOT_TABLES))
    return connection.execute(query.where(snapshots.c.project_id == project_id)).one()


def store_snapshot(
    connection: Connection, project_id: int, facts: Mapping[str, Any], tables: Sequence[bytes]
) -> None:
    values = {"project_id": project_id, "facts": facts}
    values |= zip(_SNAPSHOT_TABLES, tables, strict=True)
    connection.execute(insert(snapshots).prefix_with("OR REPLACE").values(values))


def chosen_groups(connection: Connection, project_id: int) -> dict[str, str]:
    """Return the terms that a researcher has put in a group, each with its name."""
    query = select(grouped_terms.c.term, grouped_terms.c.name)
    rows = connection.execute(query.where(grouped_terms.c.project_id == project_id))
    return {row.term: row.name for row in rows}


def choose_groups(connection: Connection, project_id: int, names: Mapping[str, str]) -> None:
    if rows := [{"project_id": project_id, "term": t, "name": name} for t, name in names.items()]:
        connection.execute(insert(grouped_terms).prefix_with("OR REPLACE"), rows)


def forget_groups(connection: Connection, project_id: int, terms: Iterable[str]) -> None:
    theirs = (grouped_terms.c.project_id == project_id, among(grouped_terms.c.term, terms))
    connection.execute(delete(grouped_terms).where(*theirs))


def _taggers(project: Project) -> Select[Any]:
    return select(sources.c.id).where(
        sources.c.project_id == project.id, sources.c.kind == "summary"
    )


def _by_a_tagger(project: Project) -> ColumnElement[bool]:
    # The addition keeps SQLite to the index by sentence, however many taggers there have been.
    return (predictions.c.source_id + 0).in_(_taggers(project))
