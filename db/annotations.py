"""Annotations, and the columns of a sentence that are derived from them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import and_, bindparam, delete, exists, func, literal, select, update
from sqlalchemy.dialects.sqlite import insert

from db.bulk import among, among_keys, insert_rows, json_list, next_ids
from db.database import Connection
from db.packing import COVERS, covers_code, pack_labels, pack_links, unpack_links
from db.records import Annotation, Project
from db.schema.accounts import people
from db.schema.labels import annotations, exclusions, spans, stale
from db.schema.sentences import imports, sentences
from rncrf.spans import Labels, Span, in_text_order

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
_WITH_AUTHOR = (
    select(
        annotations.c.sentence_id,
        annotations.c.covers,
        annotations.c.links,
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
        ("id", "project_id", "sentence_id", "covers", "links", *_PLAIN_FIELDS),
        [
            (
                annotation_id,
                project.id,
                annotation.sentence_key,
                covers_code(annotation.labels.covers),
                pack_links(annotation.labels.links),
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


def is_saved(connection: Connection, uid: str) -> bool:
    return bool(connection.scalar(_IS_SAVED, {"uid": uid}))


def histories(
    connection: Connection, project: Project, keys: Iterable[int]
) -> dict[int, list[Annotation]]:
    """Return each sentence's annotations, oldest first; an empty list if it has none."""
    values = {"keys": json_list(keys), "project": project.id, "last_import": project.last_import}
    rows = connection.execute(_HISTORIES, values).all()
    spans_of = defaultdict(list)
    owned = connection.execute(_SPANS, {"keys": json_list(row.id for row in rows)})
    for annotation_id, *span in owned.all():
        spans_of[annotation_id].append(Span(*span))
    found = defaultdict(list)
    for row in rows:
        key, covers, links, kind, *rest = row
        labels = Labels(in_text_order(spans_of[row.id]), COVERS[covers], unpack_links(links))
        found[key].append(Annotation(key, kind, labels, *rest))
    return found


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
                "disputed": bool(labels.disputed),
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
