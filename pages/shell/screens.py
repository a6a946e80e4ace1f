"""The list of screens, and the ways from one to another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Final, NoReturn

import streamlit as st
from streamlit.navigation.page import Page

from annotation.accounts.teamwork import Teamwork


@dataclass(frozen=True, slots=True)
class Screen:
    title: str
    icon: str
    section: str
    for_annotators: bool = False
    needs_project: bool = True
    is_useful: Callable[[Teamwork], bool] = lambda _team: True
    """Whether the menu lists it. Its address works either way."""


SCREENS: Final = {
    "label": Screen("Label", "ink_highlighter", "", for_annotators=True),
    "sentences": Screen("Sentences", "search", "", for_annotators=True),
    "summary": Screen("Summary", "bar_chart", ""),
    "data": Screen("Data", "database", "Build"),
    "model": Screen("Model", "account_tree", "Build"),
    "progress": Screen("Progress", "trending_up", "Build"),
    "export": Screen("Export", "download", "Build"),
    "review": Screen("Review", "fact_check", "Check"),
    "terms": Screen("Terms", "sell", "Check"),
    "agreement": Screen("Agreement", "handshake", "Check", is_useful=lambda team: team.is_shared),
    "adjudicate": Screen("Adjudicate", "gavel", "Check", is_useful=lambda team: team.has_cases),
    "embeddings": Screen("Embeddings", "scatter_plot", "Set up"),
    "people": Screen(
        "People", "group", "Set up", needs_project=False, is_useful=lambda team: team.has_people
    ),
    "settings": Screen("Settings", "tune", "Set up"),
    "start": Screen("New project", "add_circle", "Set up", needs_project=False),
}
"""By the name of the file in `pages/`, which is also the address."""


def page(name: str, *, listed: bool = True) -> Page:
    screen = SCREENS[name]
    return st.Page(
        partial(_show, name),
        title=screen.title,
        icon=f":material/{screen.icon}:",
        url_path=name,
        visibility="visible" if listed else "hidden",
    )


def needs_project(name: str) -> bool:
    return name in SCREENS and SCREENS[name].needs_project


def go_to(name: str) -> NoReturn:
    st.switch_page(page(name))


def link(name: str, text: str) -> None:
    st.page_link(page(name), label=text)


def _show(name: str) -> None:
    # Imported on the first visit, so that labelling does not wait for the charts' libraries.
    import_module(f"pages.{name}").show()
