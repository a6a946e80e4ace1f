"""Where a project's cold fits begin: the starter, a copy of another model, or nothing."""

from __future__ import annotations

import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Final

from annotation.accounts.roles import require_researcher
from annotation.learning import model_versions
from annotation.learning.training_options import TrainOptions, settings_for
from annotation.project_state import LIVE_PRESETS, NOTHING, first_base, has_base, starter_is_off
from annotation.projects.catalogue import get_project, list_projects
from annotation.workspace import Workspace
from db import projects
from db.learning import models
from db.records import ModelVersion, Person, Project
from rncrf.errors import RncrfError, UnavailableError
from rncrf.model.bases import UnfitBaseError, settings_on
from rncrf.model.encoders.source import cached_folder
from rncrf.model.record import RECORD_FILE, WEIGHTS_FILE, read_manifest, verified_manifest
from rncrf.model.settings import ROBERTA, Settings
from rncrf.parsers.plain import PlainParser
from rncrf.starter.models import STARTER, starter_folder, starter_serves
from rncrf.system.atomic import written_whole
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import ENGLISH, LANGUAGES
from rncrf.text.sentences import Sentence

if TYPE_CHECKING:
    from rncrf.model.tagger import Model

LARGEST_FILE: Final = 2**29
_FILES: Final = (RECORD_FILE, WEIGHTS_FILE)
_NAME_FILE: Final = "name.txt"


@dataclass(frozen=True, slots=True)
class Base:
    name: str
    """As it stands in a sentence."""
    folder: Path | None = None
    """`None` for the starter, which has one for each preset."""

    @property
    def preset(self) -> str | None:
        """The one preset that it serves, if it is bound to one."""
        with self.blamed():
            return read_manifest(self.folder)[0].settings.preset if self.folder else None

    def suits(self, settings: Settings) -> bool:
        """The starter is left off where it does not help. Any other base must serve, or fail."""
        return self.folder is not None or starter_serves(settings)

    def check(self, settings: Settings, parser: str | None) -> Path:
        """Return the folder of a model that serves these settings, or raise."""
        folder = self.folder or starter_folder(settings.preset, settings.encoder)
        with self.blamed():
            settings_on(read_manifest(folder)[0], settings, parser)
        return folder

    def load(
        self,
        workspace: Workspace,
        settings: Settings,
        parser: str | None,
        progress: Progress = silent,
    ) -> Model:
        """Imports torch, so it is not for the web process."""
        folder = self.check(settings, parser)
        with self.blamed():
            return model_versions.load_folder(workspace, folder, progress)

    def load_live(
        self,
        workspace: Workspace,
        project: Project,
        active: ModelVersion | None,
        progress: Progress,
    ) -> Model:
        """Load it for the project's preset. Without the encoder, the starter serves offline."""

        def load(preset: str) -> Model:
            settings = settings_for(workspace, project, preset, TrainOptions())
            return self.load(workspace, settings, project.parser, progress)

        try:
            return load(live_preset(project, active, self))
        except UnavailableError:
            if self.folder or project.settings.preset or project.settings.language != ENGLISH:
                raise
            return load("offline")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except UnavailableError:
            raise
        except RncrfError as error:
            raise UnfitBaseError(
                f"Cannot start from {self.name}. {error} Choose another base, or none."
            ) from error


THE_STARTER: Final = Base("the starter")


def base_of(workspace: Workspace, project: Project) -> Base | None:
    stored = project.settings.start_from
    if stored is None or not has_base(project):
        return None
    if stored == STARTER:
        return THE_STARTER
    folder = workspace.folder / stored
    named = folder / _NAME_FILE
    return Base(named.read_text(encoding="utf-8") if named.exists() else "a lost model", folder)


def starter_notice(project: Project) -> str | None:
    if not starter_is_off(project):
        return None
    settings = project.settings
    language = LANGUAGES[settings.language]
    if settings.preset == "offline":
        cause = f"with the offline preset, it cannot read {language.name}"
    elif settings.encoder:
        cause = f"it cannot read {language.name} through the encoder {settings.encoder}"
    else:
        cause = f"it cannot read {language.name}"
    return f"The starter is off: {cause}. Suggestions begin after about 20 labelled sentences."


def find_base(workspace: Workspace, choice: str) -> Base | None:
    """Understand "starter", "none", a project's name or a model folder, in that order."""
    if choice in (STARTER, NOTHING):
        return THE_STARTER if choice == STARTER else None
    if project := next((one for one in list_projects(workspace) if one.name == choice), None):
        return base_in_project(workspace, project.id)
    folder = Path(choice).expanduser()
    if not folder.exists():
        raise RncrfError(
            f'"{choice}" is not a project or a model folder, nor "{STARTER}" or "{NOTHING}".'
        )
    return Base(f"the model in {folder.resolve().name}", folder.resolve())


