"""`rncrf settings`."""

from pathlib import Path
from typing import Any

import click

from annotation.accounts.roles import OPERATOR
from annotation.cli.language_option import language_option
from annotation.cli.options import (
    open_project,
    path_or_name,
    project_option,
    start_from_option,
    workspace_option,
)
from annotation.cli.terminal import print_json, progress_bar, warn
from annotation.importing.parsing import change_language
from annotation.learning.bases import choose_base, find_base, starter_notice
from annotation.learning.model_versions import choose_final
from annotation.project_state import LIVE_PRESETS
from annotation.projects.catalogue import change_settings, get_project
from db.projects import settings_as_json
from db.records import PART_SWITCHES, TASKS
from rncrf.active.strategies import STRATEGIES
from rncrf.formats.lexicon import lexicon_entries


@click.command("settings")
@project_option
@workspace_option
@click.option("--preset", type=click.Choice(LIVE_PRESETS), help="The preset for retraining.")
@click.option("--vectors", callback=path_or_name, help='Word vectors for retraining; "" for none.')
@click.option("--lexicon", callback=path_or_name, help='Opinion words for retraining; "" for none.')
@click.option("--strategy", type=click.Choice(list(STRATEGIES)), help="How the queue is ranked.")
@click.option("--retrain-every", type=int, help="New labels between retrains; 0 for never.")
@click.option(
    "--whole-reviews/--single-sentences",
    default=None,
    help="Have the queue finish each review before the next.",
)
@click.option("--overlap-share", type=float, help="The share of sentences with several annotators.")
@click.option("--overlap-annotators", type=int, help="How many annotators those get.")
@click.option("--polarity/--no-polarity", default=None, help="Let annotators give polarities.")
@click.option("--pairs/--no-pairs", default=None, help="Let annotators link opinions to aspects.")
@click.option("--task", type=click.Choice(TASKS), help="What annotators are asked for.")
@click.option(
    "--encoder", callback=path_or_name, help='For retraining; "" for the language\'s own.'
)
@language_option("Change the language, such as to fr, and parse again. Every label is kept.")
@start_from_option
@click.option(
    "--final-model",
    type=click.IntRange(0),
    help="The version that tags and exports; 0 for whichever is active.",
)
def command(
    name: str,
    folder: Path | None,
    start_from: str | None,
    language: str | None,
    final_model: int | None,
    **options: Any,
) -> None:
    """Change a project's settings, and print them all as JSON."""
    changes = {
        setting: None if value == "" else value
        for setting, value in options.items()
        if value is not None
    }
    with open_project(folder, name) as (workspace, project):
        if lexicon := changes.get("lexicon"):
            lexicon_entries(Path(lexicon), lexicon)
        base = find_base(workspace, start_from) if start_from else None
        if final_model is not None:
            choose_final(workspace, project.id, OPERATOR, final_model or None)
        change_settings(workspace, project.id, OPERATOR, **changes)
        # A copied base must go before the language changes, and can come only after.
        copied = base is not None and base.folder is not None
        if start_from and not copied:
            choose_base(workspace, project.id, OPERATOR, base)
        if language:
            with progress_bar() as progress:
                notice = change_language(workspace, project.id, OPERATOR, language, progress)
            warn(filter(None, [notice]))
        if copied:
            choose_base(workspace, project.id, OPERATOR, base)
        warn(filter(None, [starter_notice(get_project(workspace, project.id))]))
        settings = get_project(workspace, project.id).settings
    switches = {switch: part in settings.parts for switch, part in PART_SWITCHES.items()}
    print_json({**settings_as_json(settings), "task": settings.task, **switches})
