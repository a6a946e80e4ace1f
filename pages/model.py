"""Training the model, its versions, and trying it on a sentence."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from annotation import jobs
from annotation.learning import model_versions
from annotation.learning.bases import base_of, live_preset
from annotation.learning.duration import expected_time
from annotation.learning.learning_curve import CurvePoint, points_of
from annotation.learning.predicting import tried
from annotation.learning.training_options import TrainOptions, check_hub_name, request_training
from annotation.notices import notices
from annotation.project_state import LIVE_PRESETS, has_base, preset_for
from annotation.projects.catalogue import Status, status
from annotation.wording import counted
from annotation.worker.processes import worker_threads
from db.records import ModelVersion, Project
from pages import labeller
from pages.panels.model import model_charts
from pages.panels.model.base_picker import show_base_picker
from pages.panels.model.suggestion_sources import show_suggestion_sources
from pages.panels.model.version_panel import show_comparison, show_final, show_versions
from pages.shell import screens, session
from pages.widgets.job_status import rerun_when_started, show_job
from pages.widgets.text import message
from rncrf.active.ranking import MINIMUM_EXAMPLES
from rncrf.errors import RncrfError
from rncrf.formats.files.limits import SENTENCE_CHARACTERS
from rncrf.text.labels import BOTH, LABELS

PRESET_HINTS = {
    "default": "A frozen RoBERTa encoder. It retrains in seconds.",
    "fast": "A smaller encoder, for millions of sentences or a small machine. Less accurate.",
    "offline": "Word features only, with no download. It retrains in seconds.",
    "accurate": "Fine-tunes a large encoder, for a final model where there is a GPU.",
    "paper": "The paper's own model and schedule. It needs word vectors to do well.",
}


def show() -> None:
    st.title("Model", anchor=False)
    workspace, project = session.workspace(), session.project()
    state = status(workspace, project.id)
    # In one container, or each job that comes and goes would close the picker below.
    with st.container():
        _show_training(state)
    show_base_picker(project)
    with st.container():
        show_final(state)
        show_comparison(project)
    if state.model is None:
        _explain_no_model(state)
    else:
        versions = model_versions.versions(workspace, project.id)
        _show_active(state.model, project)
        _show_charts(versions, state.model)
        _show_try(project)
        show_versions(versions, state)
    show_suggestion_sources(project)


def _show_training(state: Status) -> None:
    workspace, actor, project = session.workspace(), session.actor(), state.project
    # After a fallback, the preset that is wanted is still the default one.
    wanted = None if state.model and state.model.stand_in else state.model
    try:
        current = live_preset(project, wanted, base_of(workspace, project))
    except RncrfError as error:
        st.error(message(str(error)), icon=":material/error:")
        current = LIVE_PRESETS[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        presets = list(PRESET_HINTS)
        preset = st.selectbox("Preset", presets, presets.index(current), width=160)
        settings, encoder = preset_for(project, preset), None
        if settings.fine_tune:
            typed = st.text_input("Hugging Face encoder", settings.encoder or "", width=320)
            encoder = typed.strip() or None
        live = preset in LIVE_PRESETS
        clicked = st.button("Retrain" if live else "Train", type="primary", icon=":material/sync:")
        afresh = live and st.checkbox(
            "Start afresh", help="Begin again from the base, or from nothing if there is none."
        )
        final = not live and st.checkbox(
            "Make it the final model",
            settings.fine_tune,
            help="It then tags and exports, while the active model goes on ranking the queue.",
        )
    every = project.settings.retrain_every
    by_itself = f" It retrains by itself every {every} labels." if live and every else ""
    st.caption(PRESET_HINTS[preset] + by_itself)
    with session.plain_errors():
        check_hub_name(encoder, f"rncrf train --preset {preset}")
        tuned = replace(settings, encoder=encoder or settings.encoder)
        if expected := expected_time(workspace, project.id, tuned, worker_threads()):
            st.caption(expected)
        if clicked:
            options = TrainOptions(
                None if preset == current == "default" else preset,
                encoder,
                warm=live and not afresh,
                adopt=live and preset != current,
                final=final,
            )
            request_training(workspace, project.id, actor, options)
    for kind in ("retrain", "train", "rank"):
        job = jobs.latest(workspace, project.id, kind)
        if job is None or (kind == "rank" and job.state != "failed"):
            continue
        # An old failure is no news once a later run has worked.
        if job.pending or not state.model or job.created_at > state.model.created_at:
            show_job(workspace, actor, job)
    rerun_when_started(workspace, project.id, "retrain", "train", "compare")


def _explain_no_model(state: Status) -> None:
    if not state.total.sentences:
        st.info("There is no model yet, and no sentences to learn from.")
        screens.link("data", "Import sentences")
        return
    st.info(
        "There is no model of its own yet. The base suggests until the first few labels are in."
        if has_base(state.project)
        else "There is no model yet. It starts to suggest a label once about "
        f"{MINIMUM_EXAMPLES} sentences have spans of it."
    )
    screens.link("label", "Label sentences")


def _show_active(model: ModelVersion, project: Project) -> None:
    scores = model_versions.scores_of(model)
    with st.container(horizontal=True):
        st.metric("Active model", f"Version {model.version}", border=True)
        st.metric("Sentences learnt from", f"{model.sentences:,}", border=True)
        for measure in dict.fromkeys([*LABELS, *scores]):
            figure = f"{scores[measure].f1:.1f}" if measure in scores else "–"
            st.metric(f"{measure.capitalize()} F1", figure, border=True)
    if certainty := [_certainty(point) for point in points_of(model)]:
        st.caption(" ".join(certainty))
    for notice in notices(project, model):
        st.warning(message(notice), icon=":material/info:")
    for label in sorted(BOTH - model.ready):
        st.caption(
            f"It suggests no {label.lower()}s until {MINIMUM_EXAMPLES} training sentences have one."
        )


def _certainty(point: CurvePoint) -> str:
    return (
        f"{point.label.capitalize()} F1 is from {counted(point.test_sentences, 'test sentence')} "
        f"(95% interval {point.low:.0f} to {point.high:.0f})."
    )


def _show_charts(versions: Sequence[ModelVersion], active: ModelVersion) -> None:
    quality, loss = st.columns(2)
    with quality:
        st.subheader("F1 by version", anchor=False)
        if any(map(model_versions.scores_of, versions)):
            st.altair_chart(model_charts.f1_by_version(versions))
        elif not active.ready:
            st.info("F1 appears once the model has seen enough labels to make suggestions.")
        else:
            st.info("F1 needs labelled test sentences. Import a test file, or set a share aside.")
    with loss:
        st.subheader("Training loss", anchor=False)
        st.altair_chart(model_charts.loss_by_epoch(active))


def _show_try(project: Project) -> None:
    workspace, actor = session.workspace(), session.actor()
    st.subheader("Try a sentence", anchor=False)
    remembered = f"tried-{project.id}"
    with (
        st.form("try", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        text = st.text_input(
            "Sentence",
            placeholder="The ramen was rich, but our waiter seemed bored.",
            max_chars=SENTENCE_CHARACTERS,
            label_visibility="collapsed",
        )
        if st.form_submit_button("Tag it") and text.strip():
            asked = jobs.request(workspace, project.id, actor, "try", {"text": text})
            st.session_state[remembered] = asked.id
    job = jobs.get(workspace, st.session_state.get(remembered, 0))
    show_job(workspace, actor, job)
    if job and job.state == "done":
        sentence, found = tried(job)
        quads = found.quads if project.settings.parts else ()
        labeller.show_sentence(sentence, key="tried", predicted=found.spans, quads=quads)
