"""The Progress screen: how good the dataset and the model are, and what more labels would buy."""

import streamlit as st

from annotation.auditing.report import report
from annotation.learning.learning_curve import standing
from pages.panels.progress import audit_panel, dataset_panel, model_panel, simulation_panel
from pages.shell import session


def show() -> None:
    st.title("Progress", anchor=False)
    workspace, project, person = session.workspace(), session.project(), session.actor()
    here, simulated = st.tabs(["This project", "Simulations"])
    with here:
        now, audit = standing(workspace, project.id, person), report(workspace, project.id, person)
        dataset_panel.show(now, audit)
        audit_panel.show(project, now, audit)
        if now.has_model:
            model_panel.show(now)
    with simulated:
        simulation_panel.show(workspace, project, person)
