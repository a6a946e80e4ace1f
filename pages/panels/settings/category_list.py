"""A project's categories: adding, describing, renaming and merging them."""

from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from annotation.labelling import categories
from annotation.labelling.semeval_categories import SEMEVAL_LISTS
from db.records import Category, Project
from pages.shell import session
from pages.widgets.text import plain
from rncrf.errors import RncrfError

_DONE, _REFUSED, _ADDED = "categories-done", "categories-refused", "categories-added"


def show_categories(project: Project) -> None:
    st.subheader("Categories", anchor=False)
    if done := st.session_state.pop(_DONE, None):
        st.toast(plain(done), icon=":material/check:")
    problem = st.empty()
    if refusal := st.session_state.pop(_REFUSED, None):
        problem.error(plain(refusal), icon=":material/error:")
    listed = project.settings.categories
    if listed:
        used = categories.usage(session.workspace(), project.id, session.actor())
        table = {
            "Category": [one.name for one in listed],
            "Description": [one.description for one in listed],
            "Sentences": [used.get(one.name, 0) for one in listed],
        }
        st.dataframe(table, hide_index=True, width=720, height=min(35 * len(listed) + 38, 318))
        _offer_changes(project)
    else:
        st.info("There are none yet. Type some, take SemEval's, or import a file that has them.")
    _offer_adding(project)


def _offer_adding(project: Project) -> None:
    # A new key empties the form, which a refused one should not be.
    with st.form(f"add-categories-{project.id}-{st.session_state.get(_ADDED, 0)}", width=720):
        typed = st.text_area(
            "New categories, one a line",
            placeholder="Location: where it is, and what is near\nBreakfast",
            help="A description can follow a colon. Annotators see it as they choose.",
        )
        if st.form_submit_button("Add the categories"):
            with session.plain_errors():
                _add(project, categories.read_typed(typed))
    titles = {f"{title} ({len(found)})": found for title, found in SEMEVAL_LISTS.items()}
    if chosen := st.menu_button("Add SemEval's", list(titles), key=f"semeval-{project.id}"):
        with session.plain_errors():
            _add(project, titles[chosen])


def _add(project: Project, new: Iterable[Category]) -> None:
    added = categories.add(session.workspace(), project.id, session.actor(), new)
    st.session_state[_DONE] = f"Added {added:,} new {'category' if added == 1 else 'categories'}."
    st.session_state[_ADDED] = st.session_state.get(_ADDED, 0) + 1
    st.rerun()


def _offer_changes(project: Project) -> None:
    listed = {one.name: one for one in project.settings.categories}
    name = st.selectbox(
        "Change a category",
        listed,
        index=None,
        placeholder="Choose one to rename, describe, merge or remove",
        key=f"category-{project.id}",
        width=720,
    )
    if name not in listed:
        return
    one = listed[name]
    keys = [f"{field}-{project.id}-{one}" for field in ("name", "description", "into")]
    place = session.workspace(), project.id, session.actor()

    def save() -> str:
        wanted = Category(*(st.session_state[key] for key in keys[:2]))
        try:
            return f'Saved "{categories.change(*place, one.name, wanted, one).name}".'
        except RncrfError as error:
            typed = ": ".join(filter(None, [wanted.name, wanted.description]))
            raise RncrfError(f'{error} Your "{typed}" was not saved.') from error

    def remove() -> str:
        categories.remove(*place, one.name)
        return f'Removed "{one.name}".'

    def merge() -> str:
        categories.merge(*place, one.name, into := st.session_state[keys[2]])
        return f'"{one.name}" now counts as "{into}".'

    def separate(former_name: str) -> str:
        categories.separate(*place, former_name)
        return f'"{former_name}" is a category again.'

    with st.container(border=True, width=720):
        with st.form(f"change-{project.id}-{one}", border=False):
            st.text_input("Name", name, key=keys[0])
            st.text_input("Description", one.description, key=keys[1])
            with st.container(horizontal=True):
                st.form_submit_button(
                    "Save the category", on_click=partial(_do, save), type="primary"
                )
                st.form_submit_button("Remove", on_click=partial(_do, remove))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            others = [other for other in listed if other != name]
            into = st.selectbox("Merge into", others, index=None, key=keys[2])
            st.button("Merge", disabled=into is None, on_click=partial(_do, merge))
        if one.former_names:
            st.caption("It also has the labels made under these names. Separate one to undo that.")
        with st.container(horizontal=True):
            for old in one.former_names:
                undo = partial(_do, partial(separate, old))
                st.button(f"Separate {plain(old)}", f"old-{old}", on_click=undo)


def _do(change: Callable[[], str]) -> None:
    """As a callback, a click counts even if another's change has taken its button off the page."""
    try:
        st.session_state[_DONE] = change()
    except RncrfError as error:
        st.session_state[_REFUSED] = str(error)
