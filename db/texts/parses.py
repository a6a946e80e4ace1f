"""Storing trees. A re-parse writes the next revision beside the one in use."""

from collections.abc import Sequence

from sqlalchemy import delete, exists, func, select

from db.engine.bulk import among, insert_rows
from db.engine.database import Connection
from db.packing import pack_tokens, unpack_tokens
from db.records import Project
from db.schema.sentences import parses, sentences
from rncrf.text.sentences import Sentence


def as_imported(
    connection: Connection, project: Project, after: int, limit: int
) -> list[tuple[int, Sentence]]:
    """Return the next sentences by key, with only the tokens that their file gave them."""
    query = (
        select(sentences.c.id, sentences.c.text, sentences.c.file_tokens)
        .where(sentences.c.project_id == project.id)
        .where(sentences.c.id > after, sentences.c.id <= project.last_sentence)
        .order_by(sentences.c.id)
        .limit(limit)
    )
    return [
        (key, Sentence(text, tokens=unpack_tokens(tokens)))
        for key, text, tokens in connection.execute(query)
    ]


def count_after(connection: Connection, project: Project, after: int) -> tuple[int, int]:
    """Return how many sentences lie beyond the key, and how many of those have labels."""
    query = select(func.count(), func.count().filter(sentences.c.covers > 0)).where(
        sentences.c.project_id == project.id,
        sentences.c.id > after,
        sentences.c.id <= project.last_sentence,
    )
    total, labelled = connection.execute(query).one()
    return total, labelled


def resume_point(connection: Connection, project: Project, after: int) -> int:
    """Return the key up to which the sentences beyond `after` have their trees already."""
    has_tree = exists().where(
        parses.c.sentence_id == sentences.c.id, parses.c.revision == project.parse_revision
    )
    query = select(sentences.c.id).where(
        sentences.c.project_id == project.id, sentences.c.id > after, ~has_tree
    )
    first = connection.scalar(query.order_by(sentences.c.id).limit(1))
    return project.last_sentence if first is None else int(first) - 1


def parse_rows(
    revision: int, keys: Sequence[int], parsed: Sequence[Sentence]
) -> list[tuple[int, int, bytes]]:
    """Pack trees for `store`, outside the transaction."""
    return [
        (key, revision, pack_tokens(sentence.tokens))
        for key, sentence in zip(keys, parsed, strict=True)
    ]


def store(connection: Connection, rows: Sequence[tuple[int, int, bytes]], in_use: int) -> None:
    """Store trees in place of these sentences' others, except those of the revision in use."""
    keys = among(parses.c.sentence_id, [row[0] for row in rows])
    connection.execute(delete(parses).where(keys, parses.c.revision != in_use))
    insert_rows(connection, parses, ("sentence_id", "revision", "tokens"), rows)
