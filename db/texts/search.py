"""Finding sentences by their words and their state, a page at a time."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import (
    ColumnElement,
    Integer,
    and_,
    bindparam,
    exists,
    func,
    literal_column,
    select,
    true,
)
from sqlalchemy.dialects import sqlite

from db.engine.bulk import among
from db.engine.database import Connection, with_sqlite_utils
from db.records import Project, Split
from db.schema.labels import annotations, flags, skips
from db.schema.sentences import sentences
from rncrf.text.languages import ENGLISH
from rncrf.text.stemming import text_matcher

IndexedState = Literal["unlabelled", "partly labelled", "labelled", "disputed", "flagged"]
_CODES: dict[IndexedState, tuple[int, ...]] = {
    "unlabelled": (0,),
    "partly labelled": (1, 2),
    "labelled": (3,),
}
LOOKED_UP = 50
"""Up to this many sentences that pass the filters are each looked up in the full-text index."""
LISTED = 1000
"""Up to this many, the words' hits are checked against a list of them, and not the table."""
_MATCHED_KEY = literal_column("sentences_fts.rowid", Integer)
_TERM = re.compile(r'"[^"]*"?|\S+')
_ENDINGS = (  # noqa: SIM905
    "ing ed ational tional ation ization izer ize ator ate alism ality alize al iveness ivity ive "
    "fulness ful ness ousness ously ous ibility ability able ible ably ence ance ency ancy ement "
    "ment ently ent ant ical icate icity ic ity ism ion ally ely ies er"
).split()
"""What the index's stemmer takes off, so that a word's start can be longer than its stem."""
_IN_STATE = (
    select(sentences.c.id)
    .where(sentences.c.project_id == bindparam("project"))
    .where(sentences.c.split == bindparam("split"), sentences.c.covers == bindparam("covers"))
    .where(sentences.c.id > bindparam("after"), sentences.c.id <= bindparam("last"))
    .order_by(sentences.c.id)
    .limit(bindparam("limit"))
)


@dataclass(frozen=True, slots=True)
class Search:
    """Every word must occur, inflected or as a word's start; "quoted words" must be together."""

    words: str = ""
    split: Split | None = None
    state: IndexedState | None = None
    person_id: int | None = None
    rows: tuple[int, ...] | None = None
    """The files' rows that a sentence must come from."""
    keys: tuple[int, ...] | None = None
    """The sentences to choose among."""


def find(
    connection: Connection, project: Project, search: Search, after: int, limit: int
) -> list[int]:
    """Return the first matching keys above `after`, in import order."""
    if search.words.strip() and project.settings.language != ENGLISH:
        return _by_reading(connection, project, search, after, limit)
    if search.words.strip():
        return _by_words(connection, project, search, after, limit)
    return _by_filters(connection, project, search, after, limit)


def last_worked_on(connection: Connection, project: Project, person_id: int | None) -> list[int]:
    """Return the sentences that the person, or else anybody, has saved, the latest first."""
    author = annotations.c.person_id
    query = (
        select(annotations.c.sentence_id)
        .where(annotations.c.project_id == project.id)
        .where(author > 0 if person_id is None else author == person_id)
        .group_by(annotations.c.sentence_id + 0)
        .order_by(func.max(annotations.c.id).desc())
    )
    return list(connection.scalars(query))


def flagged_by(connection: Connection, project: Project, person_id: int | None) -> list[int]:
    own = (flags.c.project_id == project.id, flags.c.person_id == person_id, ~flags.c.resolved)
    return list(connection.scalars(select(flags.c.sentence_id).where(*own)))


def skipped_by(connection: Connection, project: Project, person_id: int | None) -> list[int]:
    own = (skips.c.project_id == project.id, skips.c.person_id == person_id)
    return list(connection.scalars(select(skips.c.sentence_id).where(*own)))


def _by_filters(
    connection: Connection, project: Project, search: Search, after: int, limit: int
) -> list[int]:
    bounds = (sentences.c.id > after, sentences.c.id <= project.last_sentence)
    query = select(sentences.c.id).where(*bounds).order_by(sentences.c.id).limit(limit)
    if search.keys is not None:
        own = sentences.c.project_id + 0 == project.id
        return list(connection.scalars(query.where(own, _filter(search), _is_by(search.person_id))))
    if search.person_id is not None or search.state == "flagged":
        # Few sentences are a person's or flagged, so those tables lead.
        source = flags if search.person_id is None else annotations
        theirs = select(source.c.sentence_id).where(source.c.project_id == project.id)
        if search.person_id is not None:
            theirs = theirs.where(annotations.c.person_id == search.person_id)
        return list(connection.scalars(query.where(sentences.c.id.in_(theirs), _filter(search))))
    if search.state == "disputed" or search.rows is not None:
        narrowed = query.where(sentences.c.project_id == project.id, _filter(search))
        return list(connection.scalars(narrowed))
    # One indexed read for each state costs the same however rare the matches are.
    page = {"project": project.id, "after": after, "last": project.last_sentence, "limit": limit}
    keys = [
        key
        for split in ([search.split] if search.split else ["train", "test"])
        for code in (_CODES[search.state] if search.state else range(4))
        for key in connection.scalars(_IN_STATE, {**page, "split": split, "covers": code}).all()
    ]
    return sorted(keys)[:limit]


