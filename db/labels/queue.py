"""Which sentences are free for a person, and who holds which."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Select, and_, bindparam, delete, exists, func, literal_column, select, update
from sqlalchemy.dialects.sqlite import insert

from db.engine.bulk import among_keys, json_list
from db.engine.database import Connection
from db.packing import HASH_RANGE
from db.records import Project, Split
from db.schema.labels import annotations, leases, skips
from db.schema.learning import ranked
from db.schema.sentences import sentences
from db.texts.imports import OVERLAP_LOTS
from db.texts.sentences import gives_away_test, parsed

_PROJECT = bindparam("project", type_=sentences.c.project_id.type)
_PERSON = bindparam("person", type_=leases.c.person_id.type)

# Literals, as SQLite uses a partial index only where the query repeats its condition.
_IS_OPEN = sentences.c.covers != literal_column("3")
_SEEN_BY_SOMEONE = sentences.c.annotators > literal_column("0")

_OTHER_HOLDERS = (
    select(func.count())
    .where(leases.c.sentence_id == sentences.c.id)
    .where(leases.c.person_id != _PERSON, leases.c.expires_at > bindparam("now"))
    .scalar_subquery()
)
_SKIPPED = exists().where(skips.c.sentence_id == sentences.c.id, skips.c.person_id == _PERSON)
# Labelling finishes a sentence for the person. A file or a fix may cover only one label.
_IN_PASSING = annotations.c.import_id.is_not(None) | (
    func.coalesce(annotations.c.reason, "").in_(("edit", "review"))
)
_FINISHED = exists().where(
    annotations.c.project_id == _PROJECT,
    annotations.c.person_id == _PERSON,
    annotations.c.sentence_id == sentences.c.id,
    ~_IN_PASSING | ~_IS_OPEN,
)
_FRESH = and_(sentences.c.id + 0 <= bindparam("last_parsed"), ~_SKIPPED, ~_FINISHED)
_UNLABELLED = and_(_IS_OPEN, _FRESH, _OTHER_HOLDERS == 0)
_SHORT_OF_PEOPLE = and_(
    _SEEN_BY_SOMEONE,
    sentences.c.annotators.in_(bindparam("too_few", expanding=True)),
    sentences.c.overlap_lot < bindparam("overlap_limit"),
    _FRESH,
    sentences.c.annotators + _OTHER_HOLDERS < bindparam("enough"),
)

_KEYS = select(sentences.c.id)
_RANKED = (
    select(ranked.c.sentence_id)
    .join(sentences, sentences.c.id == ranked.c.sentence_id)
    # A ranking may still hold the sentences of a file that was removed.
    .where(ranked.c.ranking_id == bindparam("ranking"), sentences.c.project_id + 0 == _PROJECT)
    .order_by(ranked.c.position)
    .limit(bindparam("limit"))
)
_BY_LOT = _KEYS.where(sentences.c.split == bindparam("split")).order_by(sentences.c.lot)
_IN_PROJECT = sentences.c.project_id == _PROJECT
# `+ 0` keeps SQLite from reading the whole project by its index, instead of these few keys.
_STILL_FREE = _KEYS.where(
    among_keys(sentences.c.id),
    sentences.c.project_id + 0 == _PROJECT,
    _UNLABELLED | _SHORT_OF_PEOPLE,
)
_FREE_TO_SHARE = _KEYS.where(_IN_PROJECT, _SHORT_OF_PEOPLE).limit(bindparam("limit"))
_FREE_IN_RANKING = _RANKED.where(_UNLABELLED)
_FREE_BY_LOT = _BY_LOT.where(_IN_PROJECT, _UNLABELLED).limit(bindparam("limit"))

_begun = sentences.alias("begun")
_FREE_IN_REVIEW = (
    _KEYS.join(
        _begun,
        and_(
            _begun.c.import_id == sentences.c.import_id, _begun.c.review_id == sentences.c.review_id
        ),
    )
    .where(_begun.c.id == bindparam("key"), sentences.c.project_id + 0 == _PROJECT, _UNLABELLED)
    .order_by(sentences.c.position)
    .limit(bindparam("limit"))
)
# No index has a person's saves in order, so only the workspace's latest are searched.
_LAST_SAVED = (
    select(annotations.c.sentence_id)
    .where(annotations.c.id > select(func.max(annotations.c.id) - 1000).scalar_subquery())
    .where(annotations.c.project_id + 0 == _PROJECT, annotations.c.person_id + 0 == _PERSON)
    .where(~_IN_PASSING)
    .order_by(annotations.c.id.desc())
    .limit(1)
)

_CUT_SHORT = (
    update(leases)
    .where(leases.c.person_id == _PERSON, leases.c.project_id == _PROJECT)
    .where(leases.c.expires_at > bindparam("until"))
    .values(expires_at=bindparam("until"))
)
_LEASE = insert(leases).prefix_with("OR REPLACE")
_RELEASE = delete(leases).where(
    leases.c.person_id == _PERSON, leases.c.sentence_id == bindparam("key")
)
_THEIR_SKIPS = and_(skips.c.person_id == _PERSON, skips.c.project_id == _PROJECT)
_UNSKIP_ALL = delete(skips).where(_THEIR_SKIPS)
_UNSKIP = _UNSKIP_ALL.where(skips.c.sentence_id == bindparam("key"))
_COUNT_SKIPS = select(func.count()).where(_THEIR_SKIPS)


def overlap_limit(project: Project) -> int:
    """Sentences whose `overlap_lot` is below this get several annotators."""
    return round(project.settings.overlap_share * OVERLAP_LOTS)


class FreeSentences:
    """The queries that find a person's next sentences. Each returns keys, best first."""

    def __init__(self, connection: Connection, project: Project, person_id: int, now: float):
        self._connection = connection
        self._values = {
            "project": project.id,
            "person": person_id,
            "now": now,
            "last_parsed": project.last_parsed,
            "ranking": project.ranking_id,
            "overlap_limit": overlap_limit(project),
            "too_few": list(range(1, project.settings.overlap_annotators)),
            "enough": project.settings.overlap_annotators,
        }

    def still_free(self, keys: Sequence[int]) -> list[int]:
        found = set(self._keys(_STILL_FREE, keys=json_list(keys)))
        return [key for key in keys if key in found]

    def awaiting_another_annotator(self, limit: int) -> list[int]:
        return self._keys(_FREE_TO_SHARE, limit=limit) if self._values["overlap_limit"] else []

    def in_ranking(self, limit: int) -> list[int]:
        return self._keys(_FREE_IN_RANKING, limit=limit)

    def at_random(self, split: Split, limit: int) -> list[int]:
        return self._keys(_FREE_BY_LOT, split=split, limit=limit)

    def last_saved(self) -> list[int]:
        return self._keys(_LAST_SAVED)

    def by_review(self, keys: Iterable[int], limit: int) -> list[int]:
        """Return the free sentences of each one's review, in reading order."""
        found: dict[int, None] = {}
        for key in keys:
            if len(found) < limit:
                in_review = self._keys(_FREE_IN_REVIEW, key=key, limit=limit)
                found |= dict.fromkeys(in_review or self.still_free([key]))
        return list(found)

    def _keys(self, query: Select[Any], **values: object) -> list[int]:
        return list(self._connection.scalars(query, self._values | values).all())


