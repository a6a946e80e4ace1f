"""A researcher's changes to the groups. They outlast new labels, files and models."""

from collections.abc import Collection, Mapping

from annotation.accounts.roles import require_researcher
from annotation.names import clean_name
from annotation.summary.selection import Selection
from annotation.workspace import Workspace
from db.predictions import summaries
from db.records import Person
from rncrf.errors import RncrfError


def units_of(selection: Selection, group: str) -> dict[str, int]:
    """Return the group's terms and categories, each with its mentions, the commonest first."""
    counts = selection.about(group).mentions.unit.value_counts()
    return dict(counts[counts > 0].items())


def rename_group(
    workspace: Workspace, everything: Selection, actor: Person | None, group: str, name: str
) -> str:
    """Return the name as stored. Taking that of another group merges the two."""
    name = clean_name(name, "The name")
    units = units_of(everything, group)
    # The other group's terms take the name too, or it would change with their counts.
    merged = [*units, *units_of(everything, name)] if units else []
    _choose(workspace, everything, actor, dict.fromkeys(merged, name))
    return name


def split_group(
    workspace: Workspace,
    everything: Selection,
    actor: Person | None,
    group: str,
    units: Collection[str],
    name: str,
) -> None:
    """Move some of the terms to a new group, or to another."""
    if not units:
        raise RncrfError("Choose the terms to move.")
    if (name := clean_name(name, "The name")) == group:
        raise RncrfError(f'The terms are in "{group}" already. Give the new group another name.')
    # The others are named too, or they would follow a leader that moves.
    staying = dict.fromkeys(units_of(everything, group), group)
    moved = dict.fromkeys([*units, *units_of(everything, name)], name)
    _choose(workspace, everything, actor, staying | moved)


def is_changed(workspace: Workspace, everything: Selection, group: str) -> bool:
    with workspace.database.read() as connection:
        return group in summaries.chosen_groups(connection, everything.project.id).values()


def reset_group(
    workspace: Workspace, everything: Selection, actor: Person | None, group: str
) -> None:
    """Let the group's terms go back to where they would be without any changes."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        chosen = summaries.chosen_groups(connection, everything.project.id)
        terms = [term for term, name in chosen.items() if name == group]
        summaries.forget_groups(connection, everything.project.id, terms)


def _choose(
    workspace: Workspace, everything: Selection, actor: Person | None, names: Mapping[str, str]
) -> None:
    require_researcher(workspace, actor)
    if not names:
        raise RncrfError("That group has been changed by someone else, and nothing was done.")
    with workspace.database.write() as connection:
        summaries.choose_groups(connection, everything.project.id, names)
