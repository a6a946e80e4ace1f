"""What a screen keeps in its address, for a reload, a link and the browser's Back."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import streamlit as st

from pages.shell import session


def go(**changes: object) -> None:
    """Change the address in one step. `None` removes an entry."""
    address = session.project_entry() | st.query_params.to_dict() | changes
    st.query_params.from_dict({name: str(v) for name, v in address.items() if v is not None})


def ask_in_address(
    widget: Callable[..., Any],
    name: str,
    label: str,
    choices: Sequence[str],
    outdated: Iterable[str] = (),
    usual: str | None = None,
    **options: Any,
) -> Any:
    """Draw a choice that the address holds as `name`. A change removes the `outdated` entries."""
    key, chosen = f"address-{name}", st.query_params.get(name)
    st.session_state[key] = chosen if chosen in choices else usual

    def change() -> None:
        go(**dict.fromkeys(outdated) | {name: st.session_state[key]})

    return widget(
        label, choices, key=key, on_change=change, label_visibility="collapsed", **options
    )
