"""`rncrf simulate`: replay gold labels through the product's own loop."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import EXISTING_FILE, json_option, start_from_option, workspace_option
from annotation.cli.terminal import progress_bar, warn
from annotation.learning import simulations
from annotation.learning.bases import find_base
from annotation.project_state import LIVE_PRESETS, NOTHING, preset_for
from annotation.projects.catalogue import project_named
from annotation.workspace import Workspace
from db.records import TASKS, ProjectTask
from rncrf.active.curves import in_words, summarise
from rncrf.active.simulation import GoldSentences, gold_corpus
from rncrf.active.strategies import STRATEGIES
from rncrf.active.study import DEFAULT_BATCH, MOST_SEEDS, Plan
from rncrf.formats.files.report import Report
from rncrf.formats.reading import read_sentences
from rncrf.model.settings import PRESETS
from rncrf.parsers.loading import choose_parser, load_parser
from rncrf.parsers.names import PARSER_NAMES
from rncrf.system.progress import Progress

_USUAL = Plan()


@click.command("simulate", context_settings={"show_default": True})
@click.argument("file", type=EXISTING_FILE, required=False)
@click.option("--project", "name", help="Replay this project's labels instead of a FILE's.")
@click.option("--test", type=EXISTING_FILE, help="Score on this file, not on a fifth of FILE.")
@click.option("--aspects-given", is_flag=True, help="Start with every aspect, and label opinions.")
@click.option(
    "--strategy",
    "strategies",
    type=click.Choice([*STRATEGIES, "all"]),
    multiple=True,
    default=_USUAL.strategies,
    help="Repeat it for several.",
)
@click.option(
    "--seeds", type=click.IntRange(1, MOST_SEEDS), default=_USUAL.seeds, help="Runs a strategy."
)
@click.option(
    "--up-to", type=click.IntRange(1, 100), default=_USUAL.up_to, help="Percent to check."
)
@click.option(
    "--batch", type=click.IntRange(1), default=DEFAULT_BATCH, help="Most labels between retrains."
)
@click.option("--calibrate", is_flag=True, help="Also calibrate, and report the error. Slower.")
@click.option(
    "--preset", type=click.Choice(LIVE_PRESETS), help="Default: the project's, or default."
)
@click.option("--parser", help=f"For FILE: {PARSER_NAMES}.")
@click.option("--task", type=click.Choice(TASKS), help="Default: the project's, or terms.")
@start_from_option
@json_option
@workspace_option
def command(
    file: Path | None,
    name: str | None,
    test: Path | None,
    aspects_given: bool,
    strategies: Sequence[str],
    seeds: int,
    up_to: int,
    batch: int,
    calibrate: bool,
    preset: str | None,
    parser: str | None,
    task: ProjectTask | None,
    start_from: str | None,
    as_json: bool,
    folder: Path | None,
) -> None:
    """Show how much labelling each strategy saves, on a labelled FILE or a project.

    It reports the F1 of the finished dataset as a share is checked and the model fills in the
    rest, and then the model's own on test sentences. The simulated annotator makes no mistakes.
    Finished runs are kept in the workspace, so the same command resumes after an interruption.
    """
    if (file is None) == (name is None):
        raise click.UsageError("Give either a labelled FILE or --project.")
    if name is not None and (test or parser):
        raise click.UsageError("--test and --parser go with FILE. A project has its own.")
    plan = Plan(
        "aspects-given" if aspects_given else "from-nothing",
        list(STRATEGIES) if "all" in strategies else strategies,
        seeds,
        up_to,
        calibrate,
    )
    with closing(Workspace(folder)) as workspace, progress_bar() as progress:
        if file is not None:
            base = find_base(workspace, start_from or NOTHING)
            corpus = _read_corpus(file, test, parser, task or "terms", progress)
            settings = PRESETS[preset or (base and base.preset) or "default"]
            root = workspace.subfolder(simulations.FOLDER)
            study = simulations.simulate(
                workspace, corpus, plan, settings, base, root, batch, progress
            )
        else:
            project = project_named(workspace, name or "")
            study = simulations.simulate_project(
                workspace,
                project.id,
                OPERATOR,
                plan,
                settings=preset_for(project, preset) if preset else None,
                start_from=start_from,
                task=task,
                batch=batch,
                progress=progress,
            )
    asked = [run for run in study.runs if run.strategy in plan.strategies and run.seed < seeds]
    summary = summarise(replace(study, runs=asked), plan.mode)
    if as_json:
        click.echo(json.dumps(asdict(summary)))
    else:
        click.echo(in_words(study, summary))
    click.echo(f"The runs are kept in {study.folder}", err=True)


def _read_corpus(
    file: Path, test: Path | None, named: str | None, task: ProjectTask, progress: Progress
) -> GoldSentences:
    report = Report()
    train = list(read_sentences(file, report=report))
    held_out = list(read_sentences(test, report=report)) if test else []
    parser, notice = (load_parser(named, progress), None) if named else choose_parser(progress)
    warn([*report.messages(), *filter(None, [notice])])
    progress("Parsing", None)
    corpus = gold_corpus(
        parser.parse(train), parser.parse(held_out), parser.name, simulations.parts_of(task)
    )
    if test and not any(corpus.labels <= sentence.labels.covers for sentence in held_out):
        raise click.ClickException(f"{test} has no sentence with the labels of {file}.")
    return corpus
