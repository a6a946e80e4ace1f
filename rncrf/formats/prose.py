"""Finding the column that holds the reviews, where its name does not settle it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.source import InputFile, listed, quoted
from rncrf.formats.first_records import first_records
from rncrf.formats.rows import fields
from rncrf.formats.rows.raw import Row
from rncrf.formats.rows.text_columns import says_nothing

_ANOTHER: Final = Remedy("text_column", "Name another with --text-column")
_PLAINLY_THE_TEXT: Final = ("text", "sentence", "reviewtext", "reviewbody")
_SENTENCE_OR_NUMBER: Final = re.compile(r".* .*[.!]|[\d\W]+")
_WORD: Final = re.compile(r"(?<!\S)[^\W\d_]")
_UNSPACED_LETTER: Final = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_WORDS_OF_PROSE: Final = 2.5
"""The mean number of words in a cell. People's names have fewer."""
_GLANCE: Final = 2_000


def with_only_prose_column(source: InputFile, no_usual_name: RncrfError) -> InputFile:
    """Return the file with its one column of prose as the text column, or raise to ask which."""
    records = first_records(source)
    names = list(prose_columns(records))
    # Where a table has no header, its first review would be taken for one.
    if not names or not all(map(_is_heading, records[0])) or _may_be_a_review(names[0], records):
        raise no_usual_name
    if len(names) > 1:
        raise _which_columns(names, source) from no_usual_name
    taken = "Columns taken for the text, since no other holds prose"
    source.report.warn(taken, quoted(names[0]), remedy=_ANOTHER)
    return replace(source, options=replace(source.options, text_column=names[0]))


def _is_heading(name: str) -> bool:
    return not _SENTENCE_OR_NUMBER.fullmatch(name)


def _may_be_a_review(name: str, records: Sequence[Mapping[str, object]]) -> bool:
    """Whether a heading could as well be a cell, with no column of numbers to show otherwise."""
    if " " not in name or name.istitle() or name.endswith(("?", ":")):
        return False
    return not any(str(cell)[:1].isdigit() for cell in records[-1].values())


def refuse_titles(sample: Sequence[Row], source: InputFile) -> None:
    """Raise if a column with a usual name, such as `review`, holds only the reviews' titles."""
    if any(row.annotations for row in sample) or not any(row.columns for row in sample):
        return
    own = mean_words([row.text for row in sample if row.text])
    longer = [
        name
        for name, words in prose_columns([row.columns for row in sample]).items()
        if words > own and (own < _WORDS_OF_PROSE or fields.find_name([name], fields.TEXT_NAMES))
    ]
    if longer:
        names = [name for record in first_records(source) for name in record]
        chosen = fields.find_name(names, fields.TEXT_NAMES)
        if chosen and fields.plain_name(chosen) not in _PLAINLY_THE_TEXT:
            raise _which_columns([chosen, *longer], source)


def _which_columns(names: Sequence[str], source: InputFile) -> RncrfError:
    advice = (
        "Name each that you want with --text-column. "
        "For one that holds only praise or blame, add =positive or =negative to its name"
    )
    remedy = Remedy("text_column", advice, tuple(names))
    return source.refusal(None, f"several columns hold texts: {listed(names)}", remedy)


def prose_columns(records: Sequence[Mapping[str, object]]) -> dict[str, float]:
    """Return the columns that hold what people wrote, each with its mean number of words."""
    found = {}
    for name in dict.fromkeys(name for record in records for name in record):
        values = (record.get(name) for record in records)
        cells = [cell for cell in values if isinstance(cell, str) and not says_nothing(cell)]
        # A product's name or an address is long too, but comes again and again.
        if 2 * len(set(cells)) > len(cells) and (words := mean_words(cells)) >= _WORDS_OF_PROSE:
            found[name] = words
    return found


def mean_words(cells: Sequence[str]) -> float:
    starts = [cell[:_GLANCE] for cell in cells if not cell.startswith(("[", "{"))]
    words = sum(len(_WORD.findall(one)) + len(_UNSPACED_LETTER.findall(one)) / 2 for one in starts)
    return words / max(len(cells), 1)
