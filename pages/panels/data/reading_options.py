"""The questions that a file raises about how to read it."""

import re
from dataclasses import replace
from typing import Final

import streamlit as st

from annotation.importing.advice import on_screen
from pages.panels.data.reading_form import ReadingForm
from pages.widgets.text import message, plain
from rncrf.errors import RncrfError
from rncrf.formats.files.source import NamedFile, ReadOptions
from rncrf.formats.outline import ROWS_SEARCHED, Outline
from rncrf.formats.reading import Reader
from rncrf.formats.records.roles import ROLES
from rncrf.formats.registry import READ_FORMATS
from rncrf.formats.rows.fields import as_text
from rncrf.text.labels import LABELS, POLARITIES

ENCODINGS = (
    "UTF-8",
    "cp1252",
    "latin-1",
    "UTF-16-LE",
    "mac-roman",
    "cp1250",
    "cp1251",
    "shift-jis",
)
WIDTH: Final = 220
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
_HOLDS: Final = {"": "Praise and blame", "=positive": "Only praise", "=negative": "Only blame"}
_NAMED_FOR: Final = {
    "=positive": re.compile(r"\A(?:pros|liked?|likes|positive[ _]?\w*)\Z", re.IGNORECASE),
    "=negative": re.compile(r"\A(?:cons|disliked?|dislikes|negative[ _]?\w*)\Z", re.IGNORECASE),
}
_INSTRUCTIONS: Final = {
    "text_column": "Choose one below, or several if a review comes in parts.",
    "sheet": "Choose it below.",
}
_QUESTIONS: Final = {
    "text_column": "Which column holds the text?",
    "sheet": "Which sheet holds the texts?",
    "label_names": "What do the file's label names mean?",
    "tag_names": "Which tags do the numbers stand for?",
    "from_annotator": "Whose labels do you want?",
    "quotes": "What do the quotes mean?",
    "companion": "Where is the other file?",
}


def ask_about_texts(form: ReadingForm, options: ReadOptions = ReadOptions()) -> ReadOptions:
    """Draw only the choices that apply to this file."""
    file = form.file
    formats = {name: format.description for name, format in READ_FORMATS.items()}
    with form.place("format"):
        chosen = _choose("Format", formats, form.key, "Told from the file")
    encoding = form.place("encoding").selectbox(
        "Encoding", ENCODINGS, accept_new_options=True, key=f"code-{form.key}", width=WIDTH
    )
    options = _outline(file, replace(options, format=chosen, encoding=encoding)).options
    if len(sheets := _outline(file, options).sheets) > 1:
        with form.place("sheet"):
            options = replace(options, sheet=_choose("Sheet", sheets, form.key))
    if options.format in ("csv", "tsv"):
        with form.place("quotes"):
            options = replace(options, quotes=_choose("Quotes", _QUOTES, form.key))
    if columns := list(_outline(file, options).first_values):
        with form.place("text_column"):
            options = replace(options, text_column=_ask_for_text_columns(columns, form.key))
        with form.place("id_column"):
            options = replace(options, id_column=_choose("Id column", columns, form.key))
    format = READ_FORMATS[options.format or ""]
    if format.plain_texts or format.holds_reviews:
        with form.place("markup"):
            options = replace(options, markup=_choose("Markup", _MARKUP, form.key, "Warn of any"))
    if format.holds_reviews:
        split = form.place("split_reviews").checkbox(
            "Split reviews into sentences", value=True, key=f"split-{form.key}"
        )
        options = replace(options, split_reviews=split)
    return options


def _ask_for_text_columns(columns: list[str], key: str) -> tuple[str, ...] | None:
    chosen = st.multiselect(
        "Text columns",
        columns,
        placeholder="Automatic",
        key=f"texts-{key}",
        help="Several are read as the parts of one review, in this order.",
        width=2 * WIDTH,
    )
    named = []
    for name in chosen:
        usual = next((kind for kind, words in _NAMED_FOR.items() if words.search(name)), "")
        holds = st.selectbox(
            plain(f'"{name}" holds'),
            _HOLDS,
            list(_HOLDS).index(usual),
            format_func=_HOLDS.__getitem__,
            key=f"holds-{name}-{key}",
            help="Praise or blame sets the polarity that is suggested. It is no label.",
            width=WIDTH,
        )
        named.append(name + holds)
    return tuple(named) or None


