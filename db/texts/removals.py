"""Moving a file's rows out of their project and back."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, exists, func, insert, select, update

from db import projects, schema
from db.engine.bulk import among
from db.engine.database import Connection
from db.records import Project
from db.schema.labels import annotations, flags
from db.schema.sentences import imports, parses, removals, sentences
from db.texts.imports import FILES, ImportedFile, all_ids

_ABOUT_A_SENTENCE = [
    table
    for table in schema.metadata.sorted_tables
    if "project_id" in table.c and "sentence_id" in table.c
]


@dataclass(frozen=True, slots=True)
class Removal:
    file: ImportedFile
    holder_id: int
    removed_at: float
    moving: bool
    returning: bool


@dataclass(frozen=True, slots=True)
class Impact:
    """How many sentences lose labels when a file goes, by who gave those."""

    by_file: int
    by_people: int
    by_other_files: int
    flagged: int

    @property
    def is_only_the_file(self) -> bool:
        return not (self.by_people or self.by_other_files or self.flagged)


def listed(connection: Connection, project_id: int) -> list[Removal]:
    state = (removals.c.holder_id, removals.c.created_at, removals.c.moving)
    query = (
        FILES.add_columns(*state, imports.c.project_id == project_id)
        .join_from(imports, removals)
        .where(removals.c.project_id == project_id)
    )
    return [Removal(ImportedFile(*row[:-4]), *row[-4:]) for row in connection.execute(query)]


def impact(connection: Connection, project_id: int, import_id: int) -> Impact:
    """Count for a file of this project, which may be a holder."""
    labelled = select(func.count(annotations.c.sentence_id.distinct())).where(
        annotations.c.project_id + 0 == project_id
    )
    on_its_sentences = labelled.join_from(annotations, sentences).where(
        sentences.c.import_id == import_id
    )
    queries = (
        labelled.where(annotations.c.import_id == import_id),
        on_its_sentences.where((annotations.c.import_id + 0).is_(None)),
        on_its_sentences.where(annotations.c.import_id != import_id),
        select(func.count(flags.c.sentence_id.distinct()))
        .join_from(flags, sentences)
        .where(sentences.c.import_id == import_id),
    )
    return Impact(*(connection.execute(query).scalar_one() for query in queries))


def begin_removal(connection: Connection, project: Project, import_id: int, now: float) -> None:
    """Give the import to a new hidden project. Its rows are still to be moved."""
    holder = projects.add(connection, f"\nfile {import_id}", now)
    projects.hide(connection, holder.id)
    values = {"project_id": project.id, "holder_id": holder.id, "moving": True, "created_at": now}
    connection.execute(insert(removals).values(import_id=import_id, **values))
    _reassign(connection, project, import_id, holder.id)


def begin_return(connection: Connection, project: Project, import_id: int) -> None:
    """Give the import back. Its sentences, and the project's, must all have their trees."""
    moving = update(removals).where(removals.c.import_id == import_id).values(moving=True)
    connection.execute(moving)
    last = _reassign(connection, project, import_id, project.id)
    projects.advance_parse(connection, project.id, last)
    if project.next_parser:
        # An interrupted change of parser has passed these sentences by.
        projects.advance_reparse(connection, project.id, project.next_parser, 0)


def end_move(connection: Connection, removal: Removal) -> None:
    if removal.returning:
        table = schema.projects.projects
        connection.execute(delete(table).where(table.c.id == removal.holder_id))
    else:
        own = removals.c.import_id == removal.file.id
        connection.execute(update(removals).where(own).values(moving=False))


def forget(connection: Connection, import_id: int) -> None:
    """Give up the way back, which leaves the holder to be purged."""
    connection.execute(delete(removals).where(removals.c.import_id == import_id))


def drop_traces(connection: Connection, project_id: int) -> None:
    """The summary holds the terms of deleted sentences, and the search index their words."""
    snapshots = schema.summaries.snapshots
    connection.execute(delete(snapshots).where(snapshots.c.project_id == project_id))
    connection.exec_driver_sql("INSERT INTO sentences_fts (sentences_fts) VALUES ('optimize')")


