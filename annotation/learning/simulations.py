"""Simulating active learning on a project's labels, or on a labelled file."""

from pathlib import Path

from annotation import jobs
from annotation.accounts.roles import OPERATOR, require_researcher
from annotation.current_labels import refresh_stale
from annotation.job_arguments import arguments_of
from annotation.learning.bases import Base, base_of, find_base, live_settings
from annotation.workspace import Workspace
from db import projects
from db.records import PARTS_OF_TASK, Job, Person, ProjectTask
from db.texts import sentences
from rncrf.active.learner import Learner
from rncrf.active.simulation import GoldSentences, gold_corpus
from rncrf.active.study import DEFAULT_BATCH, Plan, Study, read_study, run_study, study_folders
from rncrf.model.settings import Settings
from rncrf.system.progress import Progress, silent
from rncrf.text.labels import Part

JOB_KIND = "simulate"
FOLDER = "simulations"


def request_simulation(
    workspace: Workspace, project_id: int, actor: Person | None, plan: Plan
) -> Job:
    return jobs.request(workspace, project_id, actor, JOB_KIND, plan)


def run_simulation(workspace: Workspace, job: Job, progress: Progress) -> dict[str, str]:
    plan = arguments_of(job, Plan)
    study = simulate_project(workspace, job.project_id, OPERATOR, plan, progress=progress)
    return {"study": study.folder.name, "mode": plan.mode}


def simulate_project(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    plan: Plan,
    *,
    settings: Settings | None = None,
    batch: int = DEFAULT_BATCH,
    start_from: str | None = None,
    task: ProjectTask | None = None,
    progress: Progress = silent,
) -> Study:
    """Replay the project's current labels. Its models, queue and labels are left as they are."""
    require_researcher(workspace, actor)
    progress("Reading the labels", None)
    refresh_stale(workspace, project_id)
    with workspace.database.read() as connection:
        project = projects.get(connection, project_id)
        train = [stored.sentence for stored in sentences.trainable(connection, project)]
        test = [stored.sentence for stored in sentences.labelled(connection, project, "test")]
    corpus = gold_corpus(
        train, test, project.parser or "none", parts_of(task or project.settings.task)
    )
    settings = settings or live_settings(workspace, project_id)
    base = find_base(workspace, start_from) if start_from else base_of(workspace, project)
    base = base if base and (start_from or base.suits(settings)) else None
    return simulate(
        workspace, corpus, plan, settings, base, _root(workspace, project_id), batch, progress
    )


def simulate(
    workspace: Workspace,
    corpus: GoldSentences,
    plan: Plan,
    settings: Settings,
    base: Base | None,
    root: Path,
    batch: int,
    progress: Progress,
) -> Study:
    begun = base.load(workspace, settings, corpus.parser, progress) if base else None
    learner = Learner(settings, corpus.parser, base=begun, cache=workspace.cache, progress=progress)
    return run_study(
        corpus, learner, plan, root, batch=batch, base_name=base.name if base else None
    )


def studies(workspace: Workspace, project_id: int, actor: Person | None) -> list[Study]:
    """Return one study for each state of the labels that was simulated, the latest first."""
    require_researcher(workspace, actor)
    return [read_study(folder) for folder in study_folders(_root(workspace, project_id))]


def parts_of(task: ProjectTask) -> frozenset[Part]:
    return PARTS_OF_TASK[task]


def _root(workspace: Workspace, project_id: int) -> Path:
    return workspace.project_folder(project_id, FOLDER)
