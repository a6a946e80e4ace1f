"""Choosing what a project's model starts from."""

from collections.abc import Mapping
from typing import Final

import streamlit as st

from annotation.learning import bases
from annotation.learning.bases import Base
from db.records import Project
from pages.shell import session
from pages.widgets.text import plain
from pages.widgets.upload_field import ask_for_file

_UPLOAD, _NOTHING = "A model file", "Nothing"
_STARTER_HINT: Final = "It learnt from invented reviews of many kinds, and suits most projects."
_PROJECT_HINT: Final = "The project gets a copy. Best where both follow the same guidelines."
_HINTS: Final = {
    _UPLOAD: "The zip that the Model screen downloads, from any workspace.",
    _NOTHING: "Only this project's labels count. Suggestions begin after about 20 sentences.",
}


def base_choices(project: Project | None = None) -> dict[str, Base | None]:
    """Return the starter, each kept version of the other projects, and nothing, by title."""
    others = bases.kept_in_projects(session.workspace(), project.id if project else None)
    choices = {one.name[0].upper() + one.name[1:]: one for one in (bases.THE_STARTER, *others)}
    return {**choices, _NOTHING: None}


def ask_base(choices: Mapping[str, Base | None], key: str, usual: Base | None) -> str | None:
    """Return the chosen title. At first that is the one of `usual`, if it has one."""
    titles = list(choices)
    first = next((titles.index(t) for t in titles if t != _UPLOAD and choices[t] == usual), None)
    title = st.selectbox(
        "Start from", titles, first, key=key, placeholder="Choose another", width=420
    )
    if title:
        is_starter = choices[title] == bases.THE_STARTER
        st.caption(_HINTS.get(title, _STARTER_HINT if is_starter else _PROJECT_HINT))
    return title


def show_base_picker(project: Project) -> None:
    workspace, actor = session.workspace(), session.actor()
    base = bases.base_of(workspace, project)
    st.markdown(f"**{plain(f'Starts from {base.name}' if base else 'Starts from nothing')}**")
    if notice := bases.starter_notice(project):
        st.info(plain(notice), icon=":material/info:")
    choices = base_choices(project) | {_UPLOAD: None}
    title = ask_base(choices, f"base-{project.id}-{project.settings.start_from}", base)
    upload = ask_for_file("Model", f"base-file-{project.id}") if title == _UPLOAD else None
    changed = upload if title == _UPLOAD else title and choices[title] != base
    if st.button("Start from this", disabled=not changed) and title:
        with session.plain_errors():
            if upload:
                path = upload.file(workspace).path
                bases.choose_uploaded_base(workspace, project.id, actor, path, upload.name)
            else:
                bases.choose_base(workspace, project.id, actor, choices[title])
            st.rerun()
