"""How far the annotators agree, and whose work counts."""

import shlex
from typing import Any

import altair as alt
import orjson
import pandas as pd
import streamlit as st

from annotation.quality import agreement, authorship
from annotation.quality.agreement import (
    DISPUTED_WORDS,
    FIGURES,
    QUAD_FIGURES,
    AgreementReport,
    spelt,
    spelt_value,
)
from annotation.wording import counted
from db.records import Project
from pages.shell import screens, session
from pages.widgets.text import message, plain
from rncrf.metrics.agreement import Agreement
from rncrf.metrics.quad_agreement import QuadAgreement
from rncrf.text.labels import Label

_MEANINGS = {
    "span_f1": "Spans with the same start and end, in percent, over all pairs of annotators.",
    "overlap_f1": "Spans that overlap, matched one to one, in percent.",
    "kappa": "Cohen's kappa on whether a token is inside a span: the mean over the pairs.",
    "alpha": "Krippendorff's alpha on whether a token is inside a span, for everyone at once.",
    "link_f1": "The same aspect and opinion, in percent, over all pairs of annotators.",
    "triplet_f1": "The same aspect, opinion and polarity, in percent.",
    "quad_f1": "The same aspect, opinion, category and polarity, in percent.",
    "polarity_alpha": "Krippendorff's alpha on the polarity, where people marked the same words.",
    "category_alpha": "Krippendorff's alpha on the category, where people marked the same words.",
}
_PAIR_FIGURES = ("span_f1", "overlap_f1", "kappa")


def show() -> None:
    st.title("Agreement", anchor=False)
    project = session.project()
    report = agreement.agreement_report(session.workspace(), project.id, session.actor())
    if report.shared:
        _show_report(report)
    else:
        _explain_how_to_start(project)
    _show_whose_work_counts(project)


def _explain_how_to_start(project: Project) -> None:
    settings = project.settings
    plan = (
        f"{settings.overlap_share:.0%} of the sentences go to {settings.overlap_annotators} "
        "people, so figures will appear as they label."
        if settings.overlap_share
        else "Choose a share of the sentences for several people to label blind."
    )
    command = f"rncrf import FILE --project {shlex.quote(project.name)} --annotator NAME"
    elsewhere = f"Work done elsewhere comes in with `{command}`."
    st.info(message(f"No sentence has two annotators yet. {plan} {elsewhere}"))
    screens.link("settings", "Set the share in Settings")


def _show_report(report: AgreementReport) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"{len(report.annotators)} annotators share {counted(report.shared, 'sentence')}. "
            "The figures are from before adjudication."
        )
        if report.disputed:
            screens.link("adjudicate", f"Adjudicate {report.disputed:,} in dispute")
        st.download_button(
            "JSON",
            orjson.dumps(agreement.report_to_json(report), option=orjson.OPT_INDENT_2),
            "agreement.json",
            "application/json",
            icon=":material/download:",
        )
    labels = sorted(report.labels, key=lambda label: not report.labels[label].pairs)
    titles = [f"{label.capitalize()}s" for label in labels]
    tabs = st.tabs([*titles, "Whole opinions"] if report.quads.figures else titles)
    for label, tab in zip(labels, tabs, strict=False):
        with tab:
            _show_label(label, report.labels[label])
    if report.quads.figures:
        with tabs[-1]:
            _show_quads(report.quads)


def _show_quads(found: QuadAgreement) -> None:
    for column, (name, figure) in zip(
        st.columns(len(QUAD_FIGURES)), found.figures.items(), strict=False
    ):
        column.metric(
            QUAD_FIGURES[name], spelt_value(figure.value, name), help=_MEANINGS[name], border=True
        )
        column.caption(f"{figure.items:,} compared")
    st.caption(f"On {counted(found.sentences, 'sentence')}.")


