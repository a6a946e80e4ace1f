"""Annotations, and the columns of a sentence that are derived from them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import and_, bindparam, delete, exists, func, literal, select, update
from sqlalchemy.dialects.sqlite import insert

from db.engine.bulk import among, among_keys, insert_rows, json_list, next_ids
from db.engine.database import Connection
from db.packing import (
    COVERS,
    PART_SETS,
    covers_code,
    pack_labels,
    quad_rows,
    quads_from,
    unpack_labels,
)
from db.records import Annotation, Project
from db.schema.accounts import people
from db.schema.labels import annotations, exclusions, quads, spans, stale
from db.schema.sentences import imports, sentences
from rncrf.text.labels import Labels, Span

_PLAIN_FIELDS = (
    "kind",
    "created_at",
    "person_id",
    "import_id",
    "uid",
    "seconds",
    "reason",
    "model_id",
    "accepted",
    "source_id",
)
_QUAD_FIELDS = (
    "aspect_start",
    "aspect_end",
    "opinion_start",
    "opinion_end",
    "category",
    "polarity",
)
_WITH_AUTHOR = (
    select(
        annotations.c.sentence_id,
        annotations.c.covers,
        annotations.c.parts,
        annotations.c.started_from,
        annotations.c.started_from_covers,
        annotations.c.precedes_id,
        # From here on, in the order of `Annotation`'s fields.
        *(annotations.c[name] for name in (*_PLAIN_FIELDS, "id")),
        func.coalesce(people.c.name, imports.c.file_name).label("author"),
        exclusions.c.person_id.is_not(None).label("excluded"),
    )
    .outerjoin(people, people.c.id == annotations.c.person_id)
    .outerjoin(imports, imports.c.id == annotations.c.import_id)
    .outerjoin(
        exclusions,
        and_(
            exclusions.c.project_id == annotations.c.project_id,
            exclusions.c.person_id == annotations.c.person_id,
        ),
    )
    .order_by(annotations.c.id)
)
_IS_SHOWN = func.coalesce(annotations.c.import_id, 0) <= bindparam("last_import")
_HISTORIES = _WITH_AUTHOR.where(
    among_keys(annotations.c.sentence_id),
    _IS_SHOWN,
    # The labels of a removed file belong to another, hidden project.
    annotations.c.project_id + 0 == bindparam("project"),
)
_SPANS = select(
    spans.c.annotation_id, spans.c.start, spans.c.end, spans.c.label, spans.c.polarity
).where(among_keys(spans.c.annotation_id))
_QUADS = (
    select(quads.c.annotation_id, *(quads.c[name] for name in _QUAD_FIELDS))
    .where(among_keys(quads.c.annotation_id))
    .order_by(quads.c.annotation_id, quads.c.id)
)
_IS_SAVED = select(exists().where(annotations.c.uid == bindparam("uid")))
_STORE_CURRENT = update(sentences).where(sentences.c.id == bindparam("key"))
_COUNT_BY_PERSON = select(func.count(annotations.c.sentence_id.distinct())).where(
    annotations.c.project_id == bindparam("project"), annotations.c.person_id == bindparam("person")
)


def add(connection: Connection, project: Project, new: Sequence[Annotation]) -> None:
    numbered = list(zip(next_ids(connection, annotations, len(new)), new, strict=True))
    insert_rows(
        connection,
        annotations,
        (
            "id",
            "project_id",
            "sentence_id",
            "covers",
            "parts",
            "started_from",
            "started_from_covers",
            "precedes_id",
            *_PLAIN_FIELDS,
        ),
        [
            (
                annotation_id,
                project.id,
                annotation.sentence_key,
                covers_code(annotation.labels.covers),
                PART_SETS.index(annotation.labels.parts),
                annotation.started_from and pack_labels(annotation.started_from),
                annotation.started_from and covers_code(annotation.started_from.covers),
                annotation.precedes_id,
                *(getattr(annotation, field) for field in _PLAIN_FIELDS),
            )
            for annotation_id, annotation in numbered
        ],
    )
    insert_rows(
        connection,
        spans,
        ("annotation_id", "start", "end", "label", "polarity"),
        [
            (annotation_id, span.start, span.end, span.label, span.polarity)
            for annotation_id, annotation in numbered
            for span in annotation.labels.spans
        ],
    )
    insert_rows(
        connection,
        quads,
        ("annotation_id", *_QUAD_FIELDS),
        [
            (annotation_id, *row)
            for annotation_id, annotation in numbered
            for row in quad_rows(annotation.labels.quads)
        ],
    )


def with_old_fixes(connection: Connection, project: Project) -> list[int]:
    """Return the keys of the sentences with an edit from format 1. Only the migration asks."""
    query = select(annotations.c.sentence_id).where(
        annotations.c.project_id == project.id,
        annotations.c.kind == "adjudication",
        annotations.c.reason == "edit",
        annotations.c.started_from_covers.is_(None),
    )
    return list(connection.scalars(query))


def store_started_from(connection: Connection, annotation_id: int, started_from: Labels) -> None:
    packed = {
        "started_from": pack_labels(started_from),
        "started_from_covers": covers_code(started_from.covers),
    }
    connection.execute(update(annotations).where(annotations.c.id == annotation_id).values(packed))


def is_saved(connection: Connection, uid: str) -> bool:
    return bool(connection.scalar(_IS_SAVED, {"uid": uid}))


def histories(
    connection: Connection, project: Project, keys: Iterable[int]
) -> dict[int, list[Annotation]]:
    """Return each sentence's annotations in the order that counts, or an empty list."""
    values = {"keys": json_list(keys), "project": project.id, "last_import": project.last_import}
    rows = connection.execute(_HISTORIES, values).all()
    ids = {"keys": json_list(row.id for row in rows)}
    spans_of, quads_of = defaultdict(list), defaultdict(list)
    for annotation_id, *span in connection.execute(_SPANS, ids).all():
        spans_of[annotation_id].append(Span(*span))
    for annotation_id, *quad in connection.execute(_QUADS, ids).all():
        quads_of[annotation_id].append(quad)
    renamed = project.settings.renamed

    def present_name(category: str) -> str:
        return renamed.get(category, category)

    found: dict[int, list[Annotation]] = defaultdict(list)
    for row in rows:
        key, covers, parts, packed, started_from_covers, precedes_id, kind, *rest = row
        own_quads = quads_from(quads_of[row.id])
        labels = Labels(tuple(spans_of[row.id]), COVERS[covers], own_quads, PART_SETS[parts])
        started_from = (
            None if started_from_covers is None else unpack_labels(packed, started_from_covers)
        )
        if renamed:
            # The annotation keeps the names that it was made with.
            labels = labels.with_categories(present_name)
            started_from = started_from and started_from.with_categories(present_name)
        fields: tuple[Any, ...] = key, kind, labels, *rest, started_from, precedes_id
        add_in_place(found[key], Annotation(*fields))
    return found


