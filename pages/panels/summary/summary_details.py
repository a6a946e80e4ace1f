"""The sentences behind one of the Summary screen's numbers."""

from typing import Any, Final

import streamlit as st

from annotation.summary import charts, evidence, figures
from annotation.summary.columns import PERIODS, Bins
from annotation.summary.evidence import Example
from annotation.summary.grouping import NO_ASPECT
from annotation.summary.mentions import SIGNS
from annotation.summary.selection import Selection
from annotation.wording import counted
from pages import labeller
from pages.panels.summary.group_editor import edit_group
from pages.shell import screens, session
from pages.shell.address import ask_in_address, go
from pages.widgets import marked_text
from pages.widgets.text import plain

ASPECT, SIGN, BIN, PAGE, OPENED = "aspect", "polarity", "in", "page", "sentence"
THEME: Final = "group"
DETAILS: Final = (ASPECT, SIGN, BIN, PAGE, OPENED, THEME)
"""The entries of the address that open this view."""
PAGE_SIZE: Final = 10
_ALL: Final = "all"
_ORDERS: Final = ("Surest first", "Least sure first")


def open_details(group: str | None = None, sign: str | None = None, bin: str | None = None) -> None:
    group = st.query_params.get(ASPECT) if group is None else group
    go(**dict.fromkeys(DETAILS) | {ASPECT: group, SIGN: sign or _ALL, BIN: bin})


def draw(chart: Any, name: str) -> None:
    """A click on one of `annotation.summary.charts` opens the mark's sentences."""
    key = f"chart-{name}"

    def picked() -> None:
        for mark in st.session_state[key].selection.get(charts.PICKED, ()):
            chosen = (mark.get(field) for field in charts.PICKED_FIELDS)
            open_details(*(None if one == charts.EVERY else one for one in chosen))

    st.altair_chart(chart, width="stretch", key=key, on_select=picked)


def show_comparison(selection: Selection, by: str, bins: Bins) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"By {plain(by)}", anchor=False)
        if bins.period:
            ask_in_address(
                st.segmented_control,
                "period",
                "Period",
                PERIODS,
                (BIN,),
                bins.period,
                format_func=str.capitalize,
            )
    counts = figures.by_column(selection, bins)
    for number, chart in enumerate(charts.comparison(counts, bins)):
        draw(chart, f"comparison-{number}")
    if left_out := figures.left_out(counts, bins):
        st.caption(left_out)


def show_back() -> None:
    st.button(
        "Back",
        icon=":material/arrow_back:",
        type="tertiary",
        on_click=go,
        kwargs=dict.fromkeys(DETAILS),
    )


def first_on_page(total: int) -> int:
    return (_page_of(total)[0] - 1) * PAGE_SIZE


def ask_page(total: int) -> None:
    page, pages = _page_of(total)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Previous", disabled=page == 1, on_click=go, kwargs={PAGE: page - 1})
        st.button("Next", disabled=page == pages, on_click=go, kwargs={PAGE: page + 1})
        st.caption(f"Page {page:,} of {pages:,} · {counted(total, 'sentence')}.")


def show_details(
    everything: Selection, selection: Selection, by: str | None, bins: Bins | None
) -> None:
    group, bin = st.query_params.get(ASPECT), st.query_params.get(BIN) if bins else None
    title = plain("All aspects" if group is None else group)
    if bins and bin is not None:
        selection = selection.in_bin(bins, bin)
        title += " · " + plain(f"{by}: {bin or '(empty)'}")
    selection = selection.about(group)
    with st.container(horizontal=True, vertical_alignment="center"):
        show_back()
        st.header(title, anchor=False)
        if group not in (None, NO_ASPECT):
            edit_group(everything, str(group), _reopen)
        wants_more = st.button(
            "Label more about this",
            icon=":material/ink_highlighter:",
            help=f"Put the {evidence.WANTED} least sure of these at the head of the queue",
        )
    if selection.mentions.empty:
        st.info("Nothing here matches. The filters, the labels or the groups may have changed.")
        return
    _describe(selection, group)
    if bins and bin is None and group is not None:
        show_comparison(selection, str(by), bins)
    selection, surest = _ask_which(selection)
    if wants_more:
        if evidence.label_more(session.workspace(), selection, session.actor()):
            screens.go_to("label")
        st.info("None of these sentences is waiting for a label.")
    _show_sentences(selection, surest)


def _reopen(group: str | None) -> None:
    go(**dict.fromkeys(DETAILS) | {ASPECT: group})
    st.rerun()


def _describe(selection: Selection, group: str | None) -> None:
    row = figures.overall(selection)
    lines = [f"{counted(row.mentions, 'mention')}, of which {figures.interval(row)} are negative."]
    for sign, verb in (("positive", "Praised"), ("negative", "Criticised")) if group else ():
        if words := figures.opinion_words(selection, [str(group)], sign, 8)[str(group)]:
            lines.append(
                f"**{verb} as** {plain(', '.join(f'{word} ({n:,})' for word, n in words))}"
            )
    st.markdown("  \n".join(lines))


def _ask_which(selection: Selection) -> tuple[Selection, bool]:
    counts = {_ALL: len(selection.mentions), **figures.headline(selection)}
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        sign = ask_in_address(
            st.segmented_control,
            SIGN,
            "Polarity",
            (_ALL, *reversed(SIGNS)),
            (PAGE,),
            _ALL,
            required=True,
            format_func=lambda one: f"{one.capitalize()} · {counts[one]:,}",
        )
        order = ask_in_address(
            st.selectbox, "order", "Order", _ORDERS, (PAGE,), _ORDERS[0], width=170
        )
    return selection.about(None, sign if sign in SIGNS else None), order == _ORDERS[0]


def _show_sentences(selection: Selection, surest: bool) -> None:
    total = selection.mentions.key.nunique()
    first = first_on_page(total)
    marked_text.add_style()
    with st.container(gap="xsmall"):
        for one in evidence.examples(
            session.workspace(), selection, first, PAGE_SIZE, surest=surest
        ):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button("Fix", key=f"open-{one.key}", on_click=go, kwargs={OPENED: one.key})
                marked_text.show_marked(one.sentence.text, one.spans)
                st.caption(_origin(one), width=130, text_alignment="right")
    ask_page(total)


def _page_of(total: int) -> tuple[int, int]:
    pages = max(-(-total // PAGE_SIZE), 1)
    return min(number_in_address(PAGE) or 1, pages), pages


def _origin(example: Example) -> str:
    if not any(one.predicted for one in example.mentions):
        return "labelled"
    return "predicted" + (f" · {example.confidence:.0%}" if example.confidence else "")


def show_editor(everything: Selection, key: int) -> None:
    st.button(
        "Back to the list",
        key=labeller.LEAVES_EDITOR,
        icon=":material/arrow_back:",
        type="tertiary",
        on_click=go,
        kwargs={OPENED: None},
    )
    task = evidence.task_to_correct(session.workspace(), everything, session.person(), key)
    labeller.edit_sentence(task, key=f"correct-{key}", parts=frozenset({"links", "polarities"}))
    st.caption(
        "Saving makes it your label. The summary counts it at once, and the next retrain learns it."
    )
    if details := [f"{name}: {value}" for name, value in task.sentence.columns.items() if value]:
        st.caption(plain(" · ".join(details)))


def number_in_address(name: str) -> int:
    text = st.query_params.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 18 else 0
