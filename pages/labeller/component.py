"""Mounts the browser component, and carries its messages both ways."""

from functools import cache
from typing import Literal, TypedDict

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from pages.labeller.delivery import deliver, owner_name
from pages.labeller.messages import Message, ScreenData
from pages.labeller.scripts import entry_script, style_sheet
from pages.shell import session


class Resender(TypedDict):
    """A mount that only delivers."""

    mode: Literal["resender"]


def mount_display(key: str, data: ScreenData) -> None:
    _renderer()(key=key, data=data)


def mount(key: str, data: ScreenData | Resender) -> None:
    """Draw the component. Every mount delivers all of the person's unsent work."""
    receipt_key = f"{key}-receipt"

    def receive() -> None:
        if message := last_message(key):
            # A fragment's run passes no sign-in check, so ask afresh who is there.
            st.session_state[receipt_key] = deliver(session.workspace(), session.actor(), message)
            st.session_state[f"{key}-stocked"] = message.get("stocked")

    delivery = {
        "owner": owner_name(session.workspace(), session.person()),
        "receipt": st.session_state.get(receipt_key),
    }
    # A state value, because Streamlit keeps only the newest of several triggers.
    _renderer()(key=key, data={**data, **delivery}, on_message_change=receive)


def last_message(key: str) -> Message | None:
    message: Message | None = st.session_state.get(key, {}).get("message")
    return message


def is_stocked(key: str) -> bool:
    """Return whether this run answers a browser that has enough sentences. Ask once a run."""
    return bool(st.session_state.pop(f"{key}-stocked", False))


@cache
def _renderer() -> ComponentRenderer:
    return st.components.v2.component("rncrf_labeller", css=style_sheet(), js=entry_script())
