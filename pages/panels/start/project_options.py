"""What a new project labels, its categories, and the model that it starts from."""

from dataclasses import dataclass

import streamlit as st

from annotation.labelling import categories
from annotation.labelling.semeval_categories import SEMEVAL_LISTS
from annotation.learning import bases
from annotation.learning.bases import Base
from annotation.project_state import first_base
from annotation.projects.catalogue import change_settings, list_projects
from db.records import Category, ProjectTask
from pages.panels.model.base_picker import ask_base, base_choices
from pages.panels.settings.task_settings import ask_task
from pages.shell import session
from rncrf.starter.models import STARTER

_TYPED, _IN_FILE = "My own", "Those in my file's labels"


@dataclass(frozen=True, slots=True)
class ProjectOptions:
    task: ProjectTask
    categories: tuple[Category, ...]
    file_has_categories: bool
    base: Base | None

    @property
    def lacks_categories(self) -> bool:
        """Rows with no category would be left out of every export of quads."""
        return self.task == "quads" and not self.categories

    def apply_to(self, project_id: int) -> None:
        place = session.workspace(), project_id, session.actor()
        change_settings(*place, task=self.task)
        categories.add(*place, self.categories)
        bases.choose_base(*place, self.base)


def ask_options() -> ProjectOptions:
    with st.expander("Label more than terms, or start from a model of your own"):
        what, how = st.columns([3, 2], gap="large")
        with what:
            task = ask_task("new-task")
        with how:
            choices = base_choices()
            usual = bases.THE_STARTER if first_base() == STARTER else None
            title = ask_base(choices, "new-base", usual)
            listed, in_file = _ask_categories() if task == "quads" else ((), False)
    return ProjectOptions(task, listed, in_file, choices[title] if title else usual)


def _ask_categories() -> tuple[tuple[Category, ...], bool]:
    lists = {f"SemEval: {title}": found for title, found in SEMEVAL_LISTS.items()}
    for project in list_projects(session.workspace()):
        if project.settings.categories:
            lists[f'Those of "{project.name}"'] = project.settings.categories
    source = st.selectbox("Categories", [_TYPED, *lists, _IN_FILE], key="new-categories", width=420)
    if source != _TYPED:
        return lists.get(source, ()), source == _IN_FILE
    typed = st.text_area(
        "Your categories, one a line",
        placeholder="Location: where it is, and what is near\nBreakfast",
        help="A description can follow a colon. You can change them later, under Settings.",
        width=420,
    )
    with session.plain_errors():
        return tuple(categories.read_typed(typed)), False
    return (), False
