"""What the reviews say, by aspect and by any column of their files."""

import io
import re
from functools import partial
from pathlib import Path
from typing import Any, Final

import streamlit as st

from annotation import jobs
from annotation.summary import charts, evidence, figures, provenance
from annotation.summary.columns import PERIODS, Bins, Period
from annotation.summary.figures import SORTS, Sort
from annotation.summary.freshness import is_unaware_of_its_check, what_is_behind
from annotation.summary.grouping import NO_ASPECT
from annotation.summary.mentions import SIGNS
from annotation.summary.report import report_html
from annotation.summary.selection import Selection, read_summary
from annotation.wording import counted
from annotation.workspace import Workspace
from db.records import Project
from pages.panels.summary.summary_details import (
    ASPECT,
    BIN,
    DETAILS,
    OPENED,
    PAGE,
    THEME,
    draw,
    number_in_address,
    open_details,
    show_comparison,
    show_details,
    show_editor,
)
from pages.panels.summary.theme_list import show_theme, show_themes
from pages.panels.summary.trust import show_trust
from pages.shell import screens, session
from pages.shell.address import ask_in_address, go
from pages.widgets.column_filters import ask_filters, has_clear_dates
from pages.widgets.job_status import show_job
from pages.widgets.text import message, plain

SORT: Final = "sort"
SORT_NAMES: Final = {"mentions": "Most mentioned", "complaints": "Most criticised"}
TOP_ASPECTS: Final = ("15", "40", "100")
LISTED_ASPECTS: Final = 2000
LARGEST_TABLE: Final = 50_000
"""More mentions than this would keep the web process busy for several seconds."""


def show() -> None:
    st.title("Summary", anchor=False)
    project = session.project()
    if not project.last_parsed:
        st.info("Import some reviews, and this screen shows what they say. It needs no labels.")
        screens.link("data", "Import reviews")
        return
    st.html(Path(__file__).with_name("panels") / "summary" / "summary.css")
    everything = read_summary(session.workspace(), project.id, session.actor())
    with st.container():
        _keep_up_to_date(project, everything)
    if everything is None:
        return
    names = everything.columns.names
    with st.container(horizontal=True, vertical_alignment="center"):
        aspects = st.container(width=210)
        by = _ask("by", "Compare by", names, (BIN, PAGE, OPENED)) if names else None
        selection = everything.where(ask_filters(everything.columns, PAGE, OPENED))
        st.caption(plain(str(selection.filters)), width="stretch")
        downloads = st.popover(
            "Download", icon=":material/download:", key="downloads", on_change="rerun"
        )
    sort = next((one for one in SORTS if one == st.query_params.get(SORT)), SORTS[0])
    counts = figures.by_aspect(selection, sort)
    with aspects:
        listed = dict.fromkeys([*counts.group[:LISTED_ASPECTS], *st.query_params.get_all(ASPECT)])
        _ask(ASPECT, "Find an aspect", list(listed), DETAILS)
    period = next((one for one in PERIODS if one == st.query_params.get("period")), None)
    bins = None
    if by is not None and has_clear_dates(selection.columns[by], selection.filters, "order"):
        bins = selection.columns[by].bins(selection.filters.order, period, selection.sentences.row)
    if downloads.open:
        with downloads:
            _offer_downloads(selection, by if bins else None, period, sort)
    if key := number_in_address(OPENED):
        show_editor(everything, key)
    elif number := number_in_address(THEME):
        show_theme(everything, selection, number)
    elif any(name in st.query_params for name in DETAILS):
        show_details(everything, selection, by, bins)
    elif selection.sentences.empty:
        none = "No sentence matches. Try clearing a filter."
        st.info(" ".join(provenance.details(selection)) if len(selection.withheld) else none)
    else:
        _show_overview(selection, counts, by, bins)


def _show_overview(selection: Selection, counts: Any, by: str | None, bins: Bins | None) -> None:
    named = counts[counts.group != NO_ASPECT]
    if len(counts):
        _show_headline(selection)
    show_trust(selection)
    if not bins:
        show_themes(selection)
    if counts.empty:
        sentences = counted(len(selection.sentences), "sentence")
        st.info(f"No aspect or opinion was found in {sentences}.")
    elif bins:
        _compare(selection, named, str(by), bins)
    else:
        _show_aspects(selection, named, int(counts.mentions.sum() - named.mentions.sum()))
    st.caption(
        f"{plain(' '.join(provenance.details(selection)))} Intervals are 95%, and shares of fewer "
        f"than {figures.FEW_MENTIONS} mentions are faint. Click a figure for its sentences."
    )


def _ask(name: str, label: str, choices: list[str], outdated: tuple[str, ...]) -> Any:
    return ask_in_address(
        st.selectbox, name, label, choices, outdated, index=None, placeholder=label, width=210
    )


