"""Encoding a pool ahead of need. It is slow, so it gives way to whatever a person waits for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from annotation.job_kinds import JOB_KINDS
from annotation.learning.outlook import read_learning
from annotation.project_state import base_should_rank_first
from annotation.workspace import Workspace
from db import jobs, projects
from rncrf.system.progress import Progress
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

ENCODED_AT_ONCE: Final = 32


def unencoded(model: Model, sentences: Sequence[Sentence]) -> list[int]:
    """Return the indices of those that would have to be encoded, and would then stay so."""
    from rncrf.model.encoders.frozen import FrozenEncoder

    if sentences and isinstance(model.encoder, FrozenEncoder):
        return model.encoder.unencoded(sentences, model.cache)
    return []


def is_at_hand(model: Model, sentences: Sequence[Sentence]) -> bool:
    return len(unencoded(model, sentences)) <= ENCODED_AT_ONCE


def encode_ahead(
    workspace: Workspace, model: Model, sentences: Sequence[Sentence], progress: Progress
) -> bool:
    """Return whether it finished. What it encoded is kept in any case."""
    from rncrf.model.features.tokens import pack_tokens

    waiting = [sentences[index] for index in unencoded(model, sentences)]
    for first in range(0, len(waiting), ENCODED_AT_ONCE):
        if _somebody_waits(workspace):
            return False
        progress("Reading sentences", first / len(waiting))
        chunk = waiting[first : first + ENCODED_AT_ONCE]
        model.states(chunk, pack_tokens(chunk))
    return True


def _somebody_waits(workspace: Workspace) -> bool:
    """For a tried sentence, a retrain, or the first suggestions of another project."""
    with workspace.database.read() as connection:
        return any(
            job.kind != "rank"
            or base_should_rank_first(
                read_learning(connection, projects.get(connection, job.project_id))
            )
            for job in jobs.in_state(connection, "queued")
            if JOB_KINDS[job.kind].lane == "live"
        )
