"""Choosing what a project's model starts from."""

from typing import Final

import streamlit as st

from annotation.learning import bases
from annotation.projects.catalogue import list_projects
from db.records import Project
from pages.shell import session
from pages.widgets.text import plain
from pages.widgets.upload_field import ask_for_file

_STARTER, _PROJECT, _UPLOAD, _NOTHING = "The starter", "Another project", "A model file", "Nothing"
_HINTS: Final = {
    _STARTER: "Learnt from invented reviews of many kinds of thing. It suits most projects.",
    _PROJECT: "A copy of its active model. Best where it follows the same guidelines.",
    _UPLOAD: "The zip that this screen downloads, from any workspace.",
    _NOTHING: "Only this project's labels count. Suggestions begin after about 20 sentences.",
}


def show_base_picker(project: Project) -> None:
    workspace, actor = session.workspace(), session.actor()
    base = bases.base_of(workspace, project)
    with st.expander(plain(f"Starts from {base.name if base else 'nothing'}")):
        st.caption("A base suggests from the first sentence, and gives way to your own labels.")
        if notice := bases.starter_notice(project):
            st.info(plain(notice), icon=":material/info:")
        others = {
            one.id: one.name
            for one in list_projects(workspace)
            if one.id != project.id and one.model_id is not None
        }
        kinds = [kind for kind in _HINTS if others or kind != _PROJECT]
        kind = st.radio(
            "Start from",
            kinds,
            index=None if base and base.folder else kinds.index(_STARTER if base else _NOTHING),
            captions=[_HINTS[kind] for kind in kinds],
            key=f"base-kind-{project.id}",
        )
        other = upload = None
        if kind == _PROJECT:
            other = st.selectbox("Its name", others, format_func=others.__getitem__, width=320)
        elif kind == _UPLOAD:
            upload = ask_for_file("Model", f"base-file-{project.id}")
        chosen = bases.THE_STARTER if kind == _STARTER else None
        changed = other or upload or (kind in (_STARTER, _NOTHING) and chosen != base)
        if st.button("Start from this", disabled=not changed):
            with session.plain_errors():
                if upload:
                    path = upload.file(workspace).path
                    bases.choose_uploaded_base(workspace, project.id, actor, path, upload.name)
                else:
                    chosen = bases.base_in_project(workspace, other) if other else chosen
                    bases.choose_base(workspace, project.id, actor, chosen)
                st.rerun()
