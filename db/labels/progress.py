"""How fast people label, and the sentences on which predictions are watched."""

from dataclasses import dataclass

from sqlalchemy import Integer, Text, cast, func, select, true, type_coerce

from db.engine.database import Connection
from db.packing import codes_covering
from db.records import Project
from db.schema.labels import annotations
from db.schema.sentences import sentences
from db.texts import sentences as stored_sentences
from rncrf.text.labels import Label
from rncrf.text.sentences import Sentence


@dataclass(frozen=True, slots=True)
class Pace:
    """Totals over each person's work on each sentence, later corrections included."""

    labelled: int
    timed: int
    seconds: float
    with_suggestions: int
    accepted: int

    @property
    def per_hour(self) -> float | None:
        return 3600 * self.timed / self.seconds if self.seconds > 0 else None

    @property
    def accepted_share(self) -> float | None:
        return self.accepted / self.with_suggestions if self.with_suggestions else None


def pace(
    connection: Connection, project: Project, longest_seconds: float, person_id: int | None = None
) -> Pace:
    """Total one person's work, or everyone's. Time beyond `longest_seconds` a save was a break."""
    whose = annotations.c.person_id == person_id if person_id else true()
    work = (
        select(
            func.sum(func.min(annotations.c.seconds, longest_seconds)).label("seconds"),
            func.min(type_coerce(annotations.c.accepted, Integer)).label("accepted"),
        )
        .where(annotations.c.project_id == project.id, annotations.c.person_id.is_not(None))
        .where(annotations.c.kind == "person", whose)
        .group_by(annotations.c.person_id, annotations.c.sentence_id)
        .subquery()
    )
    totals = select(
        func.count(),
        func.count(work.c.seconds),
        func.total(work.c.seconds),
        func.count(work.c.accepted),
        func.coalesce(func.sum(work.c.accepted), 0),
    )
    return Pace(*connection.execute(totals).one())


def fixed_sample(connection: Connection, project: Project, size: int, of: int) -> list[Sentence]:
    """Draw from the first `of` training sentences, in a way that labelling does not change."""
    earliest = (
        select(sentences.c.id, sentences.c.lot)
        .where(stored_sentences.parsed(project), sentences.c.split.concat("") == "train")
        .order_by(sentences.c.id)
        .limit(of)
        .subquery()
    )
    keys = connection.scalars(select(earliest.c.id).order_by(earliest.c.lot).limit(size)).all()
    return [one.sentence for one in stored_sentences.by_keys(connection, project, keys).values()]


def examples_of(connection: Connection, project: Project, label: Label, enough: int) -> int:
    """Count, up to `enough`, the sentences that a model may learn a span of this label from."""
    # The packed labels are JSON, and begin with the agreed spans.
    has_span = func.instr(func.json_extract(cast(sentences.c.labels, Text), "$[0]"), f'"{label}"')
    found = select(sentences.c.id).where(
        stored_sentences.parsed(project),
        sentences.c.split == "train",
        sentences.c.covers.in_(codes_covering([label])),
        has_span > 0,
        ~stored_sentences.gives_away_test(project),
    )
    return len(connection.execute(found.limit(enough)).all())
