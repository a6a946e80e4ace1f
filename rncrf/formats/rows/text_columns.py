"""Rows of reviews as sites export them: in several text columns, and under other things' ids."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Final

from rncrf.errors import Remedy
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import InputFile, ReadOptions
from rncrf.formats.rows import fields
from rncrf.formats.rows.raw import Row
from rncrf.text.column_polarity import TEXT_COLUMN, TEXT_POLARITY
from rncrf.text.segmentation import review_id_of

PLACEHOLDERS: Final = 'Placeholders such as "No Negative" and "N/A" were left out'
NOT_IDS: Final = "Ids repeat for different reviews, so they were kept as a column and not as ids"

NO_ANSWER: Final = re.compile(r"\s*(?:no (?:negative|positive)|#?n/a)[\s.]*", re.IGNORECASE)
"""What a site writes into a field that was left empty."""
_NOTHING_TO_SAY: Final = re.compile(
    rf"{NO_ANSWER.pattern}|[\s.!/_?–—-]*(?:n\.?a|none|nil|null|nan|no|nope|nothing|no comments?"
    r"|not applicable)?[\s.!]*",
    re.IGNORECASE,
)
"""What people type into one of several fields, when they have nothing for it."""
_AS_IDS: Final = Remedy("id_column", "If they are ids, name their column with --id-column")
_LONGEST_PLACEHOLDER: Final = 40


def says_nothing(cell: str) -> bool:
    return len(cell) < _LONGEST_PLACEHOLDER and bool(_NOTHING_TO_SAY.fullmatch(cell))


def is_in_parts(options: ReadOptions) -> bool:
    """Whether each sentence is to know its text column."""
    named = options.text_columns
    return len(named) > 1 or any(named.values())


def review_parts(rows: Iterable[Row], options: ReadOptions, report: Report) -> Iterator[Row]:
    """Yield a row for each named text column that says something. Labels are about the first."""
    named = options.text_columns
    first, *later = named
    for row in rows:
        columns, texts = dict(row.columns), {first: row.text}
        for name in later:
            texts[name] = columns.pop(fields.find_name(list(columns), [name]) or "", "")
        filled = [name for name, text in texts.items() if text.strip()]
        said = [
            name
            for name in filled
            if not says_nothing(texts[name]) or (name == first and row.annotations)
        ]
        report.warn(PLACEHOLDERS, row.place, len(filled) - len(said))
        if not filled:
            yield row
        review_id = row.review_id or row.id or review_id_of("\n".join(texts.values()))
        for name in said:
            about = {TEXT_COLUMN: name}
            if polarity := named[name]:
                about[TEXT_POLARITY] = polarity
            opens_review = name == said[0] and row.review_id in (None, row.id)
            yield Row(
                row.place,
                texts[name],
                row.id and f"{row.id}:{name}",
                row.annotations if name == first else {},
                row.tokens if name == first else (),
                review_id,
                0 if opens_review else None,
                columns | about,
                fault=row.fault if name == first else None,
            )


def without_false_ids(
    sample: Sequence[Row], rows: Iterator[Row], source: InputFile
) -> Iterator[Row]:
    """Keep `id` as a plain column where it is a product's or a user's, and not the review's."""
    if source.options.id_column or not _share_ids(sample):
        return rows
    source.report.warn(NOT_IDS, remedy=_AS_IDS)
    return (
        replace(row, id=None, columns={"id": row.id, **row.columns}) if row.id else row
        for row in rows
    )


def _share_ids(sample: Sequence[Row]) -> bool:
    """The sentences of one review may share its id, but they also share its other columns."""
    if any(row.annotations or row.review_id or row.is_sentence for row in sample):
        return False
    first: dict[str, Row] = {}
    strangers = sum(
        first.setdefault(row.id, row).columns != row.columns for row in sample if row.id
    )
    return 10 * strangers > len(sample)