def base_in_project(workspace: Workspace, project_id: int) -> Base:
    version = model_versions.active_version(workspace, project_id)
    return _as_base(workspace, get_project(workspace, project_id), version)


def kept_in_projects(workspace: Workspace, but_for: int | None = None) -> list[Base]:
    """Return every kept version that can be a base, each project's newest first."""
    with workspace.database.read() as connection:
        return [
            _as_base(workspace, project, version)
            for project in projects.listed(connection)
            if project.id != but_for
            for version in reversed(models.listed(connection, project, kept=True))
            if version.preset in LIVE_PRESETS
        ]


def _as_base(workspace: Workspace, project: Project, version: ModelVersion) -> Base:
    name = f'model {version.version} of "{project.name}"'
    return Base(name, model_versions.folder_of(workspace, version))


def live_preset(project: Project, active: ModelVersion | None, base: Base | None) -> str:
    """Return the preset of the next automatic retrain."""
    in_use = "offline" if active and active.preset == "offline" else "default"
    return project.settings.preset or (base and base.preset) or in_use


def live_settings(workspace: Workspace, project_id: int) -> Settings:
    """Return what the next automatic retrain will use."""
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        active = models.active(connection, project)
    preset = live_preset(project, active, base_of(workspace, project))
    return settings_for(workspace, project, preset, TrainOptions())


def choose_base(
    workspace: Workspace, project_id: int, actor: Person | None, base: Base | None
) -> None:
    """Make it the project's base. A model is copied, so that it outlives its source."""
    require_researcher(workspace, actor)
    stored = STARTER if base else NOTHING
    kept = workspace.project_folder(project_id, "bases")
    if base and base.folder:
        project = get_project(workspace, project_id)
        preset = live_preset(project, None, base)
        # A slow preset's model is then told why it cannot serve.
        preset = preset if preset in LIVE_PRESETS else LIVE_PRESETS[0]
        base.check(settings_for(workspace, project, preset, TrainOptions()), project.parser)
        folder = kept / uuid.uuid4().hex[:12]
        with base.blamed(), written_whole(folder) as partial:
            verified_manifest(base.folder)
            partial.mkdir()
            for name in _FILES:
                shutil.copyfile(base.folder / name, partial / name)
            (partial / _NAME_FILE).write_text(base.name, encoding="utf-8")
        stored = folder.relative_to(workspace.folder).as_posix()
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        if (project.settings.start_from or NOTHING) != stored:
            projects.change_base(connection, project, stored)
    earlier = base_of(workspace, project)
    if earlier and earlier.folder and earlier.folder.parent == kept:
        shutil.rmtree(earlier.folder, ignore_errors=True)


def choose_uploaded_base(
    workspace: Workspace, project_id: int, actor: Person | None, packed: Path, name: str
) -> None:
    """The same for a zip of a model folder, as the Model screen downloads one."""
    require_researcher(workspace, actor)
    with TemporaryDirectory(dir=workspace.subfolder("uploads")) as scratch:
        _unpack(packed, name, Path(scratch))
        try:
            choose_base(workspace, project_id, actor, Base(f"the model in {name}", Path(scratch)))
        except RncrfError as error:
            raise RncrfError(str(error).replace(scratch, name)) from error


def _unpack(packed: Path, name: str, folder: Path) -> None:
    """Take only the two files that a base needs, wherever in the archive they are."""
    try:
        with zipfile.ZipFile(packed) as archive:
            for wanted in _FILES:
                found = [m for m in archive.infolist() if PurePosixPath(m.filename).name == wanted]
                if len(found) != 1:
                    raise RncrfError(f"{name} must hold one {wanted}, and has {len(found)}.")
                if found[0].file_size > LARGEST_FILE:
                    raise RncrfError(f"{wanted} in {name} is over {LARGEST_FILE // 2**20} MB.")
                with archive.open(found[0]) as source, (folder / wanted).open("wb") as target:
                    shutil.copyfileobj(source, target)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise RncrfError(
            f"{name} cannot be read as a zip file. Upload a model as the Model screen downloads it."
        ) from error


def warm_up(workspace: Workspace) -> None:
    """Load torch and the encoder ahead of a first import, if they are here and may be wanted."""
    present = list_projects(workspace)
    is_wanted = any(map(has_base, present)) if present else first_base() == STARTER
    if is_wanted and cached_folder(ROBERTA):
        with suppress(RncrfError):
            starter = model_versions.load_folder(workspace, starter_folder("default"))
            starter.assess(PlainParser().parse([Sentence("The soup was hot.")]))
