"""Sources of suggestions other than the project's model, and what they predicted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import (
    ColumnElement,
    Integer,
    Select,
    and_,
    bindparam,
    exists,
    func,
    literal_column,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from db.engine.bulk import among, delete_some
from db.engine.database import Connection
from db.labels.queue import overlap_limit
from db.packing import covers_code, pack_labels, unpack_labels
from db.records import Project, Split
from db.schema.labels import annotations, exclusions
from db.schema.learning import ranked
from db.schema.sentences import sentences
from db.schema.suggestions import predictions, sources
from db.schema.summaries import wanted
from db.texts.sentences import gives_away_test, visible
from rncrf.text.labels import Labels

SourceKind = Literal["base", "file", "llm", "summary"]


@dataclass(frozen=True, slots=True)
class Source:
    id: int
    kind: SourceKind
    name: str


@dataclass(frozen=True, slots=True)
class Prediction:
    """Labels that cover nothing stand for an answer that was unusable."""

    key: int
    labels: Labels
    dropped: int = 0


@dataclass(frozen=True, slots=True)
class PredictionCounts:
    """How many sentences a source has predictions for, and what was lost of its answers."""

    sentences: int = 0
    unusable: int = 0
    dropped: int = 0


@dataclass(frozen=True, slots=True)
class Acceptance:
    """How often a source's suggestions were on screen at a save, and were saved unchanged."""

    shown: int = 0
    accepted: int = 0


_SOURCES = select(sources.c.id, sources.c.kind, sources.c.name).order_by(sources.c.id)
_SUGGESTS = sources.c.kind != "summary"
_BY_ID = _SOURCES.where(sources.c.id == bindparam("source"))
_PREDICTED = predictions.join(sentences)
# A literal, as SQLite uses a partial index only where the query repeats its condition.
_IS_OPEN = sentences.c.covers != literal_column("3")


def source_named(
    connection: Connection, project: Project, kind: SourceKind, name: str, digest: str | None = None
) -> int:
    """Return the source's id, adding it if it is new. Needs a write transaction."""
    values = {"project_id": project.id, "kind": kind, "name": name}
    found = connection.scalar(select(sources.c.id).filter_by(**values))
    new = insert(sources).values(**values, digest=digest).returning(sources.c.id)
    return int(found or connection.execute(new).scalar_one())


def source(connection: Connection, source_id: int | None) -> Source | None:
    row = connection.execute(_BY_ID, {"source": source_id}).first()
    return Source(*row) if row else None


def listed(connection: Connection, project: Project) -> list[Source]:
    own = _SOURCES.where(sources.c.project_id == project.id, _SUGGESTS)
    return [Source(*row) for row in connection.execute(own)]


def digests(connection: Connection, project: Project) -> dict[str, str | None]:
    """Return the sources' names, each with its file's digest."""
    own = select(sources.c.name, sources.c.digest).where(
        sources.c.project_id == project.id, _SUGGESTS
    )
    return {row[0]: row[1] for row in connection.execute(own)}


def store(connection: Connection, source_id: int, new: Sequence[Prediction]) -> None:
    rows = [
        {
            "source_id": source_id,
            "sentence_id": one.key,
            "labels": pack_labels(one.labels),
            "covers": covers_code(one.labels.covers),
            "dropped": one.dropped,
        }
        for one in new
    ]
    if rows:
        connection.execute(insert(predictions).prefix_with("OR REPLACE"), rows)


def last_stored(connection: Connection) -> int:
    """Return a number that changes whenever predictions are stored."""
    newest = select(func.max(literal_column("rowid", Integer))).select_from(predictions)
    return connection.scalar(newest) or 0


def forget_some(connection: Connection, source_id: int) -> bool:
    """Delete part of the source's predictions, and return whether there were any."""
    return delete_some(connection, predictions, predictions.c.source_id == source_id)


def to_show(connection: Connection, project: Project, keys: Iterable[int]) -> dict[int, Labels]:
    """Return the chosen source's predictions, except for test sentences and copies of them."""
    if project.settings.suggestions_from is None:
        return {}
    query = (
        select(sentences.c.id, predictions.c.labels, predictions.c.covers)
        .select_from(_PREDICTED)
        .where(predictions.c.source_id == project.settings.suggestions_from)
        .where(among(predictions.c.sentence_id, keys), ~gives_away_test(project))
    )
    return {key: unpack_labels(*packed) for key, *packed in connection.execute(query)}


