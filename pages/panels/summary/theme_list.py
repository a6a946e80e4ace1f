"""The common complaints and praise, and the sentences of one of them."""

from typing import Final

import streamlit as st

from annotation.summary.mentions import SIGNS
from annotation.summary.selection import Selection
from annotation.summary.themes import editing, listing
from annotation.summary.themes.listing import Listed
from annotation.wording import counted
from pages.panels.summary.summary_details import (
    DETAILS,
    OPENED,
    PAGE_SIZE,
    THEME,
    ask_page,
    first_on_page,
    show_back,
)
from pages.shell import session
from pages.shell.address import go
from pages.widgets.text import message, plain

ALL_OF: Final = "all"
"""The entry of the address that names the list to show in full."""
SHOWN_AT_FIRST: Final = 6
MOST_SHOWN: Final = 150


def show_themes(selection: Selection) -> None:
    if reason := listing.why_absent(selection):
        st.info(message(reason), icon=":material/info:")
        return
    for column, sign in zip(st.columns([3, 2], gap="medium"), listing.TITLES, strict=True):
        with column.container(key=f"themes-{sign}", gap="xxsmall"):
            _show_list(selection, sign)


def show_theme(everything: Selection, selection: Selection, number: int) -> None:
    workspace, theme = session.workspace(), selection.themes.get(number)
    if theme is None:
        show_back()
        st.info("That group is gone. It may have been merged into another.")
        return
    total = len(members := listing.members(selection, number))
    typical = listing.quotes(workspace, selection if total else everything, number, 0, 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        show_back()
        title = theme.name or (f"“{typical[0].text}”" if typical else "")
        st.subheader(plain(title), anchor=False, width="stretch")
        _edit(everything, number)
    if not total:
        st.info("None of its sentences matches the filters.")
        return
    reviews = members.drop_duplicates("review")
    stars = f", with {reviews.stars.mean():.1f} stars on average" if reviews.stars.any() else ""
    st.markdown(f"{counted(len(reviews), 'review')}{stars}. The most typical come first.")
    with st.container(gap="xsmall"):
        for quote in listing.quotes(workspace, selection, number, first_on_page(total), PAGE_SIZE):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button("Fix", key=f"open-{quote.key}", on_click=go, kwargs={OPENED: quote.key})
                before, after = quote.sentence[: quote.start], quote.sentence[quote.end :]
                parts = (_faint(before), plain(quote.text), _faint(after))
                st.markdown(" ".join(parts).strip(), width="stretch")
                st.caption(f"{quote.stars:g} ★" if quote.stars else "", width=50)
    ask_page(total)


def _show_list(selection: Selection, sign: str) -> None:
    workspace, is_full = session.workspace(), st.query_params.get(ALL_OF) == sign
    st.subheader(listing.TITLES[sign], anchor=False)
    shown = listing.common(workspace, selection, sign, MOST_SHOWN if is_full else SHOWN_AT_FIRST)
    for one in shown:
        _show_line(one)
    hidden = listing.common(workspace, selection, sign, MOST_SHOWN, hidden=True)
    if is_full and hidden:
        st.caption("Hidden, here and in the report:")
        for one in hidden:
            _show_line(one)
    st.caption(listing.coverage(selection, sign, shown))
    if is_full:
        st.button(
            "Show fewer", type="tertiary", key=f"fewer-{sign}", on_click=go, kwargs={ALL_OF: None}
        )
    elif hidden or len(shown) < listing.how_many(selection, sign):
        st.button(
            "Show more", type="tertiary", key=f"more-{sign}", on_click=go, kwargs={ALL_OF: sign}
        )


def _show_line(one: Listed) -> None:
    text = one.name or f"“{one.quote.text}”"
    st.button(
        f"{plain(text)} **{one.figures}**",
        key=f"theme-{one.number}",
        type="tertiary",
        width="stretch",
        wrap=True,
        on_click=go,
        kwargs={THEME: one.number},
    )


def _edit(everything: Selection, number: int) -> None:
    workspace, theme = session.workspace(), everything.themes[number]
    which = (workspace, everything.project.id, session.actor(), number)
    with (
        st.popover("Change", icon=":material/edit:", key=f"change-{number}"),
        session.plain_errors(),
    ):
        rename, merge = st.container(width=380).tabs(["Rename", "Merge"])
        with rename, st.form(f"rename-theme-{number}", border=False):
            name = st.text_input("Name", theme.name or "", placeholder="Its most typical sentence")
            if st.form_submit_button("Rename"):
                editing.rename_theme(*which, name)
                st.rerun()
        with merge, st.form(f"merge-theme-{number}", border=False):
            listed = listing.common(workspace, everything, SIGNS[theme.sign])
            others = {one.number: one.text for one in listed if one.number != number}
            other = st.selectbox("Merge into", others, index=None, format_func=others.__getitem__)
            if st.form_submit_button("Merge") and other:
                editing.merge_themes(*which, other)
                go(**dict.fromkeys(DETAILS) | {THEME: other})
                st.rerun()
        if st.button(
            "Show in the list again" if theme.hidden else "Hide from the list", type="tertiary"
        ):
            editing.hide_theme(*which, hidden=not theme.hidden)
            go(**dict.fromkeys(DETAILS))
            st.rerun()
        if editing.has_merged(workspace, everything.project.id, number) and st.button(
            "Undo the merges into it", type="tertiary"
        ):
            editing.separate_themes(*which)
            st.rerun()


def _faint(text: str) -> str:
    return f":gray[{plain(text)}]" if text.strip() else ""
