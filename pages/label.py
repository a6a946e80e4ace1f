"""The labelling screen."""

from typing import Final

import streamlit as st

from annotation.accounts.roles import is_researcher
from annotation.labelling import queue
from annotation.labelling.queue import Standing
from annotation.labelling.tasks import Task
from annotation.notices import parser_notice
from annotation.project_state import awaits_trees
from pages import labeller
from pages.labeller.cards import Reason
from pages.panels.learning_status import is_waiting, status_line
from pages.shell import screens, session
from pages.widgets.text import message

PREFETCH: Final = 25
"""Enough to keep ahead of the fastest run of Enters."""


def show() -> None:
    session.project()
    session.person()
    _queue()


@st.fragment
def _queue() -> None:
    """A fragment, so that a save does not redraw the rest of the app."""
    with session.plain_errors():
        workspace, project, person = session.workspace(), session.project(), session.person()
        tasks = None
        if labeller.needs_sentences(project):
            in_hand = labeller.sentences_in_hand()
            tasks = queue.next_tasks(workspace, project.id, person, PREFETCH, in_hand)
        standing = queue.standing(workspace, project.id, person)
        counts = standing.counts
        labeller.label_queue(
            project,
            None if tasks is None else [(task, reason_for(task)) for task in tasks],
            progress=_progress(standing),
            share=counts.complete / max(counts.sentences, 1),
            when_empty=_why_empty(standing),
            status=status_line(standing.outlook),
            waiting=is_waiting(standing.outlook),
        )
        if standing.skipped:
            st.button(
                f"Bring back {standing.skipped:,} skipped",
                key="bring-back",
                type="tertiary",
                icon=":material/replay:",
                on_click=queue.bring_back_skipped,
                args=(workspace, project.id, person),
            )
        if tasks == [] and is_researcher(workspace, person):
            screens.link("data", "Import sentences")
        if project.settings.task == "quads" and not project.settings.categories:
            st.info("This project has no categories yet. A researcher can add them under Settings.")
        if standing.excluded:
            st.warning("A researcher has excluded your work in this project, so it does not count.")
        if notice := parser_notice(project):
            st.caption(message(notice))


def reason_for(task: Task) -> Reason:
    if task.reason == "audit":
        return "Audit", "Drawn at random to measure the model, so it has no suggestions."
    if task.blind:
        return "Blind", "Several people label this one, each without help."
    if task.reason == "test":
        return "Test sentence", "It measures the model, so it has no suggestions."
    if task.reason == "uncertain":
        return "The model is unsure", "It doubts the underlined words most."
    if task.reason == "diverse":
        return "Something different", "Chosen for variety."
    if task.uncertainty is None:
        return "Random pick", "No model has weighed this one."
    return "Random pick", "A share stays random, to catch the model's blind spots."


def _progress(standing: Standing) -> str:
    counts = standing.counts
    return f"{counts.complete:,} of {counts.sentences:,} labelled · {standing.mine:,} by you"


def _why_empty(standing: Standing) -> Reason:
    counts = standing.counts
    if awaits_trees(standing.outlook.learning.project):
        return "Parsing…", "Sentences appear here as soon as they have their trees."
    if not counts.sentences:
        return "No sentences yet", "They appear here once a researcher has imported some."
    if counts.complete == counts.sentences:
        return "All done", "Every sentence in this project is labelled."
    if standing.excluded:
        return (
            "Your work here is excluded",
            "It does not count, and you have seen all that is left.",
        )
    if standing.skipped:
        return "Nothing new for you", "What is left is with someone else, or you skipped it."
    return "Nothing left for you", "The rest is with other people. What they leave comes back here."