def _show_label(label: Label, found: Agreement) -> None:
    if not found.pairs:
        st.info(
            f"No two people labelled the same sentence for {label.lower()}s. "
            "Spans that were given and left alone count as nobody's."
        )
        return
    for column, (figure, title) in zip(st.columns(len(FIGURES)), FIGURES.items(), strict=True):
        column.metric(title, spelt(found, figure), help=_MEANINGS[figure], border=True)
    st.caption(f"On {counted(found.sentences, 'sentence')}, of {found.tokens:,} tokens.")

    grid, words = st.columns([3, 2], gap="medium")
    with grid:
        st.subheader("Pair by pair", anchor=False)
        shown = st.segmented_control(
            "Figure",
            _PAIR_FIGURES,
            default=_PAIR_FIGURES[0],
            required=True,
            format_func=FIGURES.__getitem__,
            label_visibility="collapsed",
            key=f"figure-{label}",
        )
        st.altair_chart(_heat_map(found, shown), width="stretch")
    with words:
        st.subheader("Most disputed words", anchor=False)
        if disputed := found.disputed_words[:DISPUTED_WORDS]:
            rows = [(one.word, one.disputed, one.occurrences) for one in disputed]
            table = pd.DataFrame(rows, columns=["Word", "Disputed", "Out of"])
            st.dataframe(table, hide_index=True, height=min(35 * len(rows) + 38, 318))
        else:
            st.caption("Everyone marked the same words.")
    table = _pair_table(found)
    aligned = {name: st.column_config.Column(alignment="right") for name in table.columns[1:]}
    st.dataframe(table, hide_index=True, column_config=aligned)


def _pair_table(found: Agreement) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Pair": f"{pair.first} and {pair.second}",
            "Sentences": pair.sentences,
            "Tokens": pair.tokens,
            "Spans": f"{pair.first_spans:,} and {pair.second_spans:,}",
            "The same": pair.exact_matches,
            "Overlapping": pair.overlap_matches,
            **{FIGURES[figure]: spelt(pair, figure) for figure in _PAIR_FIGURES},
        }
        for pair in found.pairs
    )


def _heat_map(found: Agreement, figure: str) -> Any:
    cells = pd.DataFrame(
        {
            "row": row,
            "column": column,
            "value": getattr(pair, figure),
            "text": spelt(pair, figure),
            "sentences": pair.sentences,
        }
        for pair in found.pairs
        for row, column in ((pair.first, pair.second), (pair.second, pair.first))
    )
    best = 1 if figure == "kappa" else 100
    shades = alt.Scale(domain=[0.4 * best, best], range=["#e6f4f1", "#0b5d56"], clamp=True)
    base = alt.Chart(cells).encode(
        x=alt.X("column:N", title=None, axis=alt.Axis(labelAngle=0, orient="top")),
        y=alt.Y("row:N", title=None),
        tooltip=[
            alt.Tooltip("row:N", title="Annotator"),
            alt.Tooltip("column:N", title="With"),
            alt.Tooltip("text:N", title=FIGURES[figure]),
            alt.Tooltip("sentences:Q", title="Sentences"),
        ],
    )
    squares = base.mark_rect(cornerRadius=4).encode(
        color=alt.Color("value:Q", scale=shades, legend=None)
    )
    ink = alt.when(alt.datum.value > 0.75 * best).then(alt.value("white"))
    figures = base.mark_text(fontSize=15).encode(
        text="text:N", color=ink.otherwise(alt.value("#1c2430"))
    )
    chart = alt.layer(squares, figures).configure_scale(bandPaddingInner=0.05)
    return chart.properties(height=max(260, 44 * cells["row"].nunique()))


def _show_whose_work_counts(project: Project) -> None:
    workspace, actor = session.workspace(), session.actor()
    contributions = authorship.contributions(workspace, project.id, actor)
    if not contributions:
        return
    st.subheader("Whose work counts", anchor=False)
    st.caption(
        "Excluded labels are kept, but play no part in training, export or these figures. "
        "Their sentences go back into the queue."
    )
    for one in contributions:
        with st.container(horizontal=True, vertical_alignment="center", width=560):
            state = " :red-badge[Excluded]" if one.excluded else ""
            st.markdown(
                f"{plain(one.person.name)} :gray[· {counted(one.sentences, 'sentence')}]{state}",
                width="stretch",
            )
            if st.button(
                "Include" if one.excluded else "Exclude",
                key=f"exclude-{one.person.id}-{one.excluded}",
            ):
                with st.spinner("Updating the labels"):
                    authorship.set_excluded(
                        workspace, project.id, actor, one.person.name, not one.excluded
                    )
                st.rerun()
