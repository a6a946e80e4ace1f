"""Searching the sentences, and opening one to correct it."""

from collections.abc import Callable, Iterable
from typing import Any, get_args

import streamlit as st

from annotation.accounts.roles import everyone, is_researcher
from annotation.labelling.browsing import browse
from annotation.labelling.saving import open_for_editing
from db.records import Project, StoredSentence
from db.search import Search, State
from pages.widgets import labeller, marked_text, screens, session
from pages.widgets.history import show_history
from pages.widgets.text import plain
from rncrf.spans import BOTH

OPENED = "opened-sentence"


def show() -> None:
    st.title("Sentences", anchor=False)
    project = session.project()
    researcher = is_researcher(session.workspace(), session.actor())
    wanted = _ask_what_to_find(researcher)
    # A sentence stays open only for as long as the project and the search stay the same.
    context, key = st.session_state.get(OPENED, (None, None))
    if context == (project.id, wanted):
        _show_editor(project, key)
    else:
        _show_matches(project, wanted, researcher)


def _ask_what_to_find(researcher: bool) -> Search:
    with st.container(horizontal=True):
        words = st.text_input(
            "Search",
            placeholder='Words, or a "phrase"',
            icon=":material/search:",
            label_visibility="collapsed",
            max_chars=500,
        )
        if not researcher:
            return Search(words)
        people = {one.id: one.name for one in everyone(session.workspace(), session.actor())}
        state = _filter("Any state", get_args(State))
        split = _filter("Either split", ("train", "test"))
        person_id = _filter("Anyone", people, people.get)
    return Search(words, split, state, person_id)


def _filter(anything: str, choices: Iterable[Any], show: Callable[[Any], object] = str) -> Any:
    return st.selectbox(
        anything,
        choices,
        index=None,
        format_func=lambda choice: str(show(choice)),
        placeholder=anything,
        label_visibility="collapsed",
        width=160,
    )


def _show_matches(project: Project, wanted: Search, researcher: bool) -> None:
    # The key after which each page starts, up to the one on screen.
    trail: list[int] = st.session_state.setdefault(f"trail-{project.id}-{wanted}", [0])
    found = browse(session.workspace(), project.id, session.actor(), wanted, trail[-1])
    if not found.sentences and len(trail) == 1:
        _explain_no_matches(wanted, researcher)
        return
    marked_text.add_style()
    with st.container(gap="xsmall"):
        for stored in found.sentences:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button(
                    "Open",
                    key=f"open-{stored.key}",
                    on_click=st.session_state.update,
                    args=({OPENED: ((project.id, wanted), stored.key)},),
                )
                marked_text.show_marked(stored.sentence.text, stored.sentence.labels.spans)
                st.caption(_state(stored), width=120, text_alignment="right")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Previous", disabled=len(trail) == 1, on_click=trail.remove, args=(trail[-1],))
        last = found.sentences[-1].key if found.sentences else 0
        st.button("Next", disabled=not found.has_more, on_click=trail.append, args=(last,))
        st.caption(f"Page {len(trail)}")


def _explain_no_matches(wanted: Search, researcher: bool) -> None:
    if wanted != Search():
        st.info("No sentence matches. Try fewer words, or clear a filter.")
    elif researcher:
        st.info("This project has no sentences yet.")
        screens.link("data", "Import sentences")
    else:
        st.info("The sentences that you label will be here, to look over and correct.")
        screens.link("label", "Label sentences")


def _state(stored: StoredSentence) -> str:
    labels = stored.sentence.labels
    if labels.disputed:
        state = "disputed"
    elif labels.covers == BOTH:
        state = "labelled"
    else:
        state = next((f"{label.lower()}s only" for label in labels.covers), "unlabelled")
    return f"{state} · test" if stored.split == "test" else state


def _show_editor(project: Project, key: int) -> None:
    st.button(
        "Back to the list",
        icon=":material/arrow_back:",
        type="tertiary",
        on_click=st.session_state.pop,
        args=(OPENED, None),
    )
    workspace, person = session.workspace(), session.person()
    task = open_for_editing(workspace, project.id, person, key)
    labeller.edit_sentence(task, key=f"edit-{key}")
    sentence = task.sentence
    details = {"id": sentence.id, "review": sentence.review_id, **sentence.columns}
    if known := [f"{name}: {value}" for name, value in details.items() if value]:
        st.caption(plain(" · ".join(known)))
    show_history(workspace, project.id, person, key)
