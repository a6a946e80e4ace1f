"""Starting a simulation, and reading its curves."""

from typing import Final

import streamlit as st

from annotation import jobs
from annotation.job_arguments import arguments_of
from annotation.learning import simulations
from annotation.workspace import Workspace
from db.records import Person, Project
from pages.panels.progress import progress_charts
from pages.shell import session
from pages.widgets.job_status import show_job
from pages.widgets.text import plain
from rncrf.active.curves import findings, finished_heading, finished_table, summarise, table
from rncrf.active.simulation import CHECKPOINTS, Mode
from rncrf.active.strategies import DEFAULT_STRATEGY, RANDOM, STRATEGIES
from rncrf.active.study import MOST_SEEDS, Plan, Study

MODES: Final[dict[Mode, str]] = {
    "from-nothing": "Both labels to find",
    "aspects-given": "Aspects given",
}


def show(workspace: Workspace, project: Project, actor: Person | None) -> None:
    st.write(
        "Does active learning save work on your data? A simulation hides the project's labels and "
        "reveals them as each strategy asks, with the app's own ranking and retraining. It is most "
        "telling on labels that were imported or chosen at random."
    )
    _form(workspace, project, actor)
    if job := jobs.latest(workspace, project.id, simulations.JOB_KIND):
        show_job(workspace, actor, job)
    with session.plain_errors():
        found = simulations.studies(workspace, project.id, actor)
        modes = sorted(MODES, key=lambda mode: job is None or mode != arguments_of(job, Plan).mode)
        shown = [(study, mode) for study in found for mode in modes if study.runs_of(mode)]
        if shown:
            _results(shown)


def _form(workspace: Workspace, project: Project, actor: Person | None) -> None:
    usual = Plan()
    with st.form("simulation"):
        strategies = st.multiselect(
            "Strategies",
            STRATEGIES,
            default=list(dict.fromkeys([RANDOM, project.settings.strategy or DEFAULT_STRATEGY])),
            format_func=lambda name: STRATEGIES[name].title,
        )
        start, seeds_column, extent = st.columns(3)
        mode = start.selectbox("Start", MODES, format_func=MODES.__getitem__)
        seeds = seeds_column.number_input("Seeds", 1, MOST_SEEDS, usual.seeds)
        up_to = extent.selectbox(
            "Up to",
            CHECKPOINTS,
            index=CHECKPOINTS.index(usual.up_to),
            format_func="{}% checked".format,
        )
        if st.form_submit_button("Simulate", type="primary"):
            with session.plain_errors():
                plan = Plan(mode, strategies, seeds, up_to)
                simulations.request_simulation(workspace, project.id, actor, plan)


def _results(shown: list[tuple[Study, Mode]]) -> None:
    titles = [
        f"{place}. {MODES[mode]}, {study.sentences:,} sentences, {study.preset} preset"
        for place, (study, mode) in enumerate(shown, 1)
    ]
    study, mode = shown[titles.index(st.selectbox("Results", titles))]
    summary = summarise(study, mode)
    if summary.finished_measure:
        st.write(finished_heading(summary))
        st.dataframe(finished_table(summary), hide_index=True, placeholder="")
    st.write("The model's own F1 on test sentences:")
    costs = progress_charts.COSTS
    cost = st.segmented_control("Cost", costs, default="tokens", format_func=costs.__getitem__)
    st.altair_chart(progress_charts.simulated_curves(summary, cost or "tokens"), width="stretch")
    st.caption(
        f"{summary.measure}: the mean of the seeds, within one standard error. "
        f"{plain(study.description)}"
    )
    st.markdown("\n".join(f"- {plain(line)}" for line in findings(summary)))
    with st.expander("All figures"):
        st.dataframe(table(summary), hide_index=True, placeholder="")
