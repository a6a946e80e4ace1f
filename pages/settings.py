"""How the project is labelled, its guidelines, backups, and deleting it."""

from collections.abc import Callable

import streamlit as st

from annotation.importing.uploads import use_as_lexicon
from annotation.labelling.guidelines import DEFAULT_GUIDELINES, guidelines_of
from annotation.projects.catalogue import MOST_ANNOTATORS, change_settings, rename_project, status
from annotation.projects.deletion import delete_project
from annotation.wording import counted
from db.records import Project
from pages.panels.settings.backup_panel import show_backups
from pages.panels.settings.language_settings import show_language_settings
from pages.panels.settings.task_settings import show_task_settings
from pages.shell import screens, session
from pages.widgets.text import plain
from pages.widgets.upload_field import ask_for_file
from rncrf.active.strategies import DEFAULT_STRATEGY, STRATEGIES
from rncrf.formats.lexicon import lexicon_entries


def show() -> None:
    st.title("Settings", anchor=False)
    project = session.project()
    sections: dict[str, Callable[[Project], None]] = {
        "Labelling": _show_labelling,
        "Task": show_task_settings,
        "Guidelines": _show_guidelines,
        "Language": show_language_settings,
        "Word lists": _show_word_lists,
        "Project and backups": _show_project,
    }
    for tab, section in zip(st.tabs(list(sections)), sections.values(), strict=True):
        with tab, session.plain_errors():
            section(project)


def _save(project: Project, **changes: object) -> None:
    change_settings(session.workspace(), project.id, session.actor(), **changes)
    st.toast("Saved", icon=":material/check:")


def _show_labelling(project: Project) -> None:
    settings = project.settings
    with st.form(f"labelling-{project.id}", border=False, width=720):
        st.subheader("Queue", anchor=False)
        with st.container(horizontal=True):
            strategy = st.selectbox(
                "Which sentences come next",
                STRATEGIES,
                list(STRATEGIES).index(settings.strategy or DEFAULT_STRATEGY),
                format_func=lambda name: STRATEGIES[name].title,
                help="\n\n".join(f"**{s.title}**: {s.description}" for s in STRATEGIES.values()),
            )
            every = st.number_input(
                "Labels between retrains", 0, None, settings.retrain_every, 5, help="0 for never."
            )
        whole_reviews = st.checkbox("Finish each review before the next", settings.whole_reviews)
        st.subheader("Agreement", anchor=False)
        with st.container(horizontal=True):
            percent = st.number_input(
                "Sentences with several annotators (%)",
                0.0,
                100.0,
                settings.overlap_share * 100,
                5.0,
                "%g",
                help="These are labelled blind: no suggestions, and nobody else's spans.",
            )
            annotators = st.number_input(
                "Annotators for each", 2, MOST_ANNOTATORS, settings.overlap_annotators
            )
        screens.link("people", "Add accounts for a team")
        if st.form_submit_button("Save", type="primary"):
            _save(
                project,
                strategy=strategy,
                retrain_every=every,
                whole_reviews=whole_reviews,
                overlap_share=percent / 100,
                overlap_annotators=annotators,
            )


def _show_guidelines(project: Project) -> None:
    with st.form(f"guidelines-{project.id}", border=False):
        text = st.text_area(
            "Annotators read these as they label. Write Markdown, or clear it for the default.",
            guidelines_of(project.settings),
            height=440,
        )
        if st.form_submit_button("Save the guidelines", type="primary"):
            is_default = text in ("", DEFAULT_GUIDELINES)
            _save(project, guidelines=None if is_default else text)


def _show_word_lists(project: Project) -> None:
    st.caption("The model can also read word vectors and a list of opinion words.")
    for setting, title in (("vectors", "Word vectors"), ("lexicon", "An opinion lexicon")):
        if getattr(project.settings, setting):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"{title}: in use", width="content")
                st.button(
                    "Stop using", setting, on_click=_save, args=(project,), kwargs={setting: None}
                )
    upload = ask_for_file("Opinion words, one on each line", f"lexicon-{project.id}")
    if upload:
        entries = lexicon_entries(upload.file(session.workspace()).path, upload.name)
        st.caption(f"Words and phrases in it: {len(entries):,}")
        if st.button("Use this lexicon", type="primary"):
            use_as_lexicon(session.workspace(), project.id, session.actor(), upload)
            st.rerun()
    screens.link("embeddings", "Train word vectors on this project's text")


def _show_project(project: Project) -> None:
    workspace, actor = session.workspace(), session.actor()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", project.name, key=f"name-{project.id}", width=320)
        if st.button("Rename") and name != project.name:
            rename_project(workspace, project.id, actor, name)
            st.rerun()
        if st.button("Delete the project", icon=":material/delete:"):
            _confirm_deletion(project)
    show_backups()


@st.dialog("Delete this project?")
def _confirm_deletion(project: Project) -> None:
    workspace = session.workspace()
    counts = status(workspace, project.id).total
    size = counted(counts.sentences, "sentence")
    st.write(plain(f'"{project.name}" has {size}, {counts.complete:,} labelled.'))
    st.caption("It is kept in a backup, and the New project screen can bring it back.")
    with st.container(horizontal=True):
        if st.button("Keep it"):
            st.rerun()
        if st.button("Delete it", type="primary"):
            with session.plain_errors():
                delete_project(workspace, project.id, session.actor())
                screens.go_to("start")
