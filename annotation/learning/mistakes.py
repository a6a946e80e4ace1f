"""The test sentences that a project's model gets wrong."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Final

from annotation import jobs
from annotation.accounts.roles import require_researcher
from annotation.job_arguments import arguments_of
from annotation.learning import model_versions
from annotation.learning.predicting import with_its_trees
from annotation.projects.catalogue import Status
from annotation.workspace import Workspace
from db import projects
from db.packing import covers_code, pack_labels, unpack_labels
from db.records import Job, Person
from db.texts import sentences
from rncrf.metrics.scoring import tuple_kind
from rncrf.system.progress import Progress
from rncrf.text.labels import BOTH, Label, Labels, Quad, Span, with_only_parts
from rncrf.text.sentences import Sentence

JOB_KIND: Final = "mistakes"
TESTED: Final = 2000
"""More test sentences than this would hold up a retrain, and show nothing new."""


@dataclass(frozen=True, slots=True)
class Differences:
    """Quads are compared only where the spans are right, as wrong spans explain the rest."""

    missed: tuple[Span, ...] = ()
    added: tuple[Span, ...] = ()
    moved: tuple[tuple[Span, Span], ...] = ()
    """A labelled span, and the model's over some of the same words."""
    missed_quads: tuple[Quad, ...] = ()
    added_quads: tuple[Quad, ...] = ()

    def __bool__(self) -> bool:
        return self != Differences()


@dataclass(frozen=True, slots=True)
class Mistake:
    key: int
    sentence: Sentence
    differences: Differences


def differences(gold: Labels, predicted: Labels, ready: Iterable[Label] = BOTH) -> Differences:
    """Judge as F1 does: by exact offsets, and not a label that is unknown or in dispute."""
    judged = gold.covers.intersection(ready) - {span.label for span in gold.disputed}
    wanted, found = (
        [Span(*span.identity) for span in labels.spans if span.label in judged]
        for labels in (gold, predicted)
    )
    missed = [span for span in wanted if span not in found]
    added = [span for span in found if span not in wanted]
    moved = [(one, other) for one in missed for other in added if one.overlaps(other)]
    if missed or added:
        paired = {span for pair in moved for span in pair}
        return Differences(
            tuple(span for span in missed if span not in paired),
            tuple(span for span in added if span not in paired),
            tuple(moved),
        )
    parts = gold.parts & predicted.parts
    if not tuple_kind(parts) or judged != BOTH or gold.in_dispute:
        return Differences()
    right, said = (
        dict.fromkeys(with_only_parts(quad, parts) for quad in labels.quads)
        for labels in (gold, predicted)
    )
    return Differences(
        missed_quads=tuple(quad for quad in right if quad not in said),
        added_quads=tuple(quad for quad in said if quad not in right),
    )


@dataclass(frozen=True, slots=True)
class SearchRequest:
    """It only tells one search from the next."""

    version: int
    tested: int


def search_for(workspace: Workspace, actor: Person | None, state: Status) -> Job | None:
    """Return the search for the model and test sentences as they are, asking for it if need be."""
    if state.model is None or not (tested := sum(state.test.labelled.values())):
        return None
    wanted = SearchRequest(state.model.version, tested)
    for job in jobs.recent(workspace, state.project.id, JOB_KIND, limit=1):
        if arguments_of(job, SearchRequest) == wanted:
            return job
    return jobs.request(workspace, state.project.id, actor, JOB_KIND, wanted)


def run_search(workspace: Workspace, job: Job, progress: Progress) -> dict[str, Any]:
    """The model may have been replaced while the job waited, so the result names it."""
    version = model_versions.active_version(workspace, job.project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, job.project_id)
        test = list(sentences.labelled(connection, project, "test"))[:TESTED]
    model = model_versions.load(workspace, version)
    parsed = with_its_trees(model, version, project, [one.sentence for one in test])
    wrong = [
        (one.key, (pack_labels(said) or b"").decode())
        for one, said in zip(test, model.label(parsed, progress), strict=True)
        if differences(one.sentence.labels, said, version.ready)
    ]
    ready = sorted(version.ready)
    return {"version": version.version, "ready": ready, "tested": len(test), "wrong": wrong}


def found_by(workspace: Workspace, actor: Person | None, job: Job) -> list[Mistake]:
    """Compare a finished search with today's labels, as some may have been corrected since."""
    require_researcher(workspace, actor)
    said = {
        key: unpack_labels(packed.encode() or None, covers_code(BOTH))
        for key, packed in job.result["wrong"]
    }
    with workspace.database.read() as connection:
        stored = sentences.by_keys(connection, projects.get(connection, job.project_id), said)
    return [
        Mistake(key, one.sentence, found)
        for key, one in stored.items()
        if (found := differences(one.sentence.labels, said[key], job.result["ready"]))
    ]
