"""What a screen keeps in its address, for a reload, a link and the browser's Back."""

import streamlit as st


def go(**changes: object) -> None:
    """Change the address in one step. `None` removes an entry."""
    address = st.query_params.to_dict() | changes
    st.query_params.from_dict({name: str(v) for name, v in address.items() if v is not None})
