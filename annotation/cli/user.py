"""`rncrf user`."""

import sys
from contextlib import closing
from pathlib import Path

import click
import orjson

from annotation.accounts import management
from annotation.accounts.roles import OPERATOR
from annotation.cli.options import json_option, open_project, project_option, workspace_option
from annotation.quality import authorship
from annotation.wording import counted
from annotation.workspace import Workspace
from db.records import Role

_ROLE = click.Choice(management.ROLES)
_person = click.argument("person", metavar="NAME")


@click.group()
def command() -> None:
    """Manage accounts, and whose labels count."""


@command.command()
@_person
@click.option("--role", type=_ROLE, help="Default: researcher for the first, then annotator.")
@workspace_option
def add(person: str, role: Role | None, folder: Path | None) -> None:
    """Make an account. It takes over the labels made under the same name.

    The password is asked for, or read from a pipe. From the first account on, everyone signs in.
    """
    with closing(Workspace(folder)) as workspace:
        added = management.add_account(workspace, OPERATOR, person, _read_password(), role)
    click.echo(f"Added {added.name}, with the role {added.role}.")


@command.command("list")
@json_option
@workspace_option
def list_people(as_json: bool, folder: Path | None) -> None:
    """List the accounts, and the plain names that have labels."""
    with closing(Workspace(folder)) as workspace:
        members = management.members(workspace, OPERATOR)
    if as_json:
        rows = [
            {
                "name": member.person.name,
                "role": member.person.role if member.person.has_account else None,
                "disabled": member.person.disabled,
                "sentences": member.sentences,
                "sessions": member.sessions,
            }
            for member in members
        ]
        click.echo(orjson.dumps(rows))
        return
    for member in members:
        labelled = counted(member.sentences, "sentence")
        click.echo(f"{member.person.name}\t{member.standing}\t{labelled}")
    if not members:
        click.echo("Nobody yet. `rncrf user add NAME` makes an account.", err=True)


@command.command()
@_person
@workspace_option
def password(person: str, folder: Path | None) -> None:
    """Set a new password. It ends the person's sessions, and lifts a lock-out."""
    with closing(Workspace(folder)) as workspace:
        management.set_password(workspace, OPERATOR, person, _read_password())
    click.echo(f"{person} has a new password.")


@command.command("role")
@_person
@click.argument("role", type=_ROLE)
@workspace_option
def change_role(person: str, role: Role, folder: Path | None) -> None:
    """Change a person's role."""
    with closing(Workspace(folder)) as workspace:
        management.set_role(workspace, OPERATOR, person, role)
    click.echo(f"{person} now has the role {role}.")


@command.command()
@_person
@workspace_option
def disable(person: str, folder: Path | None) -> None:
    """Shut a person out. Their labels stay."""
    with closing(Workspace(folder)) as workspace:
        management.set_disabled(workspace, OPERATOR, person, True)
    click.echo(f"{person} can no longer sign in.")


@command.command()
@_person
@workspace_option
def enable(person: str, folder: Path | None) -> None:
    """Let a disabled person back in."""
    with closing(Workspace(folder)) as workspace:
        management.set_disabled(workspace, OPERATOR, person, False)
    click.echo(f"{person} can sign in.")


@command.command("sign-out")
@_person
@workspace_option
def sign_out(person: str, folder: Path | None) -> None:
    """End a person's sessions in every browser."""
    with closing(Workspace(folder)) as workspace:
        management.sign_out_everywhere(workspace, OPERATOR, person)
    click.echo(f"{person} is signed out everywhere.")


@command.command()
@_person
@click.option("--for", "account", required=True, metavar="ACCOUNT", help="Who gets the labels.")
@workspace_option
def claim(person: str, account: str, folder: Path | None) -> None:
    """Move the labels made under a plain NAME to an account. This cannot be undone."""
    with closing(Workspace(folder)) as workspace:
        moved = authorship.claim(workspace, OPERATOR, person, account)
    click.echo(f"Moved the labels of {counted(moved, 'sentence')} from {person} to {account}.")


@command.command()
@_person
@project_option
@workspace_option
def exclude(person: str, name: str, folder: Path | None) -> None:
    """Stop counting a person's labels in a project. Nothing is deleted."""
    with open_project(folder, name) as (workspace, project):
        touched = authorship.set_excluded(workspace, project.id, OPERATOR, person, True)
    click.echo(f"Excluded the labels of {person} on {counted(touched, 'sentence')}.")


@command.command()
@_person
@project_option
@workspace_option
def include(person: str, name: str, folder: Path | None) -> None:
    """Count an excluded person's labels again."""
    with open_project(folder, name) as (workspace, project):
        touched = authorship.set_excluded(workspace, project.id, OPERATOR, person, False)
    click.echo(f"Included the labels of {person} on {counted(touched, 'sentence')}.")


def _read_password() -> str:
    # Never an option: other users of the machine can read a command line.
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
