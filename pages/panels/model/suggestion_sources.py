"""The Model screen's part on suggestions: whose are shown, their scores, and the language model."""

from collections.abc import Sequence

import streamlit as st

from annotation import jobs
from annotation.suggestions import scores, sources
from annotation.suggestions.llm.endpoint import HOW_TO_TURN_ON, Endpoint, configured_endpoint
from annotation.suggestions.llm.orders import order_for, request_asking
from annotation.suggestions.scores import Record
from db.predictions.suggestions import PredictionCounts
from db.records import Job, Project
from pages.shell import session
from pages.widgets.job_status import show_job
from pages.widgets.text import message, plain

_ASKED_ABOUT = {False: "The next sentences in the queue", True: "Labelled sentences, to score it"}


def show_suggestion_sources(project: Project) -> None:
    records = scores.records(session.workspace(), project.id, session.actor())
    if any(record.counts != PredictionCounts() for record in records):
        _show_choice(project, records)
        _show_scores(records)
    else:
        st.caption("The Data screen takes another system's predictions as suggestions.")
    for record in records:
        if facts := record.facts():
            _show_facts(project, record, facts)
    with session.plain_errors():
        if endpoint := configured_endpoint():
            _show_language_model(project, endpoint)
        else:
            st.caption(message(f"A language model can suggest too. {HOW_TO_TURN_ON}"))


def show_outcome(project: Project, job: Job | None) -> None:
    """Show what a job did, unless another source has been chosen since."""
    if (
        job
        and job.state == "done"
        and job.result["chosen"] in (None, project.settings.suggestions_from)
    ):
        st.success(plain(job.result["summary"]), icon=":material/check_circle:")
        if warnings := job.result["warnings"]:
            st.warning("\n\n".join(map(plain, warnings)), icon=":material/warning:")


def _show_choice(project: Project, records: Sequence[Record]) -> None:
    titles = {
        record.source.id if record.source else 0: record.title
        for record in records
        if record.source is None or record.counts.sentences or record.is_shown
    }
    key = f"suggestions-from-{project.id}"

    def choose() -> None:
        with session.plain_errors():
            chosen = st.session_state[key] or None
            sources.show_from(session.workspace(), project.id, session.actor(), chosen)

    # The project has the last word, as a job or another researcher may have chosen since.
    st.session_state[key] = project.settings.suggestions_from or 0
    st.selectbox(
        "Annotators see suggestions from",
        titles,
        format_func=titles.__getitem__,
        key=key,
        on_change=choose,
        width=420,
        help="Where that source has nothing for a sentence, the project's model suggests.",
    )


def _show_scores(records: Sequence[Record]) -> None:
    rows = [
        {
            "Source": record.title,
            "Scored on": scores.GROUPS[one.group],
            "Sentences": "" if one.sentences is None else f"{one.sentences:,}",
            **{
                f"{label.capitalize()} F1": f"{score.f1:.1f} on {score.gold:,}"
                for label, score in one.scores.items()
            },
        }
        for record in records
        for one in record.comparisons
    ]
    if rows:
        st.dataframe(rows, hide_index=True, placeholder="")
        st.caption(f"Each F1 says how many labelled terms or quads it rests on. {scores.CAVEAT}")
    else:
        st.caption("Scores appear once sentences that have predictions are labelled.")


def _show_facts(project: Project, record: Record, facts: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(record.title)}** · {facts}", width="stretch")
        if record.source is None or record.counts == PredictionCounts():
            return
        with st.popover("Forget", type="tertiary", icon=":material/delete:"):
            st.write("This deletes its predictions and their scores. Every label is kept.")
            if st.button("Delete the predictions", key=f"forget-{record.source.id}"):
                with session.plain_errors():
                    workspace, actor = session.workspace(), session.actor()
                    sources.forget(workspace, project.id, actor, record.source.id)
                    st.rerun()


def _show_language_model(project: Project, endpoint: Endpoint) -> None:
    workspace, actor = session.workspace(), session.actor()
    job = jobs.latest(workspace, project.id, "llm")
    with st.container(border=True):
        st.markdown(f"**Language model** · {plain(endpoint.notice())}")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            labelled = st.selectbox(
                "Ask about", _ASKED_ABOUT, format_func=_ASKED_ABOUT.__getitem__, width=300
            )
            usual = order_for(endpoint).requests
            requests = st.number_input(
                "Requests, at most", 1, endpoint.max_requests, usual, step=10, width=160
            )
            if st.button("Ask the language model", disabled=bool(job and job.pending)):
                request_asking(
                    workspace, project.id, actor, order_for(endpoint, requests, labelled)
                )
                st.rerun()
        show_job(workspace, actor, job)
        show_outcome(project, job)
