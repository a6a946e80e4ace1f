import subprocess

import click
from platformdirs import user_data_path

from annotation.accounts.management import add_account
from annotation.accounts.roles import OPERATOR
from annotation.cli.main import cli
from annotation.wording import CODE, runnable
from annotation.workspace import Workspace
from tests.annotation.crew import PASSWORD


def test_a_remedy_runs_as_pasted_where_no_environment_is_activated(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path / "Ada's `own` work")
    add_account(workspace, OPERATOR, "Ada", PASSWORD)
    workspace.close()
    monkeypatch.setenv("PATH", "")
    (command,) = CODE.findall(runnable("`rncrf user list` shows the names.", workspace.folder))
    assert "Ada" in subprocess.check_output(command, shell=True, text=True)


def test_the_default_workspace_and_other_code_are_left_alone():
    text = runnable("I`d run `make spacy`, it`s `rncrf train`.", user_data_path("rncrf", False))
    make, train = CODE.findall(text)
    assert make == "make spacy"
    assert train.endswith("rncrf train")


def test_a_remedy_names_the_workspace_to_just_the_commands_that_take_one(tmp_path):
    context = click.Context(cli)
    for name in cli.list_commands(context):
        command = cli.get_command(context, name)
        for leaf in getattr(command, "commands", {name: command}).values():
            takes_one = any("--workspace" in option.opts for option in leaf.params)
            assert takes_one == ("--workspace" in runnable(f"`rncrf {name}`", tmp_path)), name