def ask_about_labels(
    form: ReadingForm, options: ReadOptions, companion: NamedFile | None = None
) -> ReadOptions:
    options = _ask_about_fields(form, _outline(form.file, options, companion), options)
    outline = _outline(form.file, options, companion)
    options = replace(options, label_names=_ask_about_names(form, outline, options))
    names = outline.names
    if len(names.annotators) > 1:
        with form.place("from_annotator"):
            whose = _choose("Whose labels", sorted(names.annotators), form.key, "Everyone's")
        options = replace(options, from_annotator=whose)
    if names.labels or options.format == "doccano":
        covers = form.place("covers").selectbox(
            "The file was labelled for",
            _COVERS,
            key=f"covers-{form.key}",
            help="A label that nobody looked for is left for the annotators.",
            width=WIDTH,
        )
        options = replace(options, covers=_COVERS[covers])
    return options


def _ask_about_names(form: ReadingForm, outline: Outline, options: ReadOptions) -> dict[str, str]:
    names = outline.names
    asked = [*names.unknown_labels(options), *outline.offered("label_names")]
    unknown = dict.fromkeys(asked[:NAMES_SHOWN], _MEANINGS)
    may_have_more = names.labels and names.rows == ROWS_SEARCHED
    if may_have_more or len(asked) > NAMES_SHOWN:
        unknown["*"] = _MEANINGS
    unknown |= dict.fromkeys(
        names.unknown_polarities(options)[:NAMES_SHOWN], (*POLARITIES, "ignore")
    )
    meanings = {
        name: form.place("label_names", in_doubt=name != "*").selectbox(
            "Read every other name as" if name == "*" else plain(f'Read "{name}" as'),
            choices,
            None,
            accept_new_options=choices is _MEANINGS,
            key=f"label-{name}-{form.key}",
            help=_MEANING_HELP if choices is _MEANINGS else None,
            width=WIDTH,
        )
        for name, choices in unknown.items()
    }
    return {name: meaning for name, meaning in meanings.items() if meaning}


def show_question(form: ReadingForm, options: ReadOptions, error: RncrfError) -> None:
    """Ask for the choice that the error is about, or else show it as a fault."""
    remedy = error.remedy
    if remedy:
        form.raise_doubts({remedy.option: remedy.choices})
    worded = message(error.worded(on_screen))
    if remedy is None or remedy.option not in _QUESTIONS:
        form.preview.error(worded, icon=":material/error:")
        return
    detail = _INSTRUCTIONS.get(remedy.option, worded)
    form.preview.info(f"**{_QUESTIONS[remedy.option]}** {detail}", icon=":material/help:")
    if remedy.option == "text_column":
        values = _outline(form.file, options).first_values
        names = [name for name in values if name in remedy.choices] or list(values)
        rows = [
            {"Column": name, "First value": as_text(values[name])[:200]}
            for name in names[:FIELDS_SHOWN]
        ]
        form.preview.dataframe(rows, hide_index=True)


def _ask_about_fields(form: ReadingForm, outline: Outline, options: ReadOptions) -> ReadOptions:
    values, doubted = outline.first_values, form.doubted("fields")
    taken = (*options.text_columns, options.id_column)
    own = list(values)[:FIELDS_SHOWN] if len(values) > 1 else []
    names = [name for name in dict.fromkeys([*own, *sorted(doubted)]) if name not in taken]
    others = form.more.container()
    if set(names) - doubted:
        others.markdown("**Which field is what**")
    settled = others.container(horizontal=True)
    roles = {}
    for name in names:
        with form.place("fields") if name in doubted else settled:
            roles[name] = _choose(f'The field "{name}"', ROLES, form.key)
    options = replace(options, fields={name: role for name, role in roles.items() if role})
    if any(map(_holds_numbers, values.values())):
        tags = form.place("tag_names").text_input(
            "Tag names",
            placeholder="O, B-ASPECT, I-ASPECT, B-OPINION, I-OPINION",
            key=f"tags-{form.key}",
            help="Where tags are numbers: the tags that 0, 1, 2 and so on stand for.",
            width=2 * WIDTH,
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
) -> str | None:
    titles = choices if isinstance(choices, dict) else {}
    return st.selectbox(
        plain(title),
        list(choices),
        None,
        format_func=lambda choice: titles.get(choice, choice),
        placeholder=placeholder,
        key=f"{title}-{key}",
        width=WIDTH,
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
