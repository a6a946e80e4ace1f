"""Columns that look like labels, though no reader took them."""

import re
from collections.abc import Sequence
from typing import Final

from rncrf.errors import Remedy
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.rows import fields
from rncrf.formats.rows.label_names import IGNORE
from rncrf.formats.rows.placing import occurrences
from rncrf.formats.rows.raw import CATEGORIES, Row
from rncrf.text.column_polarity import TEXT_COLUMN, TEXT_POLARITY

_NAME: Final = re.compile(
    r".*(?:aspect(?!ratio)|opinion(?!id)|triple|quad|tuple|polarities)\w*"
    r"|targets|terms|spans|entities|relations|annotations|ner\w*tags|ner"
)
_LIST_OF_LABELS: Final = re.compile(
    r"""["'](?:start|begin|from|offset|term|aspect|target|opinion|polarity)\w*["']\s*:
      | [\[(]\s*\d+\s*,\s*\d+\s*(?:,\s*["']|[\])]\s*,\s*[\[("'])
      | ["'](?:[BIES]-\w+|pos|neg|neu|positive|negative|neutral)["']\s*[\]),]""",
    re.VERBOSE | re.IGNORECASE,
)
_TAGS: Final = re.compile(r"""(?:[\s,'"\[\]]*+(?:\S+?[\\/=])?(?:O|[BIEST](?:[-_]\w+)*)\b)++\W*""")
_SPAN: Final = re.compile(r"[\[(]?\d+\s*[,:-]\s*\d+[\])]?\s*[ ,:]\s*[A-Za-z]{3}")
_TERM_AND_POLARITY: Final = re.compile(r"\w\s*[:#|=(]\s*(?i:positive|negative|neutral)\b")
_FORMATS_WITH_FIELDS: Final = ("jsonl", "csv", "tsv", "xlsx", "parquet")
"""Those whose fields can be given a role."""
_GLANCE: Final = 2_000
_LONGEST_TERM: Final = 40
_SHARE: Final = 0.8


class UnreadColumns:
    """Counts the rows that have such a column. Terms and tags are told from the first rows."""

    def __init__(self, sample: Sequence[Row], source: InputFile) -> None:
        self._source = source
        names = {name for row in sample for name in row.columns}
        self._suspect = {name: _is_suspect(name, sample) for name in names}
        self._categories = {name for name in names if _holds_categories(name, sample)}
        self._suspect[CATEGORIES] = self._suspect[TEXT_COLUMN] = self._suspect[TEXT_POLARITY] = (
            False
        )
        self._suspect |= dict.fromkeys(source.options.fields, True)

    def check(self, row: Row) -> None:
        for name, cell in row.columns.items():
            if name not in self._suspect:
                self._suspect[name] = bool(_NAME.fullmatch(fields.plain_name(name)))
            if self._suspect[name] or (
                cell.startswith(("[", "{", "(")) and _LIST_OF_LABELS.search(cell, 0, _GLANCE)
            ):
                self._warn(name, row.place)

    def _warn(self, name: str, place: str) -> None:
        role = self._source.options.fields.get(name)
        if role is None and name in self._categories:
            what = f"Rows kept {quoted(name)} as a column, since it holds categories and not terms"
            self._source.report.warn(what, place)
        elif role is None and self._source.options.format not in _FORMATS_WITH_FIELDS:
            what = f"Rows kept {quoted(name)} as a column, though it looks like labels"
            self._source.report.warn(what, place)
        elif role is None:
            what = f"Rows have {quoted(name)}, which looks like labels but was not read as such"
            advice = (
                f"Say what it holds with --field {quoted(name + '=aspect')}, =opinion, =tags or "
                "=labels, or pass over it with =ignore"
            )
            self._source.report.warn(what, place, remedy=Remedy("fields", advice, (name,)))
        elif role != IGNORE:
            why = "needs a field of terms or offsets beside it, in JSON, a table or Parquet"
            self._source.report.warn(f"Rows kept {quoted(name)} as a column: it {why}", place)


def _holds_categories(name: str, sample: Sequence[Row]) -> bool:
    """Reading such a column as terms would only leave most of them out."""
    cells = [(row.text, row.columns[name]) for row in sample if name in row.columns]
    return fields.plain_name(name) in ("aspect", "aspects", "aspectcategory") and (
        sum(_fits_text(text, cell[:_GLANCE]) for text, cell in cells) <= _SHARE * len(cells)
    )


def _is_suspect(name: str, sample: Sequence[Row]) -> bool:
    cells = [(row.text, row.columns.get(name, "").strip()[:_GLANCE]) for row in sample]
    cells = [(text, cell) for text, cell in cells if cell not in ("", "[]", "NULL")]
    if _NAME.fullmatch(fields.plain_name(name)):
        return True
    return sum(_fits_text(text, cell) for text, cell in cells) > _SHARE * len(cells)


def _fits_text(text: str, cell: str) -> bool:
    """Return whether the cell holds tags for the text, spans, or terms from it."""
    if (
        (_TAGS.fullmatch(cell) and len(cell) > 1)
        or _SPAN.match(cell)
        or _TERM_AND_POLARITY.search(cell)
    ):
        return True
    items = fields.literal(cell) if cell.startswith("[") else re.split("[,;|]", cell)
    if not isinstance(items, list) or not items:
        return False
    if all(type(item) is int for item in items):
        return len(items) == len(text.split()) > 2
    first = items[0][0] if isinstance(items[0], list) and items[0] else items[0]
    return (
        isinstance(first, str)
        and not first.isdigit()
        and 1 < len(first) <= min(_LONGEST_TERM, len(text) // 2)
        and len(items) < max(len(text.split()), 2)
        and bool(occurrences(text, first))
    )
