"""Settle the sentences on which annotators disagree, and those that they flagged."""

from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from annotation.labelling import flags
from annotation.quality import adjudication
from annotation.quality.adjudication import Case
from db.labels.team import Flag
from db.records import Project
from pages import labeller
from pages.shell import session
from pages.widgets.text import plain

IN_HAND = 30
FLAGS_LISTED = 20


def show() -> None:
    st.title("Adjudicate", anchor=False)
    workspace, project, person = session.workspace(), session.project(), session.person()
    disputes = adjudication.unsettled(workspace, project.id, person)
    flagged: dict[int, list[Flag]] = defaultdict(list)
    for flag in flags.open_flags(workspace, project.id, person):
        flagged[flag.sentence_key].append(flag)

    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.segmented_control(
            "Show",
            ["Disputes", "Flags"],
            default="Disputes",
            required=True,
            label_visibility="collapsed",
            key="adjudicate-view",
        )
        st.caption(f"{len(disputes):,} in dispute, {len(flagged):,} flagged")
    keys = disputes if view == "Disputes" else list(flagged)
    cases = adjudication.cases(workspace, project.id, person, keys[:IN_HAND])
    if view == "Flags" and not keys:
        st.info("No open flags. An annotator can flag a sentence, with a comment, while labelling.")
        return
    labeller.adjudicate(
        [_comparison(case) for case in cases],
        key=f"adjudicate-{project.id}-{view}",
        remaining=len(keys),
    )
    if view == "Flags":
        _list_flags(project, list(flagged.values())[:FLAGS_LISTED])
    elif keys:
        st.caption(
            "Until a dispute is settled, what is disputed counts as unknown in training, "
            "and the export leaves the sentence out."
        )


def _comparison(case: Case) -> labeller.Comparison:
    versions = tuple(labeller.Version(name, labels) for name, labels in case.versions.items())
    notes = [_describe(flag) for flag in case.flags]
    if case.details_only:
        notes.insert(0, "The spans agree, but their links, polarities or categories differ.")
    note = "  ".join(notes)
    return labeller.Comparison(case.key, case.sentence, versions, note, case.parts, case.seen)


def _list_flags(project: Project, flagged: Sequence[Sequence[Flag]]) -> None:
    st.subheader("Open flags", anchor=False)
    st.caption("Saving a sentence above closes its flags. Dismissing them changes no label.")
    for on_sentence in flagged:
        key = on_sentence[0].sentence_key
        with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
            with st.container(gap=None):
                st.text(on_sentence[0].text)
                for flag in on_sentence:
                    st.caption(plain(_describe(flag)))
            # Another flag makes another button, so that none is dismissed unread.
            if st.button("Dismiss", key=f"dismiss-{on_sentence[-1].id}"):
                flags.resolve_flags(
                    session.workspace(), project.id, session.actor(), key, on_sentence[-1].id
                )
                st.rerun()


def _describe(flag: Flag) -> str:
    return f"Flagged by {flag.author}" + (f": {flag.comment}" if flag.comment else ".")
