"""A project's own list of categories. No change to it rewrites an annotation."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Final

from annotation.accounts.roles import require_researcher
from annotation.current_labels import refresh_stale
from annotation.names import clean_name
from annotation.workspace import Workspace
from db import projects
from db.labels import categories
from db.records import Category, Person
from rncrf.errors import RncrfError

MOST_CATEGORIES: Final = 2000
LONGEST_DESCRIPTION: Final = 500

Listed = dict[str, Category]


def usage(workspace: Workspace, project_id: int, actor: Person | None) -> dict[str, int]:
    """Count, for each category in use, the sentences of which any version has it."""
    require_researcher(workspace, actor)
    with workspace.database.read() as connection:
        return categories.sentences_by_category(connection, projects.get(connection, project_id))


def read_typed(text: str) -> list[Category]:
    """Read one category a line, each with an optional description after a colon and a space."""
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            name, _, description = f"{line} ".partition(": ")
            found.append(_checked(Category(name, description), f"Line {number}: the"))
    return found


def add(
    workspace: Workspace, project_id: int, actor: Person | None, new: Iterable[Category]
) -> int:
    """Return how many were new. One that is there already only gains a missing description."""
    with _editing(workspace, project_id, actor) as listed:
        before, owners = len(listed), _owners(listed)
        for one in map(_checked, new):
            name = owners.setdefault(one.name.casefold(), one.name)
            old = listed.setdefault(name, one)
            listed[name] = replace(old, description=old.description or one.description)
        if len(listed) > max(before, MOST_CATEGORIES):
            raise RncrfError(f"A project may have {MOST_CATEGORIES:,} categories. None was added.")
        return len(listed) - before


def change(
    workspace: Workspace,
    project_id: int,
    actor: Person | None,
    name: str,
    wanted: Category,
    seen: Category | None = None,
) -> Category:
    """Give a category another name or description. Labels with its old name follow it.

    `seen` is the category as the person saw it. A change that was made since is not overruled.
    """
    wanted = _checked(wanted) if wanted.name != name else _described(wanted)
    with _editing(workspace, project_id, actor) as listed:
        old = _known(listed, name)
        if seen and seen.description != old.description:
            raise RncrfError(f'Somebody has just described "{name}" as "{old.description}".')
        others = {key: one for key, one in listed.items() if key != name}
        if wanted.name != name and (owner := _owners(others).get(wanted.name.casefold())):
            raise RncrfError(
                f'"{wanted.name}" already stands for the category "{owner}". Merge the two instead.'
            )
        former = tuple(one for one in (*old.former_names, name) if one != wanted.name)
        listed[name] = replace(wanted, former_names=former)
        return listed[name]


def merge(
    workspace: Workspace, project_id: int, actor: Person | None, name: str, into: str
) -> None:
    """Let every label of one category count as another. `separate` undoes it."""
    with _editing(workspace, project_id, actor) as listed:
        gone, staying = _known(listed, name), _known(listed, into)
        if gone is staying:
            raise RncrfError("Choose another category to merge this one into.")
        former = (*staying.former_names, *gone.former_names, name)
        listed[into] = replace(staying, former_names=former)
        del listed[name]


def separate(workspace: Workspace, project_id: int, actor: Person | None, former_name: str) -> None:
    """Make a former name a category again, with the labels that were made under that name."""
    with _editing(workspace, project_id, actor) as listed:
        for name, one in listed.items():
            if former_name in one.former_names:
                others = tuple(old for old in one.former_names if old != former_name)
                listed[name] = replace(one, former_names=others)
        listed.setdefault(former_name, Category(former_name))


def remove(workspace: Workspace, project_id: int, actor: Person | None, name: str) -> None:
    with _editing(workspace, project_id, actor) as listed:
        _known(listed, name)
        del listed[name]


@contextmanager
def _editing(workspace: Workspace, project_id: int, actor: Person | None) -> Iterator[Listed]:
    """Store the list as the block leaves it, and then bring the current labels up to date."""
    require_researcher(workspace, actor)
    with workspace.database.write() as connection:
        project = projects.get(connection, project_id)
        listed = {one.name: one for one in project.settings.categories}
        yield listed
        old, new = project.settings, replace(project.settings, categories=tuple(listed.values()))
        left = {*new.renamed, *(one.name for one in new.categories)}
        if gone := {one.name for one in old.categories} - left:
            for name in gone.intersection(categories.sentences_by_category(connection, project)):
                raise RncrfError(
                    f'Labels have the category "{name}". Merge it into another instead.'
                )
        projects.store_settings(connection, project_id, new)
        moved = {name for name, _ in old.renamed.items() ^ new.renamed.items()}
        categories.mark_stale(connection, project, moved)
    refresh_stale(workspace, project_id)


def _owners(listed: Listed) -> dict[str, str]:
    """Return the category that each spelling stands for, whatever its case."""
    return {
        spelling.casefold(): name
        for name, one in listed.items()
        for spelling in (*one.former_names, name)
    }


def _known(listed: Listed, name: str) -> Category:
    if name not in listed:
        if successor := _owners(listed).get(name.casefold()):
            raise RncrfError(f'The category "{name}" has become "{successor}".')
        raise RncrfError(f'There is no category "{name}". Somebody may have just changed it.')
    return listed[name]


def _checked(category: Category, place: str = "The") -> Category:
    name = clean_name(category.name, f"{place} category's name")
    return _described(replace(category, name=name), place)


def _described(category: Category, place: str = "The") -> Category:
    description = " ".join(category.description.split())
    if len(description) > LONGEST_DESCRIPTION:
        raise RncrfError(f"{place} description may have {LONGEST_DESCRIPTION} characters.")
    return replace(category, description=description)