def _keep_up_to_date(project: Project, everything: Selection | None) -> None:
    """New sentences are read unasked. A newer model waits for a click, to keep figures still."""
    workspace, actor = session.workspace(), session.actor()
    job = jobs.latest(workspace, project.id, "summary")
    # Test sentences come one by one, so only a finished audit is read unasked.
    is_checked = everything and everything.is_audited and is_unaware_of_its_check(everything)
    state = (
        project.id,
        project.last_parsed,
        everything.sample if everything and is_checked else None,
    )
    is_due = everything is None or everything.uncounted or is_checked
    if (
        is_due
        and (job is None or job.state == "done")
        and st.session_state.get("summarised") != state
    ):
        st.session_state["summarised"] = state
        job = jobs.request(workspace, project.id, actor, "summary")
    behind = what_is_behind(everything) if everything else ["The reviews have not been read yet."]
    if job and (job.pending or behind):
        show_job(workspace, actor, job)
    if behind and not (job and job.pending):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(plain(" ".join(behind)), width="stretch")
            if st.button("Update", icon=":material/refresh:"):
                jobs.request(workspace, project.id, actor, "summary")
                st.rerun()


def _show_headline(selection: Selection) -> None:
    signs = figures.headline(selection)
    total = sum(signs.values())
    with st.container(horizontal=True, key="tiles"):
        label = f"Mentions **{total:,}**"
        st.button(label, width="stretch", on_click=open_details, key="tile-all")
        for sign, count in reversed(signs.items()):
            share = figures.overall(selection, SIGNS.index(sign)).share
            label = f"{sign.capitalize()} · {count:,} **{share:.0%}**"
            st.button(
                label, width="stretch", on_click=open_details, args=(None, sign), key=f"tile-{sign}"
            )


def _show_aspects(selection: Selection, named: Any, unnamed: int) -> None:
    chosen = st.query_params.get("top")
    top = int(chosen if chosen in TOP_ASPECTS else TOP_ASPECTS[0])
    if len(named):
        _ask_sort("Aspects")
        draw(charts.aspect_bars(selection, named.head(top)), "aspects")
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(named) > int(TOP_ASPECTS[0]):
            ask_in_address(
                st.segmented_control,
                "top",
                "Aspects shown",
                TOP_ASPECTS,
                usual=TOP_ASPECTS[0],
                format_func="Top {}".format,
            )
            st.caption(f"of {counted(len(named), 'aspect')}", width="stretch")
        if unnamed:
            label = f"{counted(unnamed, 'more mention')} with no aspect named"
            st.button(label, type="tertiary", on_click=partial(go, **{ASPECT: NO_ASPECT}))


def _compare(selection: Selection, named: Any, by: str, bins: Bins) -> None:
    show_comparison(selection, by, bins)
    if len(named):
        _ask_sort("Negative share of each aspect")
        aspects = list(named.group[: figures.GRID_ASPECTS])
        ink = "#e6eaf0" if st.context.theme.type == "dark" else "#1c2430"
        draw(charts.grid(figures.grid(selection, bins, aspects), aspects, ink), "grid")
        st.caption(
            f"For up to {figures.GRID_VALUES} of the most mentioned values. Find an aspect to see "
            "more of them."
        )


def _ask_sort(title: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False)
        ask_in_address(
            st.segmented_control,
            SORT,
            "Order of the aspects",
            SORTS,
            usual=SORTS[0],
            required=True,
            format_func=SORT_NAMES.__getitem__,
        )


def _offer_downloads(
    selection: Selection, by: str | None, period: Period | None, sort: Sort
) -> None:
    """The files are made as the menu opens.

    Streamlit drops one that is made on a click after two more runs, and a job's bar makes those.
    """
    workspace = session.workspace()
    stem = re.sub(r"\W+", "-", f"{selection.project.name} summary").strip("-")
    report = report_html(workspace, selection, by, period, sort)
    st.download_button(
        "Report, as one HTML file",
        report,
        f"{stem}.html",
        "text/html",
        on_click="ignore",
        width="stretch",
    )
    if len(selection.mentions) > LARGEST_TABLE:
        st.caption(
            message(
                f"For a table of over {LARGEST_TABLE:,} mentions, run "
                "`rncrf summary --project NAME --table FILE.csv`."
            )
        )
    else:
        table = _table(workspace, selection)
        st.download_button(
            "Every mention, as CSV",
            table,
            f"{stem}.csv",
            "text/csv",
            on_click="ignore",
            width="stretch",
        )


def _table(workspace: Workspace, selection: Selection) -> bytes:
    out = io.BytesIO()
    evidence.write_table(workspace, selection, out)
    return out.getvalue()
