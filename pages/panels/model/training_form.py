"""Training in another way than Retrain does."""

from dataclasses import replace
from typing import Final

import streamlit as st

from annotation.learning.bases import base_of, live_preset
from annotation.learning.duration import expected_time
from annotation.learning.training_options import TrainOptions, check_hub_name, request_training
from annotation.project_state import LIVE_PRESETS, preset_for
from annotation.projects.catalogue import Status
from annotation.worker.processes import worker_threads
from pages.shell import session

PRESET_HINTS: Final = {
    "default": "A frozen RoBERTa encoder. It retrains in seconds.",
    "fast": "A smaller encoder, for millions of sentences or a small machine. Less accurate.",
    "offline": "Word features only, with no download. It retrains in seconds.",
    "accurate": "Fine-tunes a large encoder, for a final model where there is a GPU.",
    "paper": "The paper's own model and schedule. It needs word vectors to do well.",
}


def usual_preset(state: Status) -> str:
    # After a fallback, the preset that is wanted is still the default one.
    wanted = None if state.model and state.model.is_fallback else state.model
    return live_preset(state.project, wanted, base_of(session.workspace(), state.project))


def request_retrain(state: Status) -> None:
    preset = usual_preset(state)
    options = TrainOptions(None if preset == "default" else preset, warm=True)
    request_training(session.workspace(), state.project.id, session.actor(), options)


def show_training_form(state: Status) -> None:
    workspace, actor, project = session.workspace(), session.actor(), state.project
    current = LIVE_PRESETS[0]
    with session.plain_errors():
        current = usual_preset(state)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        presets = list(PRESET_HINTS)
        preset = st.selectbox("Preset", presets, presets.index(current), width=160)
        settings, encoder = preset_for(project, preset), None
        if settings.fine_tune:
            typed = st.text_input("Hugging Face encoder", settings.encoder or "", width=320)
            encoder = typed.strip() or None
        live = preset in LIVE_PRESETS
        clicked = st.button("Train afresh")
        final = not live and st.checkbox(
            "Make it the final model",
            settings.fine_tune,
            help="It then tags and exports, while the newest version goes on suggesting.",
        )
    adopt = live and preset != current
    st.caption(PRESET_HINTS[preset] + " Later retrains then use it too." * adopt)
    with session.plain_errors():
        check_hub_name(encoder, f"rncrf train --preset {preset}")
        tuned = replace(settings, encoder=encoder or settings.encoder)
        if expected := expected_time(workspace, project.id, tuned, worker_threads()):
            st.caption(expected)
        if clicked:
            named = None if preset == current == "default" else preset
            options = TrainOptions(named, encoder, warm=False, adopt=adopt, final=final)
            request_training(workspace, project.id, actor, options)
            st.rerun()