def texts(
    connection: Connection, project: Project
) -> Iterator[Sequence[tuple[int, str, str | None, Split]]]:
    """Stream every sentence's key, text, id and split, in parts."""
    query = select(sentences.c.id, sentences.c.text, sentences.c.source_id, sentences.c.split)
    return connection.execute(query.where(visible(project))).partitions(1000)


def next_unasked(
    connection: Connection,
    project: Project,
    source_id: int | None,
    passed: Iterable[int],
    *,
    labelled: bool,
) -> int | None:
    """Return the next sentence that a language model may be sent, and has not answered.

    It is the one nearest the head of the queue or, with `labelled`, any finished one.
    """
    answered = exists().where(
        predictions.c.source_id == source_id, predictions.c.sentence_id == sentences.c.id
    )
    allowed: Select[int] = select(sentences.c.id).where(
        ~answered, ~among(sentences.c.id + 0, passed), ~gives_away_test(project)
    )
    training = allowed.where(visible(project), sentences.c.split == "train")
    if labelled:
        finished = training.where(sentences.c.covers == 3, ~sentences.c.disputed)
        return connection.scalar(finished.order_by(sentences.c.lot).limit(1))
    # Blind sentences would never show the answer.
    useful = and_(_IS_OPEN, sentences.c.overlap_lot >= overlap_limit(project))
    own = allowed.where(useful, sentences.c.project_id + 0 == project.id)
    in_turn = (
        own.join(wanted).where(wanted.c.project_id == project.id).order_by(wanted.c.position),
        own.join(ranked, ranked.c.sentence_id == sentences.c.id)
        .where(ranked.c.ranking_id == project.ranking_id)
        .order_by(ranked.c.position),
        training.where(useful).order_by(sentences.c.lot),
    )
    return next(filter(None, (connection.scalar(query.limit(1)) for query in in_turn)), None)


def count_predictions(connection: Connection, project: Project, source_id: int) -> PredictionCounts:
    query = (
        select(
            func.count().filter(predictions.c.covers > 0),
            func.count().filter(predictions.c.covers == 0),
            func.coalesce(func.sum(predictions.c.dropped), 0),
        )
        .select_from(_PREDICTED)
        .where(predictions.c.source_id == source_id, sentences.c.project_id + 0 == project.id)
    )
    return PredictionCounts(*connection.execute(query).one())


def beside_labels(
    connection: Connection, project: Project, source_id: int, split: Split, seen: bool, limit: int
) -> list[tuple[Labels, Labels]]:
    """Return pairs of current labels and predictions, for a random sample of labelled sentences.

    `seen` says whether anyone labelled the sentence with this source's suggestions on screen.
    """
    shown: ColumnElement[bool] = exists().where(
        annotations.c.sentence_id == sentences.c.id, annotations.c.source_id == source_id
    )
    query = (
        select(sentences.c.labels, sentences.c.covers, predictions.c.labels, predictions.c.covers)
        .select_from(_PREDICTED)
        .where(predictions.c.source_id == source_id, sentences.c.project_id + 0 == project.id)
        .where(sentences.c.covers.bitwise_and(predictions.c.covers) > 0)
        .where(sentences.c.split.concat("") == split, shown if seen else ~shown)
        .order_by(sentences.c.lot)
        .limit(limit)
    )
    return [(unpack_labels(*row[:2]), unpack_labels(*row[2:])) for row in connection.execute(query)]


def acceptances(connection: Connection, project: Project) -> dict[int | None, Acceptance]:
    """Count the saves by the source that was on screen, with `None` for the project's model.

    Excluded work is left out. A save that showed a source and the model counts for both.
    """
    excluded = exists().where(
        exclusions.c.project_id == project.id, exclusions.c.person_id == annotations.c.person_id
    )
    counts = select(func.count(), func.coalesce(func.sum(annotations.c.accepted, type_=Integer), 0))
    counts = counts.where(
        annotations.c.project_id == project.id, annotations.c.person_id.is_not(None), ~excluded
    )
    by_source = counts.add_columns(annotations.c.source_id).group_by(annotations.c.source_id)
    found: dict[int | None, Acceptance] = {
        source_id: Acceptance(shown, accepted)
        for shown, accepted, source_id in connection.execute(by_source)
    }
    of_model = counts.where(annotations.c.model_id.is_not(None))
    return found | {None: Acceptance(*connection.execute(of_model).one())}
