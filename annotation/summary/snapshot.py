"""Every mention in a project as of one moment, packed so that it loads at once."""

from __future__ import annotations

import io
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import orjson
import pandas as pd

from db.engine.database import Connection
from db.predictions import summaries
from rncrf.metrics.scoring import Score

_KEPT_IN_MEMORY = 4
_in_memory: dict[str, Tables] = {}


@dataclass(frozen=True, slots=True)
class Facts:
    """What a snapshot was made from."""

    tagger: str
    """Changes whenever the predictions would."""
    name: str
    """The model, as it stands in a sentence."""
    model_id: int | None
    source_id: int | None
    scores: Mapping[str, Mapping[str, int]]
    """The counts of each `Score` on the project's labelled test sentences."""
    tainted: int
    """How many of those the model has learnt from."""
    can_be_audited: bool
    """An audit measures the project's own model, so the polarities must be that one's."""
    by_meaning: bool = False
    """Whether the sentence encoder was there."""
    sample: str | None = None
    """The identity of the sample that `Tables.checks` is of."""
    label_revision: int = 0
    uid: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def tested(self) -> dict[str, Score]:
        return {measure: Score(**counts) for measure, counts in self.scores.items()}


class Tables(NamedTuple):
    """The data frames are shared, so never change them."""

    sentences: Any
    """From `mentions.tables_of`, with `review`, and `is_frozen` for what an audit speaks for."""
    mentions: Any
    clauses: Any
    """From `themes.finding`."""
    checks: Any
    """From `checking`."""
    leaders: Mapping[str, str]
    titles: Mapping[str, str]


def pack(tables: Tables) -> list[bytes]:
    frames = (tables.sentences, tables.mentions, tables.clauses, tables.checks)
    names = orjson.dumps([tables.leaders, tables.titles])
    return [*(frame.to_parquet(index=False) for frame in frames), names]


def store(connection: Connection, project_id: int, facts: Facts, packed: list[bytes]) -> None:
    summaries.store_snapshot(connection, project_id, asdict(facts), packed)


def load(connection: Connection, project_id: int) -> tuple[Facts, Tables] | None:
    stored = summaries.snapshot_facts(connection, project_id)
    if stored is None:
        return None
    facts = Facts(**stored)
    if (tables := _in_memory.pop(facts.uid, None)) is None:
        *frames, names = summaries.snapshot_tables(connection, project_id)
        read = [pd.read_parquet(io.BytesIO(frame)) for frame in frames]
        tables = Tables(*read, *orjson.loads(names))
    _in_memory[facts.uid] = tables
    for old in list(_in_memory)[:-_KEPT_IN_MEMORY]:
        _in_memory.pop(old, None)
    return facts, tables
