"""Searching the sentences, and opening one to correct it."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_args

import streamlit as st

from annotation.accounts.roles import everyone, is_researcher
from annotation.labelling.browsing import browse
from annotation.labelling.saving import open_for_editing
from annotation.summary.columns import columns_of
from db.records import Project, StoredSentence
from db.texts.search import Search, State
from pages import labeller
from pages.panels.history import show_history
from pages.shell import screens, session
from pages.shell.address import go
from pages.widgets import marked_text
from pages.widgets.column_filters import ask_filters
from pages.widgets.text import plain
from rncrf.text.labels import BOTH

# The address holds the search, the page and the open sentence, for a reload and for Back.
OPENED, TRAIL = "sentence", "after"
LONGEST_SEARCH = 500


def show() -> None:
    st.title("Sentences", anchor=False)
    project = session.project()
    researcher = is_researcher(session.workspace(), session.actor())
    # The search box has a state only if this screen was already showing.
    if "words" in st.session_state and st.session_state.get("searched-project") != project.id:
        go(**{OPENED: None, TRAIL: None})
    st.session_state["searched-project"] = project.id
    wanted = _ask_what_to_find(project, researcher)
    if keys := _numbers(OPENED):
        _show_editor(project, keys[0], researcher)
    else:
        _show_matches(project, wanted, researcher)


def _numbers(name: str) -> list[int]:
    return [int(one) for one in re.findall("[0-9]{1,18}", st.query_params.get(name, ""))]


def _ask_what_to_find(project: Project, researcher: bool) -> Search:
    with st.container(horizontal=True):
        st.session_state["words"] = st.query_params.get("words", "")[:LONGEST_SEARCH]
        words = st.text_input(
            "Search",
            placeholder='Words or their starts, or a "phrase"',
            icon=":material/search:",
            label_visibility="collapsed",
            max_chars=LONGEST_SEARCH,
            key="words",
            on_change=_search_again,
            args=("words",),
        )
        if not researcher:
            return Search(words)
        people = {one.id: one.name for one in everyone(session.workspace(), session.actor())}
        state = _filter("state", "Any state", get_args(State))
        split = _filter("split", "Either split", ("train", "test"))
        person_id = _filter("by", "Anyone", people, people.get)
        columns = columns_of(session.workspace(), project.id, session.actor())
        rows = columns.matching_ids(ask_filters(columns, OPENED, TRAIL))
    return Search(words, split, state, person_id, rows)


def _filter(
    name: str, anything: str, choices: Iterable[Any], show: Callable[[Any], object] = str
) -> Any:
    st.session_state[name] = {str(one): one for one in choices}.get(st.query_params.get(name, ""))
    return st.selectbox(
        anything,
        choices,
        index=None,
        format_func=lambda choice: str(show(choice)),
        placeholder=anything,
        label_visibility="collapsed",
        width=160,
        key=name,
        on_change=_search_again,
        args=(name,),
    )


def _search_again(name: str) -> None:
    go(**{name: st.session_state[name] or None, OPENED: None, TRAIL: None})


def _turn_to(trail: Sequence[int]) -> None:
    go(**{TRAIL: ".".join(map(str, trail[1:])) or None})


def _show_matches(project: Project, wanted: Search, researcher: bool) -> None:
    # The key after which each page starts, up to the one on screen.
    trail = [0, *_numbers(TRAIL)]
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
                    on_click=go,
                    kwargs={OPENED: stored.key},
                )
                marked_text.show_marked(stored.sentence.text, stored.sentence.labels.spans)
                st.caption(_state(stored), width=120, text_alignment="right")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Previous", disabled=len(trail) == 1, on_click=_turn_to, args=(trail[:-1],))
        last = found.sentences[-1].key if found.sentences else 0
        st.button("Next", disabled=not found.has_more, on_click=_turn_to, args=([*trail, last],))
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
    if labels.in_dispute:
        state = "disputed"
    elif labels.covers == BOTH:
        state = "labelled"
    else:
        state = next((f"{label.lower()}s only" for label in labels.covers), "unlabelled")
    return f"{state} · test" if stored.split == "test" else state


def _show_editor(project: Project, key: int, researcher: bool) -> None:
    st.button(
        "Back to the list",
        icon=":material/arrow_back:",
        type="tertiary",
        on_click=go,
        kwargs={OPENED: None},
    )
    workspace, person = session.workspace(), session.person()
    task = open_for_editing(workspace, project.id, person, key)
    labeller.edit_sentence(task, key=f"edit-{key}")
    sentence = task.sentence
    if researcher and sentence.labels.in_dispute:
        st.warning("Only what is agreed is shown. An edit here decides just what it changes.")
        screens.link("adjudicate", "Settle the dispute")
    details = {"id": sentence.id, "review": sentence.review_id, **sentence.columns}
    if known := [f"{name}: {value}" for name, value in details.items() if value]:
        st.caption(plain(" · ".join(known)))
    show_history(workspace, project.id, person, key, researcher)
