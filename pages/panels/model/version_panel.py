"""A project's model versions: choosing the final one, comparing, downloading and pinning."""

from collections.abc import Iterable, Sequence
from functools import partial

import streamlit as st

from annotation import jobs
from annotation.learning import model_versions
from annotation.learning.comparing import compared, request_comparison
from annotation.notices import final_notices
from annotation.project_state import LIVE_PRESETS
from annotation.projects.catalogue import Status
from annotation.wording import counted
from db.records import Job, ModelVersion, Project
from pages.shell import session
from pages.widgets.job_status import show_job
from pages.widgets.text import message
from rncrf.metrics.scoring import Measure
from rncrf.model.record import FINE_TUNING

ROWS_IN_SIGHT = 5


def show_final(state: Status) -> None:
    """Say which model tags and exports, if that is not simply the active one."""
    workspace, project, final = session.workspace(), state.project, state.final
    if final is None:
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            scores = model_versions.scores_of(final)
            figures = "".join(f" {name.capitalize()} F1 {s.f1:.1f}." for name, s in scores.items())
            st.markdown(
                f"**Final model: version {final.version}**, from "
                f"{counted(final.sentences, 'sentence')}.{figures}",
                width="stretch",
            )
            if st.button("Use the newest instead"):
                with session.plain_errors():
                    model_versions.choose_final(workspace, project.id, session.actor(), None)
                    st.rerun()
        since = project.label_revision - final.label_revision
        changed = f" It has not learnt the {counted(since, 'change')} to the labels since."
        st.caption(
            "Tagging, the Summary and exported predictions use it, while the newest version "
            f"goes on suggesting.{changed if since > 0 else ''}"
        )
        for notice in final_notices(project, final):
            st.warning(message(notice), icon=":material/info:")


def show_comparison(project: Project) -> None:
    workspace = session.workspace()
    job = jobs.latest(workspace, project.id, "compare")
    show_job(workspace, session.actor(), job)
    if job and job.state == "done":
        _show_verdict(job)


def _show_verdict(job: Job) -> None:
    contest, verdict = compared(job)
    first, second = (f"Version {side}" for side in (contest.first, contest.second))
    st.subheader(f"{first} against {second.lower()}", anchor=False)
    rows = [
        {
            "Label": label.capitalize(),
            f"{first} F1": f"{found.first.f1:.1f}",
            f"{second} F1": f"{found.second.f1:.1f}",
            "Difference": f"{found.difference:+.1f}",
            "p": f"{found.p_value:.4f}",
            "Reading": f"{first if found.difference > 0 else second} is better"
            if found.is_significant
            else "Could be chance",
        }
        for label, found in verdict.by_label.items()
    ]
    st.table(rows, hide_index=True)
    st.caption(
        f"Approximate randomisation, on the {counted(verdict.sentences, 'test sentence')} that "
        "were labelled when it ran. It covers the luck of the test set, not that of the seed."
    )


def show_versions(versions: Sequence[ModelVersion], state: Status) -> None:
    project = state.project
    measures = dict.fromkeys(name for one in versions for name in model_versions.scores_of(one))
    rows = [_row(one, project, measures) for one in reversed(versions)]
    st.dataframe(rows, hide_index=True, height=35 * min(len(rows), ROWS_IN_SIGHT) + 38)
    kept = {one.version: one for one in reversed(versions) if one.folder}
    # A retrain changes the list, and must not change what the buttons are about.
    remembered = f"version-{project.id}"
    numbers, in_use = list(kept), state.final or state.model
    wanted = st.session_state.get(remembered, in_use and in_use.version)
    key = f"versions-{project.id}-{wanted}-{numbers}"
    with st.container(horizontal=True, vertical_alignment="center"):
        number = st.selectbox(
            "Version",
            numbers,
            numbers.index(wanted) if wanted in kept else 0,
            "Version {}".format,
            key=key,
            on_change=lambda: st.session_state.update({remembered: st.session_state[key]}),
            label_visibility="collapsed",
            width=160,
        )
        _show_actions(kept[number], state)


def _show_actions(chosen: ModelVersion, state: Status) -> None:
    """Each key names the version, so that a click counts only for the one that was shown."""
    workspace, actor, project = session.workspace(), session.actor(), state.project
    pack = partial(model_versions.zipped, workspace, actor, chosen)
    with session.plain_errors():
        st.download_button(
            "Download the model",
            # Streamlit soon drops a file made on demand, so only a large one waits for the click.
            pack() if chosen.preset in LIVE_PRESETS else pack,
            f"model-{chosen.version}.zip",
            "application/zip",
            on_click="ignore",
            icon=":material/download:",
        )
    final = st.button(
        "Make it final",
        key=f"final-{chosen.id}",
        icon=":material/flag:",
        help="Use it for tagging, the Summary and exported predictions, whatever is retrained.",
        disabled=chosen.version == project.settings.final_model,
    )
    rival = state.model if state.model and state.model.id != chosen.id else None
    tested = any(state.test.labelled.values())
    compare = st.button(
        f"Compare with version {rival.version}" if rival else "Compare",
        key=f"compare-{chosen.id}",
        icon=":material/balance:",
        help=None if tested else "It needs labelled test sentences.",
        disabled=not (rival and tested),
    )
    pin = st.button(
        "Stop keeping it" if chosen.pinned else "Keep it",
        key=f"pin-{chosen.id}",
        icon=":material/keep:",
        help=f"Otherwise only the last {model_versions.RECENT_KEPT} and those in use are kept.",
    )
    with session.plain_errors():
        if final:
            model_versions.choose_final(workspace, project.id, actor, chosen.version)
        if compare and rival:
            request_comparison(workspace, project.id, actor, chosen, rival)
        if pin:
            model_versions.pin(workspace, project.id, actor, chosen.id, not chosen.pinned)
        if final or compare or pin:
            st.rerun()


def _row(version: ModelVersion, project: Project, measures: Iterable[Measure]) -> dict[str, object]:
    scores = model_versions.scores_of(version)
    states = {
        "suggests": version.id == project.model_id,
        "final": version.version == project.settings.final_model,
        "kept": version.pinned,
    }
    return {
        "Version": version.version,
        "State": ", ".join(name for name, holds in states.items() if holds),
        "Preset": version.preset,
        "Trained": _fit(version),
        "Sentences": version.sentences,
        **{
            f"{measure.capitalize()} F1": f"{scores[measure].f1:.1f}" if measure in scores else ""
            for measure in measures
        },
        "Seconds": round(version.seconds, 1),
    }


def _fit(version: ModelVersion) -> str:
    if tuned := version.figures.get(FINE_TUNING):
        again = f" after {counted(tuned['attempts'], 'attempt')}" if tuned["attempts"] > 1 else ""
        kept = f"fine-tuned, epoch {tuned['epoch']}" if tuned["epoch"] else "best before tuning"
        return kept + again
    return "further" if version.warm else f"from {version.base or 'scratch'}"
