"""Mounts the browser component, and carries its messages both ways."""

import re
from functools import cache
from pathlib import Path
from typing import Final

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from pages.labeller.cards import Json
from pages.labeller.delivery import deliver, owner_name
from pages.shell import session

FOLDER: Final = Path(__file__).parent
# The scripts are ES modules with distinct names, and become one module without their imports.
LOCAL_IMPORT: Final = re.compile(r'^import \{[^}]*\} from "\./\w+\.js";$', re.MULTILINE)


def joined_source(kind: str) -> str:
    """Return all of the "js" or "css" files as one."""
    files = sorted((FOLDER / kind).glob(f"*.{kind}"))
    return LOCAL_IMPORT.sub("", "\n".join(file.read_text(encoding="utf-8") for file in files))


def mount_display(key: str, data: Json) -> None:
    _renderer()(key=key, data=data)


def mount(key: str, data: Json) -> None:
    """Draw the component. Every mount delivers all of the person's unsent work."""
    receipt_key = f"{key}-receipt"

    def receive() -> None:
        # A fragment's run passes no sign-in check, so ask afresh who is there.
        receipt = deliver(session.workspace(), session.actor(), last_message(key))
        st.session_state[receipt_key] = receipt
        st.session_state[f"{key}-stocked"] = last_message(key).get("stocked")

    delivery = {
        "owner": owner_name(session.workspace(), session.person()),
        "receipt": st.session_state.get(receipt_key),
    }
    # A state value, because Streamlit keeps only the newest of several triggers.
    _renderer()(key=key, data=data | delivery, on_message_change=receive)


def last_message(key: str) -> Json:
    return dict(st.session_state.get(key, {}).get("message") or {})


def is_stocked(key: str) -> bool:
    """Return whether this run answers a browser that has enough sentences. Ask once a run."""
    return bool(st.session_state.pop(f"{key}-stocked", False))


@cache
def _renderer() -> ComponentRenderer:
    return st.components.v2.component(
        "rncrf_labeller", css=joined_source("css"), js=joined_source("js")
    )
