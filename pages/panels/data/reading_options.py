"""The questions that a file raises about how to read it."""

from dataclasses import replace
from typing import Final

import streamlit as st

from annotation.importing.advice import on_screen
from pages.widgets.text import message, plain
from rncrf.errors import RncrfError
from rncrf.formats.outline import ROWS_SEARCHED, Outline
from rncrf.formats.reading import READ_FORMATS, NamedFile, Reader, ReadOptions
from rncrf.formats.records.roles import ROLES
from rncrf.formats.rows.fields import as_text
from rncrf.text.labels import LABELS, POLARITIES

ENCODINGS = ("UTF-8", "cp1252", "latin-1", "UTF-16", "mac-roman", "cp1250", "cp1251", "shift-jis")
FIELDS_SHOWN: Final = 24
NAMES_SHOWN: Final = 12
_COVERS = {
    "Whatever it has spans of": None,
    "Aspects and opinions": LABELS,
    "Aspects only": LABELS[:1],
    "Opinions only": LABELS[1:],
}
_MARKUP: Final = {"html": "Turn HTML into text", "keep": "Keep it as it is"}
_QUOTES: Final = {"text": "Are part of the text", "cells": "Enclose cells"}
_MEANINGS: Final = (
    *LABELS,
    "ignore",
    *(f"{label}:{polarity}" for label in LABELS for polarity in POLARITIES[:3]),
    "ASPECT:*",
)
_MEANING_HELP: Final = (
    "A polarity and a category may follow the label: type ASPECT:negative:FOOD. "
    "A category of \\* is the name itself."
)
_BOXES: Final = {"text_column": "Text column", "sheet": "Sheet"}
_QUESTIONS: Final = {
    "text_column": "Which column holds the text?",
    "sheet": "Which sheet holds the texts?",
    "label_names": "What do the file's label names mean?",
    "tag_names": "Which tags do the numbers stand for?",
    "from_annotator": "Whose labels do you want?",
    "quotes": "What do the quotes mean?",
    "companion": "Where is the other file?",
}


def ask_how_to_read(file: NamedFile, given: ReadOptions = ReadOptions()) -> ReadOptions:
    """Draw only the choices that apply to this file."""
    return ask_about_labels(file, ask_about_texts(file, given))


def ask_about_texts(file: NamedFile, options: ReadOptions = ReadOptions()) -> ReadOptions:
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
        options = _outline(file, replace(options, format=chosen, encoding=encoding)).options
        if len(sheets := _outline(file, options).sheets) > 1:
            options = replace(options, sheet=_choose("Sheet", sheets, key))
        if options.format == "tsv":
            options = replace(options, quotes=_choose("Quotes", _QUOTES, key))
        if columns := list(_outline(file, options).first_values):
            text, id_ = (_choose(title, columns, key) for title in ("Text column", "Id column"))
            options = replace(options, text_column=text, id_column=id_)
    format = READ_FORMATS[options.format or ""]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if format.plain_texts or format.holds_reviews:
            options = replace(options, markup=_choose("Markup", _MARKUP, key, "Warn of any", 240))
        if format.holds_reviews:
            split = st.checkbox("Split reviews into sentences", value=True, key=f"split-{key}")
            options = replace(options, split_reviews=split)
    return options


