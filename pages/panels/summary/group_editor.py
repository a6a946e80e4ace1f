"""Renaming, merging and splitting one of a summary's groups."""

from collections.abc import Callable
from typing import Final

import streamlit as st

from annotation.summary import editing, figures
from annotation.summary.grouping import NO_ASPECT
from annotation.summary.selection import Selection
from annotation.wording import counted
from pages.shell import session

_LISTED: Final = 2000


def edit_group(everything: Selection, group: str, then_open: Callable[[str | None], None]) -> None:
    """`then_open` is told the group's new name, or `None` if it may be gone."""
    workspace, actor = session.workspace(), session.actor()
    units = editing.units_of(everything, group)
    if not units:
        return

    def take_name(name: str) -> None:
        with session.plain_errors():
            then_open(editing.rename_group(workspace, everything, actor, group, name))

    with st.popover(counted(len(units), "term"), icon=":material/edit:", key=f"group-{group}"):
        split, merge, rename = st.container(width=380).tabs(["Split", "Merge", "Rename"])
        with split, st.form(f"split-{group}", border=False, clear_on_submit=True):
            moved = st.multiselect(
                "Terms to move out",
                list(units)[:_LISTED],
                format_func=lambda unit: f"{unit or NO_ASPECT} ({units[unit]:,})",
                placeholder=", ".join(list(units)[:4]),
            )
            name = st.text_input("To the group", placeholder="The first term's name")
            if st.form_submit_button("Move"):
                with session.plain_errors():
                    name = name or next(iter(moved), "")
                    editing.split_group(workspace, everything, actor, group, moved, name)
                    st.rerun()
        with merge, st.form(f"merge-{group}", border=False):
            others = [one for one in figures.by_aspect(everything).group[:_LISTED] if one != group]
            other = st.selectbox("Merge into", others, index=None)
            if st.form_submit_button("Merge") and other:
                take_name(other)
        with rename, st.form(f"rename-{group}", border=False):
            name = st.text_input("Name", group)
            if st.form_submit_button("Rename"):
                take_name(name)
        if editing.is_changed(workspace, everything, group) and st.button(
            "Undo the changes to this group", type="tertiary"
        ):
            editing.reset_group(workspace, everything, actor, group)
            then_open(None)
