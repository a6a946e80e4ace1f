"""The questions that a file raises about how to read it."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from annotation.importing.files import NamedFile
from pages.widgets.text import plain
from rncrf.errors import RncrfError
from rncrf.formats import reading
from rncrf.formats.reading import READ_FORMATS, ReadOptions
from rncrf.spans import BOTH, LABELS

ENCODINGS = ("UTF-8", "cp1252", "latin-1", "UTF-16", "mac-roman", "cp1250", "cp1251", "shift-jis")
SCANNED_BYTES = 20_000_000
"""A larger file is not searched for its label names, as that would hold up the page."""
_COVERS = {
    "Whatever it has spans of": None,
    "Aspects and opinions": LABELS,
    "Aspects only": LABELS[:1],
    "Opinions only": LABELS[1:],
}


def ask_how_to_read(file: NamedFile) -> ReadOptions:
    """Draw only the choices that apply to this file."""
    key = file.path.parent.name
    with st.container(horizontal=True):
        chosen = st.selectbox(
            "Format",
            READ_FORMATS,
            index=None,
            placeholder="Told from the file",
            format_func=lambda name: READ_FORMATS[name].description,
            key=f"format-{key}",
        )
        encoding = st.selectbox("Encoding", ENCODINGS, accept_new_options=True, key=f"code-{key}")
        format = chosen or reading.detect_format(file.path, file.name, encoding=encoding)
        options = ReadOptions(format=format, encoding=encoding)
        if format == "opinions":
            return options
        if len(sheets := _listed(reading.sheets_in, file, options)) > 1:
            options = replace(options, sheet=st.selectbox("Sheet", sheets, key=f"sheet-{key}"))
        if columns := _listed(reading.table_columns, file, options):
            text, id_ = (
                st.selectbox(title, columns, None, placeholder="Automatic", key=f"{title}-{key}")
                for title in ("Text column", "Id column")
            )
            options = replace(options, text_column=text, id_column=id_)
    if file.path.stat().st_size <= SCANNED_BYTES:
        options = _ask_about_labels(file, options, key)
    if READ_FORMATS[format].holds_reviews:
        split = st.checkbox("Split reviews into sentences", value=True, key=f"split-{key}")
        options = replace(options, split_reviews=split)
    return options


def _ask_about_labels(file: NamedFile, options: ReadOptions, key: str) -> ReadOptions:
    with st.container(horizontal=True):
        if len(people := _listed(reading.annotators_in, file, options)) > 1:
            whose = st.selectbox("Whose labels", people, None, key=f"whose-{key}")
            options = replace(options, from_annotator=whose)
        names = _listed(reading.label_names_in, file, options)
        unusual = [name for name in names if reading.usual_label(name) is None]
        meanings = {
            name: st.selectbox(
                plain(f'Read "{name}" as'), (*LABELS, "ignore"), None, key=f"label-{name}-{key}"
            )
            for name in unusual
        }
        options = replace(options, label_names={n: m for n, m in meanings.items() if m})
        if names and {meanings.get(name) or reading.usual_label(name) for name in names} != BOTH:
            covers = st.selectbox(
                "The file was labelled for",
                _COVERS,
                key=f"covers-{key}",
                help="A label that nobody looked for is left for the annotators.",
            )
            options = replace(options, covers=_COVERS[covers])
    return options


def _listed(lister: Callable[..., list[str]], file: NamedFile, options: ReadOptions) -> list[str]:
    """A fault in the file leaves the choice empty; the preview then reports it."""
    cache = st.session_state.setdefault("listed-in-upload", {})
    key = (lister.__name__, file.path, repr(options))
    if key not in cache:
        try:
            cache[key] = lister(file.path, options, name=file.name)
        except RncrfError:
            cache[key] = []
    return list(cache[key])