def ranked_head(connection: Connection, project: Project, limit: int) -> list[int]:
    """Return the best training sentences that are still open, whoever holds them."""
    query = _RANKED.where(_IS_OPEN, sentences.c.split.concat("") == "train")
    values = {"project": project.id, "ranking": project.ranking_id, "limit": limit}
    return list(connection.scalars(query, values))


def open_at_random(
    connection: Connection, project: Project, split: Split, limit: int, start: float = 0.0
) -> list[int]:
    """Return open sentences in the random order, going round from a share of the way in.

    Training copies of test sentences are left out: a model could not learn from them.
    """
    from_lot = int(start * HASH_RANGE)
    query = _BY_LOT.params(split=split).where(_IS_OPEN, parsed(project))
    if split == "train":
        query = query.where(~gives_away_test(project))
    keys = list(connection.scalars(query.where(sentences.c.lot >= from_lot).limit(limit)))
    keys += connection.scalars(query.where(sentences.c.lot < from_lot).limit(limit - len(keys)))
    return keys


def hold(
    connection: Connection,
    project: Project,
    person_id: int,
    keys: Iterable[int],
    until: float,
    others_until: float,
) -> None:
    """Lease the sentences, and cut the person's other leases short."""
    connection.execute(
        _CUT_SHORT, {"person": person_id, "project": project.id, "until": others_until}
    )
    lease = {"person_id": person_id, "project_id": project.id, "expires_at": until}
    if rows := [{**lease, "sentence_id": key} for key in keys]:
        connection.execute(_LEASE, rows)


def release(connection: Connection, person_id: int, key: int) -> None:
    connection.execute(_RELEASE, {"person": person_id, "key": key})


def forget_lapsed(connection: Connection, now: float) -> None:
    connection.execute(delete(leases).where(leases.c.expires_at <= now))


def skip(connection: Connection, project: Project, person_id: int, key: int) -> None:
    new = insert(skips).values(sentence_id=key, person_id=person_id, project_id=project.id)
    connection.execute(new.on_conflict_do_nothing())


def unskip(
    connection: Connection, project: Project, person_id: int, key: int | None = None
) -> None:
    """Forget one skip, or all of the person's."""
    values = {"person": person_id, "project": project.id, "key": key}
    connection.execute(_UNSKIP_ALL if key is None else _UNSKIP, values)


def count_skipped(connection: Connection, project: Project, person_id: int) -> int:
    values = {"person": person_id, "project": project.id}
    return int(connection.execute(_COUNT_SKIPS, values).scalar_one())
