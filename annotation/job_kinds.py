"""Every kind of background job, and the lane that it runs in."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class JobKind:
    """`handler` names a `(workspace, job, progress) -> JSON` function; only the worker loads it."""

    title: str
    lane: Literal["live", "long"]
    handler: str


JOB_KINDS = {
    "try": JobKind("Tagging", "live", "annotation.learning.predicting:run_try"),
    "retrain": JobKind("Retraining", "live", "annotation.learning.training:run_training"),
    "rank": JobKind("Ranking", "live", "annotation.learning.ranking:run_ranking"),
    "mistakes": JobKind("Finding its mistakes", "live", "annotation.learning.mistakes:run_search"),
    "train": JobKind("Training", "long", "annotation.learning.training:run_training"),
    "compare": JobKind("Comparing", "long", "annotation.learning.comparing:run_comparison"),
    "import": JobKind("Importing", "long", "annotation.importing.uploads:run_import"),
    "start": JobKind("Setting up", "long", "annotation.importing.ready_made:run_start"),
    "parse": JobKind("Parsing", "long", "annotation.importing.parsing:run_parse"),
    "export": JobKind("Exporting", "long", "annotation.exporting.dataset:run_export"),
    "release": JobKind("Releasing", "long", "annotation.exporting.releasing:run_release"),
    "simulate": JobKind("Simulating", "long", "annotation.learning.simulations:run_simulation"),
    "review": JobKind("Looking for wrong labels", "long", "annotation.quality.suspects:run_review"),
    "embed": JobKind("Training embeddings", "long", "annotation.embeddings:run_embedding"),
    "remove": JobKind("Removing the file", "long", "annotation.importing.removal:run_removal"),
    "return": JobKind("Bringing the file back", "long", "annotation.importing.removal:run_return"),
    "erase": JobKind("Erasing the file", "long", "annotation.importing.erasing:run_erasure"),
    "backup": JobKind("Backing up", "long", "annotation.projects.backups:run_backup"),
    "restore": JobKind("Restoring", "long", "annotation.projects.restoring:run_restore"),
    "upload": JobKind("Restoring", "long", "annotation.importing.uploads:run_restore"),
    "audit": JobKind("Drawing the audit", "long", "annotation.auditing.drawing:run_draw"),
    "summary": JobKind("Summarising", "long", "annotation.summary.predicting:run_summary"),
    "predictions": JobKind(
        "Reading predictions", "long", "annotation.suggestions.files:run_taking"
    ),
    "llm": JobKind(
        "Asking the language model", "long", "annotation.suggestions.llm.asking:run_asking"
    ),
}
