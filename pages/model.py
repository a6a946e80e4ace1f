"""Retraining the model, how good it is, and trying it on a sentence. The rest is under tabs."""

from collections.abc import Sequence

import streamlit as st

from annotation import jobs
from annotation.job_arguments import TypedSentence
from annotation.learning import model_versions
from annotation.learning.bases import base_of
from annotation.learning.learning_curve import points_of
from annotation.learning.predicting import tried
from annotation.notices import notices, parser_notice
from annotation.project_state import has_base
from annotation.projects.catalogue import Status, status
from annotation.wording import counted
from db.records import ModelVersion, Project
from pages import labeller
from pages.panels.model import model_charts
from pages.panels.model.base_picker import show_base_picker
from pages.panels.model.mistake_list import show_mistakes
from pages.panels.model.suggestion_sources import show_suggestion_sources
from pages.panels.model.training_form import request_retrain, show_training_form
from pages.panels.model.version_panel import show_comparison, show_final, show_versions
from pages.shell import screens, session
from pages.widgets.job_status import rerun_when_started, show_job
from pages.widgets.text import message, plain
from rncrf.active.ranking import MINIMUM_EXAMPLES
from rncrf.formats.files.limits import SENTENCE_CHARACTERS
from rncrf.text.labels import BOTH


def show() -> None:
    state = status(session.workspace(), session.project().id)
    # Each part has a container, or a job that comes and goes would redraw all that is below it.
    with st.container():
        _show_retraining(state)
    with st.container():
        if state.model:
            _show_quality(state.model, state)
        else:
            _explain_no_model(state)
        show_final(state)
    with st.container():
        if state.model or has_base(state.project):
            _show_try(state.project)
    _show_the_rest(state)


def _show_retraining(state: Status) -> None:
    workspace, actor, project = session.workspace(), session.actor(), state.project
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Model", anchor=False, width="content")
        st.caption(_standing(state), width="stretch")
        clicked = st.button("Retrain", type="primary", icon=":material/sync:")
    if clicked:
        with session.plain_errors():
            request_retrain(state)
    for kind in ("retrain", "train", "rank"):
        job = jobs.latest(workspace, project.id, kind)
        if job is None or (kind == "rank" and job.state != "failed"):
            continue
        # An old failure is no news once a later run has worked.
        if job.pending or not state.model or job.created_at > state.model.created_at:
            show_job(workspace, actor, job)
    rerun_when_started(workspace, project.id, "retrain", "train", "compare")


def _standing(state: Status) -> str:
    model, every = state.model, state.project.settings.retrain_every
    if model is None:
        return ""
    by_itself = f" It retrains by itself every {counted(every, 'label')}." if every else ""
    return f"Version {model.version} learnt from {counted(model.sentences, 'sentence')}.{by_itself}"


def _explain_no_model(state: Status) -> None:
    if not state.total.sentences:
        st.info("There is no model yet, and no sentences to learn from.")
        screens.link("data", "Import sentences")
        return
    base = base_of(session.workspace(), state.project)
    st.info(
        plain(f"There is no model of its own yet. Until a few labels are in, {base.name} suggests.")
        if base
        else "There is no model yet. It starts to suggest a label once about "
        f"{MINIMUM_EXAMPLES} sentences have spans of it."
    )
    screens.link("label", "Label sentences")


def _show_quality(model: ModelVersion, state: Status) -> None:
    scores = model_versions.scores_of(model)
    intervals = {point.label: point for point in points_of(model)}
    with st.container(horizontal=True):
        for measure, score in scores.items():
            interval = tested = None
            if point := intervals.get(measure):
                interval = f"{point.low:.0f} to {point.high:.0f}"
                tested = f"on {counted(point.test_sentences, 'test sentence')}"
            st.metric(
                f"{measure.capitalize()} F1",
                f"{score.f1:.1f}",
                interval,
                delta_color="off",
                delta_arrow="off",
                delta_description=tested,
                help="Out of 100, with its 95% interval. A term counts only if it is exact.",
                border=True,
            )
    if model.ready and not scores:
        st.info(
            "Its score appears at the next retrain."
            if any(state.test.labelled.values())
            else "To see how good it is, label some test sentences or import a test file."
        )
    for notice in notices(state.project, model):
        if notice == parser_notice(state.project):
            st.caption(message(notice))
        else:
            st.warning(message(notice), icon=":material/info:")
    for label in sorted(BOTH - model.ready):
        st.caption(
            f"It suggests no {label.lower()}s until {MINIMUM_EXAMPLES} training sentences have one."
        )


def _show_try(project: Project) -> None:
    workspace, actor = session.workspace(), session.actor()
    remembered = f"tried-{project.id}"
    with (
        st.form("try", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        text = st.text_input(
            "Try a sentence",
            placeholder="The ramen was rich, but our waiter seemed bored.",
            max_chars=SENTENCE_CHARACTERS,
        )
        if st.form_submit_button("Tag it") and text.strip():
            asked = jobs.request(workspace, project.id, actor, "try", TypedSentence(text))
            st.session_state[remembered] = asked.id
    job = jobs.get(workspace, st.session_state.get(remembered, 0))
    show_job(workspace, actor, job)
    if job and job.state == "done":
        sentence, found = tried(job)
        shown = found if project.settings.parts else found.only_parts(())
        labeller.show_sentence(sentence, key="tried", predicted=shown)
        st.caption(plain(f"Tagged by {job.result['by']}."))


def _show_the_rest(state: Status) -> None:
    mistakes, versions, training, suggestions = st.tabs(
        ["Mistakes", "Versions", "Training", "Suggestions"], key="model-tab", on_change="rerun"
    )
    if mistakes.open:
        with mistakes:
            show_mistakes(state)
    if versions.open:
        with versions:
            _show_history(state)
    if training.open:
        with training:
            with st.container():
                show_training_form(state)
            show_base_picker(state.project)
    if suggestions.open:
        with suggestions:
            show_suggestion_sources(state.project)


def _show_history(state: Status) -> None:
    if state.model is None:
        st.caption("Each retrain adds a version here, to download, compare or make final.")
        return
    versions = model_versions.versions(session.workspace(), state.project.id)
    show_versions(versions, state)
    with st.container():
        show_comparison(state.project)
    _show_charts(versions, state.model)


def _show_charts(versions: Sequence[ModelVersion], active: ModelVersion) -> None:
    quality, loss = st.columns(2)
    if any(map(model_versions.scores_of, versions)):
        quality.altair_chart(model_charts.f1_by_version(versions))
    loss.altair_chart(model_charts.loss_by_epoch(active))
