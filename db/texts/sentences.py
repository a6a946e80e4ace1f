"""Reading sentences, with their trees and current labels."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, get_args

import orjson
from sqlalchemy import ColumnElement, and_, bindparam, exists, literal_column, or_, select

from db.engine.bulk import among, among_keys, json_list
from db.engine.database import Connection
from db.packing import COVERS, codes_covering, unpack_labels, unpack_tokens
from db.records import Counts, Project, Split, StoredSentence
from db.schema.sentences import imports, parses, sentences, source_rows, tallies
from rncrf.text.labels import BOTH, LABELS, Label
from rncrf.text.sentences import Sentence

_STORED = select(
    sentences.c.id,
    sentences.c.text,
    sentences.c.source_id,
    parses.c.tokens,
    sentences.c.labels,
    sentences.c.covers,
    sentences.c.review_id,
    sentences.c.position,
    sentences.c.row_id,
    sentences.c.split,
    sentences.c.annotators,
    sentences.c.overlap_lot,
    sentences.c.revision,
).outerjoin(
    parses,
    and_(parses.c.sentence_id == sentences.c.id, parses.c.revision == bindparam("parse_revision")),
)
_BY_KEYS = _STORED.where(
    among_keys(sentences.c.id),
    sentences.c.project_id + 0 == bindparam("project"),
    sentences.c.id + 0 <= bindparam("last_sentence"),
).order_by(sentences.c.id)
_ROW_ID = _STORED.selected_columns.keys().index("row_id")
_CELLS = select(source_rows.c.id, source_rows.c.cells).where(among_keys(source_rows.c.id))
_other = sentences.alias("other")
_distance = _other.c.position - sentences.c.position
_NEIGHBOURS = (
    select(sentences.c.id, _distance, _other.c.text)
    .join(
        _other,
        and_(
            _other.c.import_id == sentences.c.import_id,
            _other.c.review_id == sentences.c.review_id,
            _other.c.position >= sentences.c.position - bindparam("reach"),
            _other.c.position <= sentences.c.position + bindparam("reach"),
        ),
    )
    .where(among_keys(sentences.c.id), _distance != 0)
)
_ours, _theirs = sentences.alias("ours"), sentences.alias("theirs")
_NAMESAKES = (
    exists()
    .where(
        _ours.c.import_id == sentences.c.import_id,
        _ours.c.review_id == sentences.c.review_id,
        _theirs.c.import_id == _other.c.import_id,
        _theirs.c.import_id != _ours.c.import_id,
        _theirs.c.review_id == _other.c.review_id,
        _theirs.c.position == _ours.c.position,
        _theirs.c.text_hash != _ours.c.text_hash,
        or_(
            _theirs.c.source_id.is_not_distinct_from(_ours.c.source_id),
            ~_ours.c.review_id.bool_op("GLOB")("*[^0-9]*"),
        ),
    )
    .correlate(sentences, _other)
)
"""Two files may both number their reviews from 1. Different texts in one place show it."""
_TALLIES = (
    select(tallies.c.split, tallies.c.covers, tallies.c.disputed, tallies.c.sentences)
    .join(imports)
    .where(imports.c.project_id == bindparam("project"), imports.c.id <= bindparam("last_import"))
)


def visible(project: Project) -> ColumnElement[bool]:
    # `+ 0` keeps SQLite from choosing an index for its range of ids over a selective one.
    return and_(sentences.c.project_id == project.id, sentences.c.id + 0 <= project.last_sentence)


def parsed(project: Project) -> ColumnElement[bool]:
    return and_(sentences.c.project_id == project.id, sentences.c.id + 0 <= project.last_parsed)


def gives_away_test(project: Project, import_id: int | None = None) -> ColumnElement[bool]:
    """Whether the sentence has the text of a test sentence, or is in the review of one.

    No model learns from such a training sentence, and no export holds it. `import_id` narrows
    the test sentences to one file's, which may still be out of sight.
    """
    tested = [
        _other.c.project_id == project.id,
        _other.c.split == literal_column("'test'"),  # A partial index needs a literal.
        _other.c.id + 0 <= project.last_sentence
        if import_id is None
        else _other.c.import_id + 0 == import_id,
    ]
    return or_(
        exists().where(*tested, _other.c.text_hash == sentences.c.text_hash),
        and_(
            sentences.c.review_id.is_not(None),
            exists().where(*tested, _other.c.review_id == sentences.c.review_id, ~_NAMESAKES),
        ),
    )


def withheld(connection: Connection, project: Project) -> list[int]:
    """Return the keys of the training sentences that would give the test split away."""
    if not counts(connection, project, "test").sentences:
        return []
    training = select(sentences.c.id).where(visible(project), sentences.c.split == "train")
    return list(connection.scalars(training.where(gives_away_test(project))))


def where(
    connection: Connection, project: Project, *conditions: ColumnElement[bool]
) -> Iterator[StoredSentence]:
    """Stream the sentences in import order. Those not parsed yet have no tokens."""
    query = _STORED.where(*conditions).order_by(sentences.c.id)
    result = connection.execute(query, {"parse_revision": project.parse_revision})
    for rows in result.partitions(500):
        yield from _with_columns(connection, rows)


def by_keys(
    connection: Connection, project: Project, keys: Iterable[int]
) -> dict[int, StoredSentence]:
    values = {
        "keys": json_list(keys),
        "project": project.id,
        "last_sentence": project.last_sentence,
        "parse_revision": project.parse_revision,
    }
    found = _with_columns(connection, connection.execute(_BY_KEYS, values).all())
    return {stored.key: stored for stored in found}


def covering(
    connection: Connection, project: Project, split: Split, labels: Iterable[Label]
) -> Iterator[StoredSentence]:
    """Stream the sentences that are labelled for all of `labels`, in import order."""
    return _in_states(connection, project, split, codes_covering(labels), visible(project))


def latest_covering(
    connection: Connection, project: Project, labels: Iterable[Label], limit: int
) -> Iterator[StoredSentence]:
    """Stream the last imported of what `covering` gives for either split, in import order."""
    newest = select(sentences.c.id).where(visible(project)).order_by(sentences.c.id.desc())
    keys = [
        key
        for split in get_args(Split)
        for code in codes_covering(labels)
        for key in connection.scalars(
            newest.where(sentences.c.split == split, sentences.c.covers == code).limit(limit)
        )
    ]
    return where(connection, project, among(sentences.c.id, heapq.nlargest(limit, keys)))


def lacking(
    connection: Connection, project: Project, split: Split, labels: Iterable[Label]
) -> Iterator[StoredSentence]:
    """Stream the sentences that `covering` leaves out."""
    codes = set(range(len(COVERS))).difference(codes_covering(labels))
    return _in_states(connection, project, split, codes, visible(project))


def labelled(connection: Connection, project: Project, split: Split) -> Iterator[StoredSentence]:
    """Stream the parsed sentences that are labelled for anything, in import order."""
    return _in_states(connection, project, split, (1, 2, 3), parsed(project))


def trainable(connection: Connection, project: Project) -> Iterator[StoredSentence]:
    """Stream what a model may learn from: nothing that gives the test split away."""
    fair = and_(parsed(project), ~gives_away_test(project))
    return _in_states(connection, project, "train", (1, 2, 3), fair)


def neighbours(
    connection: Connection, keys: Iterable[int], reach: int
) -> dict[int, list[tuple[int, str]]]:
    """Return the texts around each sentence in its review, each with its signed distance."""
    rows = connection.execute(_NEIGHBOURS, {"keys": json_list(keys), "reach": reach})
    around = defaultdict(list)
    for key, offset, text in sorted(map(tuple, rows)):
        around[key].append((offset, text))
    return around


def counts(connection: Connection, project: Project, split: Split | None = None) -> Counts:
    found = connection.execute(
        _TALLIES, {"project": project.id, "last_import": project.last_import}
    )
    rows = [
        (COVERS[code], disputed, n) for part, code, disputed, n in found if split in (None, part)
    ]
    return Counts(
        sentences=sum(n for _, _, n in rows),
        labelled={label: sum(n for covers, _, n in rows if label in covers) for label in LABELS},
        complete=sum(n for covers, _, n in rows if covers == BOTH),
        disputed=sum(n for _, disputed, n in rows if disputed),
    )


def _in_states(
    connection: Connection,
    project: Project,
    split: Split,
    codes: Iterable[int],
    condition: ColumnElement[bool],
) -> Iterator[StoredSentence]:
    # Each state's rows come off the index in order; asked for together, SQLite would sort them.
    streams = [
        where(
            connection, project, condition, sentences.c.split == split, sentences.c.covers == code
        )
        for code in codes
    ]
    return heapq.merge(*streams, key=attrgetter("key"))


def _with_columns(connection: Connection, rows: Sequence[Sequence[Any]]) -> list[StoredSentence]:
    """Read a review's other columns once, and let its sentences share them."""
    row_ids = {row[_ROW_ID] for row in rows} - {None}
    found = connection.execute(_CELLS, {"keys": json_list(row_ids)}).all() if row_ids else ()
    columns = {row_id: orjson.loads(cells) for row_id, cells in found}
    return [_stored(row, columns) for row in rows]


def _stored(row: Sequence[Any], columns: Mapping[int, Mapping[str, str]]) -> StoredSentence:
    key, text, source_id, tokens, labels, covers, review_id, position, row_id, *rest = row
    sentence = Sentence(
        text,
        source_id,
        unpack_tokens(tokens),
        unpack_labels(labels, covers),
        review_id,
        position,
        columns[row_id] if row_id else {},
    )
    return StoredSentence(key, sentence, *rest)
