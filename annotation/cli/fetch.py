"""`rncrf fetch`"""

from contextlib import closing
from pathlib import Path

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.options import workspace_option
from annotation.cli.outputs import OUTPUT_FOLDER
from annotation.cli.terminal import progress_bar, warn
from annotation.importing.ready_made import fill_with_semeval
from annotation.projects.catalogue import status
from annotation.projects.deletion import project_to_fill
from annotation.workspace import Workspace, workspace_folder
from db.records import Split
from rncrf.datasets.semeval import CORPORA, LEXICON, LEXICON_CREDIT, fetch

_OPINIONS: dict[str, tuple[Split, ...]] = {"test": ("test",), "all": ("train", "test"), "none": ()}
_CREDITS = {
    **{name: f"{corpus.title}. {corpus.credit}" for name, corpus in CORPORA.items()},
    LEXICON: f"The opinion lexicon. {LEXICON_CREDIT}",
}


@click.command("fetch")
@click.argument("names", nargs=-1, type=click.Choice(list(_CREDITS)))
@click.option(
    "--to",
    "target",
    type=OUTPUT_FOLDER,
    help="The folder to fill. Default: data/ in the workspace.",
)
@click.option("--project", help="Also import the corpus into this project, creating it if need be.")
@click.option(
    "--opinions",
    type=click.Choice(list(_OPINIONS)),
    help="The splits of --project that get the authors' opinion terms. Default: test.",
)
@workspace_option
def command(
    names: tuple[str, ...],
    target: Path | None,
    project: str | None,
    opinions: str | None,
    folder: Path | None,
) -> None:
    """Download SemEval corpora, with the paper authors' opinion terms, and list the files.

    With no name it downloads them all, and the opinion lexicon.
    """
    wanted = list(dict.fromkeys(names or _CREDITS))
    if project is not None:
        if len(wanted) > 1 or wanted == [LEXICON] or target:
            raise click.UsageError(f"--project takes one of {', '.join(CORPORA)}, and no --to.")
        _fill(folder, project, wanted[0], _OPINIONS[opinions or "test"])
    elif opinions:
        raise click.UsageError("--opinions goes with --project.")
    else:
        with progress_bar() as progress:
            paths = fetch(wanted, target or workspace_folder(folder) / "data", progress)
        click.echo("\n".join(map(str, paths)))
    for name in wanted:
        click.echo(_CREDITS[name], err=True)


def _fill(folder: Path | None, name: str, corpus: str, with_opinions: tuple[Split, ...]) -> None:
    with closing(Workspace(folder)) as workspace:
        with project_to_fill(workspace, OPERATOR, name) as project, progress_bar() as progress:
            warnings = fill_with_semeval(workspace, project.id, corpus, with_opinions, progress)
        state = status(workspace, project.id)
    warn(dict.fromkeys(warnings))
    click.echo(
        f'"{project.name}" has {state.train.sentences:,} training and '
        f"{state.test.sentences:,} test sentences."
    )
