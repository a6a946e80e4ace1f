"""A file picker whose file is kept in the workspace."""

import streamlit as st

from annotation.importing.uploads import Upload, receive
from pages.shell import session


def ask_for_file(label: str, key: str, help: str | None = None) -> Upload | None:
    chosen = st.file_uploader(label, key=key, help=help)
    if chosen is None:
        return None
    kept: dict[str, Upload] = st.session_state.setdefault("uploads", {})
    workspace = session.workspace()
    if chosen.file_id not in kept or not kept[chosen.file_id].file(workspace).path.exists():
        chosen.seek(0)
        kept[chosen.file_id] = receive(workspace, session.actor(), chosen.name, chosen.size, chosen)
    return kept[chosen.file_id]
