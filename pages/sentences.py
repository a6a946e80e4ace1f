"""Searching the sentences, and opening one to correct it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from annotation.accounts.roles import everyone, is_researcher
from annotation.labelling import queue
from annotation.labelling.browsing import PAGE_SIZE, Found, Wanted, browse, states_for
from annotation.labelling.gaps import gaps_in
from annotation.labelling.saving import open_for_editing
from annotation.summary.columns import columns_of
from annotation.wording import counted
from db.records import Project, StoredSentence
from pages import labeller
from pages.panels.history import show_history
from pages.shell import screens, session
from pages.shell.address import go
from pages.widgets import marked_text
from pages.widgets.column_filters import ask_filters, filters_in_address
from pages.widgets.text import plain
from rncrf.text.labels import BOTH, POLARITIES

# The address holds the search, the page and the open sentence, for a reload and for Back.
OPENED, PAGE = "sentence", "page"
LONGEST_SEARCH = 500
_LISTED = "listed-sentences"
"""The list as it was when a sentence was opened. A save would reorder it, or drop the sentence."""
_STATE_TITLES = {
    "inside a word": "a span cuts a word",
    "withheld": "held back for the test split",
}


def show() -> None:
    project = session.project()
    researcher = is_researcher(session.workspace(), session.actor())
    if key := _number(OPENED):
        _show_editor(project, key, researcher)
        return
    st.title("Sentences", anchor=False)
    wanted = _wanted(project, researcher)
    _ask_what_to_find(project, wanted, researcher)
    page = _page()
    found = browse(session.workspace(), project.id, session.actor(), wanted, page)
    st.session_state[_LISTED] = project.id, found
    if found.keys:
        _show_matches(project, wanted, found, page)
    else:
        _explain_no_matches(wanted, researcher)


def _number(name: str) -> int:
    given = st.query_params.get(name, "")[:15]
    return int(given) if given.isascii() and given.isdigit() else 0


def _page() -> int:
    return max(_number(PAGE) - 1, 0)


def _choices(project: Project, researcher: bool) -> dict[str, dict[Any, str]]:
    """Return each filter's choices with their titles, by its name in the address."""
    settings = project.settings
    details: list[str] = list(POLARITIES) if "polarities" in settings.parts else []
    details += [category.name for category in settings.categories]
    people = everyone(session.workspace(), session.actor()) if researcher else []
    return {
        "state": {one: _STATE_TITLES.get(one, one) for one in states_for(project, researcher)},
        "with": {one: one for one in details},
        "split": {one: one for one in ("train", "test") if researcher},
        "by": {one.id: one.name for one in people if len(people) > 1},
    }


def _chosen(name: str, choices: Iterable[Any]) -> Any:
    return {str(one): one for one in choices}.get(st.query_params.get(name, ""))


def _wanted(project: Project, researcher: bool) -> Wanted:
    chosen = {name: _chosen(name, each) for name, each in _choices(project, researcher).items()}
    rows = None
    if researcher:
        columns = columns_of(session.workspace(), project.id, session.actor())
        rows = columns.matching_ids(filters_in_address(columns))
    words = st.query_params.get("words", "")[:LONGEST_SEARCH]
    return Wanted(words, chosen["split"], chosen["state"], chosen["by"], rows, chosen["with"])


def _ask_what_to_find(project: Project, wanted: Wanted, researcher: bool) -> None:
    unset = {
        "state": "Any state",
        "with": "Any category" if project.settings.categories else "Any polarity",
        "split": "Either split",
        "by": "Anyone",
    }
    with st.container(horizontal=True):
        st.session_state["words"] = wanted.words
        st.text_input(
            "Search",
            placeholder='Words or their starts, or a "phrase"',
            icon=":material/search:",
            label_visibility="collapsed",
            max_chars=LONGEST_SEARCH,
            key="words",
            on_change=_search_again,
            args=("words",),
        )
        for name, choices in _choices(project, researcher).items():
            if choices:
                _ask_filter(name, unset[name], choices)
        if researcher:
            ask_filters(columns_of(session.workspace(), project.id, session.actor()), PAGE)


def _ask_filter(name: str, unset: str, choices: Mapping[Any, str]) -> None:
    st.session_state[name] = _chosen(name, choices)
    st.selectbox(
        unset,
        choices,
        index=None,
        format_func=choices.__getitem__,
        placeholder=unset,
        label_visibility="collapsed",
        width=170 if name in ("state", "with") else 135,
        key=name,
        on_change=_search_again,
        args=(name,),
    )


def _search_again(name: str) -> None:
    go(**{name: st.session_state[name] or None, PAGE: None})