def sentence_keys(connection: Connection, import_id: int, after: int, limit: int) -> list[int]:
    query = select(sentences.c.id).where(sentences.c.import_id == import_id, sentences.c.id > after)
    return list(connection.scalars(query.order_by(sentences.c.id).limit(limit)))


def last_key(connection: Connection, import_id: int) -> int:
    last = select(func.max(sentences.c.id)).where(sentences.c.import_id == import_id)
    return connection.scalar(last) or 0


def move_sentences(
    connection: Connection, project: Project, removal: Removal, keys: Sequence[int]
) -> list[int]:
    """Move the sentences and all that is about them; return those that came back with labels."""
    source, target = project.id, removal.holder_id
    if removal.returning:
        source, target = target, source
    moved = update(sentences).where(among(sentences.c.id, keys))
    connection.execute(moved.values(project_id=target))
    for table in _ABOUT_A_SENTENCE:
        # `+ 0` keeps SQLite from reading the whole project by its index.
        theirs = (among(table.c.sentence_id, keys), table.c.project_id + 0 == source)
        connection.execute(update(table).where(*theirs).values(project_id=target))
    if not removal.returning:
        # An unfinished change of parser may yet give its revision to another parser's trees.
        unused = parses.c.revision != project.parse_revision
        connection.execute(delete(parses).where(among(parses.c.sentence_id, keys), unused))
        return []
    labelled = select(annotations.c.sentence_id).where(among(annotations.c.sentence_id, keys))
    return list(connection.scalars(labelled.distinct()))


def annotation_ids(connection: Connection, import_id: int, after: int, limit: int) -> list[int]:
    """Return the file's labels for the sentences of other files."""
    query = (
        select(annotations.c.id)
        .join_from(annotations, sentences)
        .where(annotations.c.import_id == import_id, sentences.c.import_id != import_id)
        .where(annotations.c.id > after)
    )
    return list(connection.scalars(query.order_by(annotations.c.id).limit(limit)))


def move_annotations(
    connection: Connection, project: Project, removal: Removal, ids: Sequence[int]
) -> list[int]:
    """Move the annotations, and return the keys of the project's sentences that they are on."""
    # A sentence's own file may be removed, and then a returning annotation joins it there.
    its_project = select(sentences.c.project_id).where(sentences.c.id == annotations.c.sentence_id)
    target = its_project.scalar_subquery() if removal.returning else removal.holder_id
    chosen = among(annotations.c.id, ids)
    connection.execute(update(annotations).where(chosen).values(project_id=target))
    query = select(sentences.c.id).join_from(annotations, sentences)
    in_project = sentences.c.project_id + 0 == project.id
    return list(connection.scalars(query.where(chosen, in_project).distinct()))


def first_taught(connection: Connection, holder_id: int) -> float | None:
    """Return when the first of a removed file's training labels was given, if it took any."""
    query = (
        select(func.min(annotations.c.created_at))
        .join_from(annotations, sentences)
        .where(annotations.c.project_id == holder_id, sentences.c.split.concat("") == "train")
    )
    first: float | None = connection.scalar(query)
    return first


def count_present_texts(connection: Connection, project: Project, import_id: int) -> int:
    """Count the file's sentences whose text the project has from another file."""
    other = sentences.alias("other")
    present = exists().where(
        other.c.project_id == project.id, other.c.text_hash == sentences.c.text_hash
    )
    query = select(func.count()).where(sentences.c.import_id == import_id, present)
    return connection.execute(query).scalar_one()


def _reassign(connection: Connection, project: Project, import_id: int, owner_id: int) -> int:
    """Change the import's project, and return the last sentence that `project` then has."""
    connection.execute(update(imports).where(imports.c.id == import_id).values(project_id=owner_id))
    shown = [one for one in all_ids(connection, project.id) if one <= project.last_import]
    last = max((last_key(connection, one) for one in shown), default=0)
    projects.show_import(connection, project.id, project.last_import, last)
    projects.advance_parse(connection, project.id, min(project.last_parsed, last))
    return last
