"""Making a release: what is still to do, what goes with it, and the releases so far."""

from dataclasses import replace
from functools import partial

import streamlit as st

from annotation import jobs
from annotation.exporting.checklist import checklist
from annotation.exporting.releasing import (
    ReleaseOptions,
    find_contacts,
    release_bytes,
    release_name,
)
from annotation.exporting.shelf import releases
from annotation.job_arguments import arguments_of
from annotation.project_state import has_base
from annotation.projects.catalogue import Status, change_settings
from annotation.summary.columns import columns_of
from annotation.wording import counted
from db.records import Project
from pages.shell import screens, session
from pages.widgets.job_status import show_job, show_outcome
from pages.widgets.text import plain

CONTACTS_SHOWN = 200


def show_release(state: Status) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        _show_checklist(state.project)
        _list_releases(state.project)
    with right:
        _offer_release(state)


def _show_checklist(project: Project) -> None:
    with st.container(gap="xsmall"):
        for line in checklist(session.workspace(), project.id, session.actor()):
            said, remedy = st.columns([4, 1], vertical_alignment="center", gap="xsmall")
            mark = ":green[:material/check_circle:]" if line.is_met else ":material/circle:"
            said.markdown(f"{mark} **{line.title}.** {plain(line.state)}")
            with remedy:
                if line.screen is None:
                    _ask_for_card(project)
                elif not line.is_met:
                    screens.link(line.screen, screens.SCREENS[line.screen].title)


def _ask_for_card(project: Project) -> None:
    settings = project.settings
    with st.popover("Edit", type="tertiary"), st.form(f"card-{project.id}", border=False):
        given = {
            "source": st.text_input("Where the reviews came from", settings.source or "", 500),
            "licence": st.text_input(
                "Licence", settings.licence or "", 200, placeholder="CC BY 4.0"
            ),
            "citation": st.text_area("Citation", settings.citation or "", max_chars=10_000),
        }
        if st.form_submit_button("Save for the card"):
            changes = {name: text.strip() or None for name, text in given.items()}
            change_settings(session.workspace(), project.id, session.actor(), **changes)
            st.rerun()


def _offer_release(state: Status) -> None:
    workspace, actor, project = session.workspace(), session.actor(), state.project
    job = jobs.latest(workspace, project.id, "release")
    if job and job.pending:
        show_job(workspace, actor, job)
        return
    # The last choices stand, so that what was left out once is not published by a slip.
    last = arguments_of(job, ReleaseOptions) if job else ReleaseOptions()
    names = columns_of(workspace, project.id, actor).names
    chosen = [name for name in last.columns if name in names]
    if names:
        chosen = st.multiselect("Columns that go with it", names, chosen, placeholder="None")
    context = st.checkbox("The rest of each review, unlabelled", last.context)
    can_fill = (state.model or has_base(project)) and state.train.complete < state.train.sentences
    fill = bool(can_fill) and st.checkbox("The training set as the model fills it in", last.fill)
    options = replace(last, columns=tuple(chosen), context=context, fill=fill)
    options = _ask_about_contacts(project, options)
    number = len(releases(workspace, project.id)) + 1
    if st.button(f"Make release {number}", type="primary", disabled=not state.total.complete):
        jobs.request(workspace, project.id, actor, "release", options)
        st.rerun()
    st.caption("It holds every split, a card and a baseline, and never changes afterwards.")
    show_job(workspace, actor, job)
    if job and job.state == "done":
        show_outcome(job)


def _ask_about_contacts(project: Project, options: ReleaseOptions) -> ReleaseOptions:
    found = find_contacts(session.workspace(), project.id, session.actor(), options)
    if not found:
        return options
    leave_out = st.checkbox(
        f"Leave out {counted(len(found), 'sentence')} with an e-mail, phone number or handle",
        options.without_contacts,
    )
    with st.expander("Those sentences"):
        rows = [{"Found": one.found, "Sentence": one.text} for one in found[:CONTACTS_SHOWN]]
        st.dataframe(rows, hide_index=True)
        if len(found) > CONTACTS_SHOWN:
            st.caption(f"The first {CONTACTS_SHOWN} are shown.")
    return replace(options, without_contacts=leave_out)


def _list_releases(project: Project) -> None:
    workspace, actor = session.workspace(), session.actor()
    for release in reversed(releases(workspace, project.id)):
        size = counted(sum(release.sentences.values()), "sentence")
        st.download_button(
            f"Release {release.number} · {release.date} · {size}",
            partial(release_bytes, workspace, actor, release),
            release_name(project, release),
            "application/zip",
            help=plain(release.changes),
            icon=":material/download:",
            on_click="ignore",
        )