def _show_matches(project: Project, wanted: Wanted, found: Found, page: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        count = f"{'' if found.is_exact else 'Over '}{counted(found.count, 'sentence')}"
        st.caption(f"**{count}** · the latest work first", width="stretch")
        if wanted.state == "skipped by me":
            place = session.workspace(), project.id, session.person()
            if st.button("Bring them back to Label", icon=":material/replay:", type="tertiary"):
                queue.bring_back_skipped(*place)
                screens.go_to("label")
    marked_text.add_style()
    with st.container(gap="xsmall"):
        for stored in found.sentences:
            _show_row(project, stored, stored.key in found.closed)
    has_more = len(found.keys) > (page + 1) * PAGE_SIZE
    if page or has_more:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Previous", disabled=not page, on_click=go, kwargs={PAGE: page})
            st.button("Next", disabled=not has_more, on_click=go, kwargs={PAGE: page + 2})
            st.caption(f"Page {page + 1:,}")


def _show_row(project: Project, stored: StoredSentence, is_closed: bool) -> None:
    text, labels = stored.sentence.text, stored.sentence.labels
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.button(
            "Open",
            key=f"open-{stored.key}",
            disabled=is_closed,
            help="You can open it here once you have labelled it." if is_closed else None,
            on_click=go,
            kwargs={OPENED: stored.key},
        )
        with st.container(gap=None):
            marked_text.show_marked(text, labels.spans)
            if project.settings.parts:
                marked_text.show_quads(text, labels)
        if state := _state(project, stored):
            st.caption(state, width=120, text_alignment="right")


def _explain_no_matches(wanted: Wanted, researcher: bool) -> None:
    if wanted != Wanted():
        st.info("No sentence matches. Try fewer words, or clear a filter.")
    elif researcher:
        st.info("This project has no sentences yet.")
        screens.link("data", "Import sentences")
    else:
        st.info("The sentences that you label will be here, to look over and correct.")
        screens.link("label", "Label sentences")


def _state(project: Project, stored: StoredSentence) -> str:
    """A labelled training sentence needs no word."""
    labels = stored.sentence.labels
    if labels.in_dispute:
        state = "disputed"
    elif labels.covers == BOTH:
        state = ", ".join(sorted(gaps_in(labels, project.settings.parts)))
    else:
        state = next((f"{label.lower()}s only" for label in labels.covers), "unlabelled")
    return " · ".join(filter(None, [state, "test" * (stored.split == "test")]))


def _show_editor(project: Project, key: int, researcher: bool) -> None:
    _show_ways_out(project, key, researcher)
    workspace, person = session.workspace(), session.person()
    task = open_for_editing(workspace, project.id, person, key)
    labeller.edit_sentence(task, key=f"edit-{key}")
    sentence = task.sentence
    if researcher and sentence.labels.in_dispute:
        st.warning("Only what is agreed is shown. An edit here decides just what it changes.")
        screens.link("adjudicate", "Settle the dispute")
    details = {"id": sentence.id, "review": sentence.review_id}
    if known := [f"{name}: {value}" for name, value in details.items() if value]:
        st.caption(plain(" · ".join(known)))
    show_history(workspace, project.id, person, key, researcher)


def _show_ways_out(project: Project, key: int, researcher: bool) -> None:
    found = _listed(project, researcher)
    keys: Sequence[int] = [one for one in found.keys if one not in found.closed]
    with st.container(horizontal=True, vertical_alignment="center", key=labeller.LEAVES_EDITOR):
        st.title("Sentences", anchor=False, width="stretch")
        _way_out("Back to the list", "arrow_back", None)
        if key in keys:
            place = keys.index(key)
            before, after = keys[:place][-1:], keys[place + 1 :][:1]
            _way_out("Previous", "chevron_left", *before or [0])
            total = f"{'' if found.is_exact else 'over '}{found.count - len(found.closed):,}"
            st.caption(f"{place + 1:,} of {total}", width="content")
            _way_out("Next", "chevron_right", *after or [0])


def _way_out(title: str, icon: str, key: int | None) -> None:
    """A key of 0 leads nowhere."""
    st.button(
        title, icon=f":material/{icon}:", disabled=key == 0, on_click=go, kwargs={OPENED: key}
    )


def _listed(project: Project, researcher: bool) -> Found:
    """After a reload, or by a link, the list is made from the address."""
    project_id, found = st.session_state.get(_LISTED, (None, None))
    if project_id != project.id or not isinstance(found, Found):
        wanted = _wanted(project, researcher)
        found = browse(session.workspace(), project.id, session.actor(), wanted, _page())
        st.session_state[_LISTED] = project.id, found
    return found