def _by_reading(
    connection: Connection, project: Project, search: Search, after: int, limit: int
) -> list[int]:
    """The index holds English stems, and words only as spaces part them, so read the texts."""
    matches = text_matcher(search.words, project.settings.language)
    found: list[int] = []
    while len(found) < limit and (keys := _by_filters(connection, project, search, after, LISTED)):
        texts = select(sentences.c.id, sentences.c.text).where(among(sentences.c.id, keys))
        found += sorted(key for key, text in connection.execute(texts) if matches(text))
        after = keys[-1]
    return found[:limit]


def _by_words(
    connection: Connection, project: Project, search: Search, after: int, limit: int
) -> list[int]:
    database = with_sqlite_utils(connection)
    terms = [
        one for one in _TERM.findall(search.words.replace("\0", " ")) if re.search(r"[^\W_]", one)
    ]
    starts = [one for one in terms if one.isalnum() and len(one) > 1]
    query = " AND ".join(
        _from_start(one) if one in starts else database.quote_fts(one) for one in terms
    )
    candidates = _by_filters(connection, project, search, after, LISTED + 1) if query else []
    if not candidates:
        return []
    if len(candidates) <= LOOKED_UP:
        narrowed = among(_MATCHED_KEY, candidates)
    elif len(candidates) <= LISTED:
        narrowed = _MATCHED_KEY.between(candidates[0], candidates[-1]) & among(
            _MATCHED_KEY + 0, candidates
        )
    else:
        narrowed = _MATCHED_KEY.between(candidates[0], project.last_sentence) & exists().where(
            sentences.c.id == _MATCHED_KEY,
            sentences.c.project_id + 0 == project.id,
            _filter(search),
            _is_by(search.person_id),
        )
    # Only our own numbers and constants are spelt out; the words are a bound parameter.
    spelt = narrowed.compile(dialect=sqlite.dialect(), compile_kwargs={"literal_binds": True})
    found: list[int] = []
    while len(found) < limit:
        hits = _hits(connection, query, f"{spelt} AND sentences_fts.rowid > {int(after)}", limit)
        found += _truly(connection, hits, starts)
        if len(hits) < limit:
            break
        after = max(hits)
    return found[:limit]


def _from_start(word: str) -> str:
    """Return a query for the word and every word that starts with it, and for a few others."""
    word = word.lower()
    whole = {
        word + ending[length:]
        for ending in _ENDINGS
        for length in range(1, len(ending))
        if word.endswith(ending[:length])
    }
    # A last "y" is stemmed to "i".
    start = word.removesuffix("y")
    return "(" + " OR ".join([f'"{start}"*', *(f'"{one}"' for one in (word, *whole))]) + ")"


def _truly(connection: Connection, hits: dict[int, str], starts: Sequence[str]) -> list[int]:
    """The stem of a word starts other words too: "was" would find "waiter"."""
    keys = list(hits)
    for word in starts:
        start = re.compile(rf"(?<![^\W_]){re.escape(_folded(word))}")
        if doubtful := [key for key in keys if not start.search(_folded(hits[key]))]:
            listed = f"sentences_fts.rowid IN ({', '.join(map(str, doubtful))})"
            inflected = _hits(connection, f'"{word}"', listed, len(doubtful))
            keys = [key for key in keys if key in inflected or key not in doubtful]
    return keys


def _hits(connection: Connection, query: str, condition: str, limit: int) -> dict[int, str]:
    rows = (
        with_sqlite_utils(connection)
        .table("sentences_fts")
        .rows_where(
            f"sentences_fts MATCH ? AND {condition}",
            [query],
            select="rowid, text",
            order_by="rowid",
            limit=limit,
        )
    )
    return {int(row["rowid"]): row["text"] for row in rows}


def _folded(text: str) -> str:
    """Without case and accents, as the index has it."""
    return "".join(
        one for one in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(one)
    )


def _is_by(person_id: int | None) -> ColumnElement[bool]:
    if person_id is None:
        return true()
    return exists().where(
        annotations.c.sentence_id == sentences.c.id, annotations.c.person_id == person_id
    )


def _filter(search: Search) -> ColumnElement[bool]:
    conditions: list[ColumnElement[bool]] = []
    if search.keys is not None:
        conditions.append(among(sentences.c.id, search.keys))
    if search.rows is not None:
        conditions.append(among(sentences.c.row_id + 0, search.rows))
    if search.split:
        conditions.append(sentences.c.split.concat("") == search.split)
    if search.state == "disputed":
        conditions.append(sentences.c.disputed == literal_column("1"))
    elif search.state == "flagged":
        conditions.append(exists().where(flags.c.sentence_id == sentences.c.id, ~flags.c.resolved))
    elif search.state:
        conditions.append((sentences.c.covers + 0).in_(_CODES[search.state]))
    return and_(True, *conditions)
