"""A project's categories: adding, describing, renaming and merging them."""

from collections.abc import Iterable

import streamlit as st

from annotation.labelling import categories
from annotation.labelling.semeval_categories import SEMEVAL_LISTS
from db.records import Category, Project
from pages.shell import session
from pages.widgets.text import plain

_DONE = "categories-done"


def show_categories(project: Project) -> None:
    st.subheader("Categories", anchor=False)
    if done := st.session_state.pop(_DONE, None):
        st.toast(plain(done), icon=":material/check:")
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
    with st.form(f"add-categories-{project.id}-{len(project.settings.categories)}", width=720):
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
    _finish(f"Added {added:,} new {'category' if added == 1 else 'categories'}.")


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
    one, place = listed[name], (session.workspace(), project.id, session.actor())
    with st.container(border=True, width=720), session.plain_errors():
        with st.form(f"change-{project.id}-{one}", border=False):
            wanted = Category(
                st.text_input("Name", name), st.text_input("Description", one.description)
            )
            with st.container(horizontal=True):
                saving = st.form_submit_button("Save the category", type="primary")
                removing = st.form_submit_button("Remove")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            others = [other for other in listed if other != name]
            into = st.selectbox("Merge into", others, index=None, key=f"into-{project.id}-{name}")
            merging = st.button("Merge", disabled=into is None)
        if one.former_names:
            st.caption("It also has the labels made under these names. Separate one to undo that.")
        with st.container(horizontal=True):
            separating = [
                old for old in one.former_names if st.button(f"Separate {plain(old)}", f"old-{old}")
            ]
        if saving:
            _finish(f'Saved "{categories.change(*place, name, wanted).name}".')
        elif removing:
            categories.remove(*place, name)
            _finish(f'Removed "{name}".')
        elif merging and into:
            categories.merge(*place, name, into)
            _finish(f'"{name}" now counts as "{into}".')
        elif separating:
            categories.separate(*place, separating[0])
            _finish(f'"{separating[0]}" is a category again.')


def _finish(done: str) -> None:
    st.session_state[_DONE] = done
    st.rerun()
