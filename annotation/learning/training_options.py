"""What a training run is asked to do."""

import re
from dataclasses import dataclass
from pathlib import Path

from annotation import jobs
from annotation.project_state import LIVE_PRESETS, preset_for
from annotation.workspace import Workspace
from db.records import Job, Person, Project
from rncrf.errors import RncrfError
from rncrf.model.settings import MINILM, ROBERTA, Settings

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


@dataclass(frozen=True, slots=True)
class TrainOptions:
    """What was asked for. Whatever is `None` comes from the project's settings."""

    preset: str | None = None
    encoder: str | None = None
    vectors: str | None = None
    lexicon: str | None = None
    seed: int = 0
    warm: bool = False
    """Carry on from the active model, if it can serve."""
    automatic: bool = False
    start_from: str | None = None
    """A base for this run alone, as `annotation.learning.bases.find_base` takes it."""
    adopt: bool = False
    """Make `preset` the project's, once its model is active."""
    final: bool = False
    """Make it the final model, and leave any active one to rank the queue."""

    @property
    def is_quick(self) -> bool:
        """Whether the model is of the kind that automatic retrains make."""
        return self.preset in (None, *LIVE_PRESETS) and self.encoder in (None, ROBERTA, MINILM)


def request_training(
    workspace: Workspace, project_id: int, actor: Person | None, options: TrainOptions
) -> Job:
    """Queue a run: in the live lane, or for a slow preset in the long one."""
    check_hub_name(options.encoder, f"rncrf train --preset {options.preset or LIVE_PRESETS[0]}")
    kind = "retrain" if options.preset in (None, *LIVE_PRESETS) else "train"
    return jobs.request(workspace, project_id, actor, kind, options)


def check_hub_name(encoder: str | None, command: str) -> None:
    """A browser may name a Hugging Face model, but no folder on the server."""
    if encoder and (not _HUB_NAME.fullmatch(encoder) or Path(encoder).exists()):
        raise RncrfError(
            f'"{encoder}" is not the name of a Hugging Face model. To use a folder, run '
            f"`{command} --encoder FOLDER` on the server."
        )


def settings_for(
    workspace: Workspace, project: Project, preset: str, options: TrainOptions
) -> Settings:
    chosen = {
        "encoder": options.encoder,
        "vectors": options.vectors or _located(workspace, project.settings.vectors),
        "lexicon": options.lexicon or _located(workspace, project.settings.lexicon),
    }
    return preset_for(project, preset, **{name: value for name, value in chosen.items() if value})


def _located(workspace: Workspace, source: str | None) -> str | None:
    """A file inside the workspace is stored by its relative path, so that the folder can move."""
    inside = source and (workspace.folder / source).exists()
    return str(workspace.folder / source) if source and inside else source
