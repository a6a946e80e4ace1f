"""Where the controls of a form that reads a file stand: in sight only while they are in doubt."""

from collections.abc import Iterable, Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rncrf.formats.files.source import NamedFile


class ReadingForm:
    """The preview, the choices that are in doubt, the button, and then every other choice.

    An option is in doubt once a refusal or a warning has named it as the remedy. It then stays in
    sight, so that a control does not move away as it is answered.
    """

    def __init__(self, file: NamedFile) -> None:
        self.file = file
        self.key = file.path.parent.name
        self.preview = st.container()
        self._questions = st.container(horizontal=True, vertical_alignment="bottom")
        self.actions = st.container(horizontal=True, vertical_alignment="bottom")
        self.more = st.expander("More options", key=f"more-{self.key}")
        self._settled = self.more.container(horizontal=True, vertical_alignment="bottom")
        self._doubts: dict[str, set[str]] = st.session_state.setdefault(f"doubts-{self.key}", {})

    def place(self, option: str, *, in_doubt: bool = False) -> DeltaGenerator:
        """Return where the control for one of `ReadOptions` goes."""
        if in_doubt:
            self._doubts.setdefault(option, set())
        return self._questions if option in self._doubts else self._settled

    def doubted(self, option: str) -> set[str]:
        """Return the names, such as of fields, that the messages about this option were about."""
        return self._doubts.get(option, set())

    def raise_doubts(self, options: Mapping[str, Iterable[str]]) -> None:
        """Draw the page again if a message names a control that is out of sight."""
        before = {option: set(names) for option, names in self._doubts.items()}
        for option, names in options.items():
            self._doubts.setdefault(option, set()).update(names)
        if self._doubts != before:
            st.rerun()