def ask_about_labels(
    file: NamedFile, options: ReadOptions, companion: NamedFile | None = None
) -> ReadOptions:
    key = file.path.parent.name
    options = _ask_about_fields(_outline(file, options, companion), options, key)
    outline = _outline(file, options, companion)
    names = outline.names
    asked = [*names.unknown_labels(options), *outline.offered("label_names")]
    unknown = dict.fromkeys(asked[:NAMES_SHOWN], _MEANINGS)
    may_have_more = names.labels and names.rows == ROWS_SEARCHED
    if may_have_more or len(asked) > NAMES_SHOWN:
        unknown["*"] = _MEANINGS
    unknown |= dict.fromkeys(
        names.unknown_polarities(options)[:NAMES_SHOWN], (*POLARITIES, "ignore")
    )
    if unknown:
        st.markdown("**Label names**")
        with st.container(horizontal=True):
            meanings = {
                name: st.selectbox(
                    "Read every other name as" if name == "*" else plain(f'Read "{name}" as'),
                    choices,
                    None,
                    accept_new_options=choices is _MEANINGS,
                    key=f"label-{name}-{key}",
                    help=_MEANING_HELP if choices is _MEANINGS else None,
                    width=240,
                )
                for name, choices in unknown.items()
            }
        options = replace(options, label_names={n: m for n, m in meanings.items() if m})
    with st.container(horizontal=True):
        if len(names.annotators) > 1:
            whose = st.selectbox("Whose labels", sorted(names.annotators), None, key=f"whose-{key}")
            options = replace(options, from_annotator=whose)
        if names.labels or options.format == "doccano":
            covers = st.selectbox(
                "The file was labelled for",
                _COVERS,
                key=f"covers-{key}",
                help="A label that nobody looked for is left for the annotators.",
                width=300,
            )
            options = replace(options, covers=_COVERS[covers])
    return options


def show_question(file: NamedFile, options: ReadOptions, error: RncrfError) -> bool:
    """Ask for the choice that the error is about, if it is one. Return whether it was."""
    if error.remedy is None or error.remedy.option not in _QUESTIONS:
        return False
    option = error.remedy.option
    detail = (
        f'Choose it under "{_BOXES[option]}", above.'
        if option in _BOXES
        else error.worded(on_screen)
    )
    st.info(f"**{_QUESTIONS[option]}** {message(detail)}", icon=":material/help:")
    if option == "text_column":
        values = list(_outline(file, options).first_values.items())[:FIELDS_SHOWN]
        rows = [{"Column": name, "First value": as_text(value)[:200]} for name, value in values]
        st.dataframe(rows, hide_index=True)
    return True


def _ask_about_fields(outline: Outline, options: ReadOptions, key: str) -> ReadOptions:
    values = outline.first_values
    if names := list(values) if len(values) > 1 else outline.offered("fields"):
        with st.expander("Which field is what"), st.container(horizontal=True):
            roles = {
                name: _choose(name, ROLES, f"field-{key}", width=240)
                for name in names[:FIELDS_SHOWN]
                if name not in (options.text_column, options.id_column)
            }
        options = replace(options, fields={name: role for name, role in roles.items() if role})
    if any(map(_holds_numbers, values.values())):
        tags = st.text_input(
            "Tag names",
            placeholder="O, B-ASPECT, I-ASPECT, B-OPINION, I-OPINION",
            key=f"tags-{key}",
            help="Where tags are numbers: the tags that 0, 1, 2 and so on stand for.",
        )
        options = replace(options, tag_names=tuple(tags.replace(",", " ").split()))
    return options


def _holds_numbers(value: object) -> bool:
    numbers = as_text(value).strip("[]").replace(",", " ").split()
    is_list = len(numbers) > 1 or isinstance(value, list)
    return is_list and bool(numbers) and all(one.lstrip("-").isdigit() for one in numbers)


def _choose(
    title: str,
    choices: list[str] | dict[str, str],
    key: str,
    placeholder: str = "Automatic",
    width: int | None = None,
) -> str | None:
    titles = choices if isinstance(choices, dict) else {}
    return st.selectbox(
        plain(title),
        list(choices),
        None,
        format_func=lambda choice: titles.get(choice, choice),
        placeholder=placeholder,
        key=f"{title}-{key}",
        width=width or "stretch",
    )


def _outline(file: NamedFile, options: ReadOptions, companion: NamedFile | None = None) -> Outline:
    """Look into the file once for each way of reading it, and not on every run of the page."""
    path, seen = st.session_state.get("outlines", (None, {}))
    if path != file.path:
        st.session_state["outlines"] = file.path, (seen := {})
    key = repr((options, companion))
    if key not in seen:
        seen[key] = Outline(Reader(file, options, companion))
    found: Outline = seen[key]
    return found