def add_in_place(history: list[Annotation], new: Annotation) -> None:
    """Put it last, or before the annotations that its author did not see."""
    place = len(history)
    if new.precedes_id is not None:
        unseen = (at for at, one in enumerate(history) if one.id == new.precedes_id)
        place = next(unseen, place)
    history.insert(place, new)


def store_current(
    connection: Connection, revision: int, states: Sequence[tuple[int, Labels, int]]
) -> None:
    """Store, for each sentence key, its current labels and how many people labelled it."""
    connection.execute(
        _STORE_CURRENT,
        [
            {
                "key": key,
                "labels": pack_labels(labels),
                "covers": covers_code(labels.covers),
                "disputed": labels.in_dispute,
                "annotators": annotators,
                "revision": revision,
            }
            for key, labels, annotators in states
        ],
    )


def mark_stale(
    connection: Connection, project: Project, keys: Iterable[int], import_id: int = 0
) -> None:
    rows = [{"project_id": project.id, "import_id": import_id, "sentence_id": key} for key in keys]
    if rows:
        connection.execute(insert(stale).on_conflict_do_nothing(), rows)


def stale_keys(connection: Connection, project: Project, limit: int) -> list[int]:
    due = (stale.c.project_id == project.id, stale.c.import_id <= project.last_import)
    return list(connection.scalars(select(stale.c.sentence_id).where(*due).limit(limit)))


def clear_stale(connection: Connection, project: Project, keys: Iterable[int]) -> None:
    shown = select(imports.c.id).where(
        imports.c.project_id == project.id, imports.c.id <= project.last_import
    )
    connection.execute(
        delete(stale).where(
            stale.c.project_id == project.id,
            stale.c.import_id.in_(shown.union(select(literal(0)))),
            among(stale.c.sentence_id, keys),
        )
    )


def labelled_by(connection: Connection, project: Project, person_id: int) -> list[int]:
    """Return the keys of the sentences that the person has labelled."""
    query = select(annotations.c.sentence_id).where(
        annotations.c.project_id == project.id, annotations.c.person_id == person_id
    )
    return list(connection.scalars(query.distinct()))


def count_labelled_by(connection: Connection, project: Project, person_id: int) -> int:
    values = {"project": project.id, "person": person_id}
    return int(connection.execute(_COUNT_BY_PERSON, values).scalar_one())


def chosen_on_purpose(connection: Connection, project: Project) -> set[int]:
    """Return the keys of the labelled sentences that the queue did not leave to chance."""
    query = select(annotations.c.sentence_id).where(
        annotations.c.project_id == project.id,
        annotations.c.person_id.is_not(None),
        annotations.c.reason.in_(("uncertain", "diverse")),
    )
    return set(connection.scalars(query))


def reasons(connection: Connection, project: Project) -> dict[str, int]:
    """Count the sentences that people labelled, by why they were chosen."""
    query = (
        select(annotations.c.reason, func.count(annotations.c.sentence_id.distinct()))
        .where(annotations.c.project_id == project.id, annotations.c.person_id.is_not(None))
        .where(annotations.c.reason.is_not(None))
        .group_by(annotations.c.reason)
    )
    return {row[0]: row[1] for row in connection.execute(query)}


def authors(connection: Connection, project: Project) -> dict[str, int]:
    """Count the sentences that each person or file labelled, leaving out excluded work."""
    each = _WITH_AUTHOR.where(annotations.c.project_id == project.id, _IS_SHOWN).subquery()
    query = (
        select(each.c.author, func.count(each.c.sentence_id.distinct()))
        .where(~each.c.excluded)
        .group_by(each.c.author)
    )
    rows = connection.execute(query, {"last_import": project.last_import})
    return {row[0]: row[1] for row in rows}


def last_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(annotations.c.id))) or 0
