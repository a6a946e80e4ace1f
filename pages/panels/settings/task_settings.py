"""Choosing what people are asked for in a project."""

from typing import Final

import streamlit as st

from annotation.projects.catalogue import change_settings
from db.records import PART_SWITCHES, TASKS, Project, ProjectTask
from pages.panels.settings.category_list import show_categories
from pages.shell import session

_QUESTION: Final = "What do you want to label?"
_TITLES: Final[dict[ProjectTask, str]] = {
    "terms": "**Terms**: the words for what is discussed, and the words that judge it",
    "triplets": "**Triplets**: also which opinion is about what, and if it is good or bad",
    "quads": "**Quads**: also a category for each, even where no word names it",
}
_SWITCH_TITLES: Final = {
    "polarity": "Give spans a polarity",
    "pairs": "Link each opinion to its aspect",
}
_EXAMPLES: Final[dict[ProjectTask, str]] = {
    "terms": "The :blue-background[soup] was :orange-background[cold].",
    "triplets": "The soup was cold: :blue-background[soup] · :orange-background[cold] · negative",
    "quads": (
        "It was close to the airport: no aspect · :orange-background[close] · location · positive"
    ),
}


def ask_task(key: str, task: ProjectTask = "terms") -> ProjectTask:
    return st.radio(
        _QUESTION,
        TASKS,
        TASKS.index(task),
        format_func=_TITLES.__getitem__,
        captions=[_EXAMPLES[one] for one in TASKS],
        key=key,
    )


def show_task_settings(project: Project) -> None:
    """Each change is saved at once. The keys hold the stored values, so others' changes show."""
    workspace, settings = session.workspace(), project.settings
    st.subheader("Task", anchor=False)
    scope = f"{project.id}-{sorted(settings.parts)}"
    chosen = settings.changed(task=ask_task(f"task-{scope}", settings.task))
    if settings.task == "terms":
        for switch, title in _SWITCH_TITLES.items():
            was_on = PART_SWITCHES[switch] in settings.parts
            if st.toggle(title, was_on, f"{switch}-{scope}") != was_on:
                chosen = chosen.changed(**{switch: not was_on})
    st.caption(
        "Changing the task deletes nothing, and sends no labelled sentence back to the queue."
    )
    if chosen.parts != settings.parts:
        change_settings(workspace, project.id, session.actor(), parts=chosen.parts)
        st.rerun()
    if settings.task == "quads" or settings.categories:
        show_categories(project)
