"""Reading sentences from any of the formats. Every format passes through the same rules here."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.annotations import FileLabels
from rncrf.formats.detection import detect
from rncrf.formats.files.limits import REVIEW_CHARACTERS, SENTENCE_CHARACTERS
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import (
    InputFile,
    NamedFile,
    ReadOptions,
    listed,
    peek,
    quoted,
)
from rncrf.formats.opinion_lists import attach_opinions
from rncrf.formats.prose import refuse_titles, with_only_prose_column
from rncrf.formats.records.roles import ROLES
from rncrf.formats.registry import READ_FORMATS
from rncrf.formats.rows.label_names import named_label
from rncrf.formats.rows.markup import MARKUP_CHOICES, count_misdecoded, mind_markup, refuse_markup
from rncrf.formats.rows.raw import Row
from rncrf.formats.rows.slips import BROKEN_LABELS, ODD_ROWS, Slips
from rncrf.formats.rows.text_columns import (
    NO_ANSWER,
    PLACEHOLDERS,
    is_in_parts,
    review_parts,
    without_false_ids,
)
from rncrf.formats.rows.unread import UnreadColumns
from rncrf.formats.tables.delimited import QUOTE_CHOICES
from rncrf.text.labels import Labels
from rncrf.text.languages import ENGLISH, language_named
from rncrf.text.segmentation import split_review
from rncrf.text.sentences import Sentence

EMPTY_TEXTS: Final = "Rows with no text were skipped"

_SURROGATE: Final = re.compile(r"[\ud800-\udfff]")


def read_sentences(
    path: str | os.PathLike[str],
    options: ReadOptions = ReadOptions(),
    report: Report | None = None,
    *,
    name: str | None = None,
) -> Iterator[Sentence]:
    """Yield a file's sentences, or raise RncrfError at its first fault.

    `name` stands for the file in messages, and its suffix helps to tell the format.
    """
    file = NamedFile(Path(path), name or Path(path).name)
    yield from Reader(file, options).sentences(report or Report())


class Reader:
    """A file whose format has been told, with the `companion` and `earlier` of `InputFile`."""

    def __init__(
        self,
        file: NamedFile,
        options: ReadOptions,
        companion: NamedFile | None = None,
        earlier: Callable[[], Sequence[Sentence]] | None = None,
    ) -> None:
        _check_choice("format", options.format, list(READ_FORMATS))
        _check_choice("choice of markup", options.markup, MARKUP_CHOICES)
        _check_choice("choice of quotes", options.quotes, QUOTE_CHOICES)
        for role in options.fields.values():
            _check_choice("kind of field", role, list(ROLES))
        covers = None if options.covers is None else tuple(map(named_label, options.covers))
        language = options.language and language_named(options.language).code
        checked = replace(options, covers=covers, language=language)
        source = InputFile(file, checked, Report(), companion, earlier)
        key = options.format or detect(source)
        self.source = replace(source, options=replace(source.options, format=key))
        self.format = READ_FORMATS[key]

    def sentences(self, report: Report) -> Iterator[Sentence]:
        found = self._sentences(replace(self.source, report=report))
        listed, encoding = self.source.companion, self.source.options.encoding
        if listed is None or self.format.in_two_files:
            return found
        return attach_opinions(found, listed.path, report, name=listed.name, encoding=encoding)

    def rows(self, source: InputFile) -> tuple[InputFile, list[Row], Iterator[Row]]:
        """Return the file with its text column settled, its first rows, and then all of them."""
        if source.options.text_column or not self.format.has_columns:
            return source, *peek(self.format.rows(source))
        counts = source.report.counts.copy()
        try:
            sample, rows = peek(self.format.rows(source))
        except RncrfError as error:
            if not (error.remedy and error.remedy.option == "text_column"):
                raise
            source.report.counts = counts
            return self.rows(with_only_prose_column(source, error))
        refuse_titles(sample, source)
        return source, sample, rows

    def _sentences(self, source: InputFile) -> Iterator[Sentence]:
        source, sample, rows = self.rows(source)
        format, options, report = self.format, source.options, source.report
        if format.plain_texts:
            refuse_markup(sample, source)
        in_parts = format.has_columns and is_in_parts(options)
        if format.has_columns:
            rows = without_false_ids(sample, rows, source)
        if in_parts:
            sample, rows = peek(review_parts(rows, options, report))
        holds_reviews = format.holds_reviews or in_parts
        splits = holds_reviews and options.split_reviews
        language = options.language or ENGLISH
        unread = None if options.ignore_labels else UnreadColumns(sample, source)
        file_labels, slips = FileLabels(source, format), Slips(source)
        last: Sentence | None = None
        annotators: set[str] = set()
        for row in rows:
            slips.rows += 1
            if holds_reviews and not row.annotations and NO_ANSWER.fullmatch(row.text):
                report.warn(PLACEHOLDERS, row.place)
                continue
            if holds_reviews and row.review_id is not None and row.position is None:
                goes_on = last is not None and last.review_id == row.review_id
                row.position = (last.position or 0) + 1 if last and goes_on else 0
            if format.plain_texts or options.markup:
                mind_markup(row, source)
            if not row.text.isascii():
                count_misdecoded(row, source)
            if unread and row.columns:
                unread.check(row)
            if options.from_annotator is not None:
                annotators.update(row.annotations)
            try:
                labels = file_labels.of(row)
            except RncrfError as error:
                slips.add(row, error, BROKEN_LABELS)
                labels = Labels()
            try:
                sentences = _sentences(row, labels, language, split=splits and not row.is_sentence)
            except RncrfError as error:
                slips.add(row, error, ODD_ROWS)
                continue
            if sentences:
                last = sentences[-1]
                yield from sentences
            else:
                report.warn(EMPTY_TEXTS, row.place)
        slips.check()
        if last is None:
            raise source.refusal(None, f"read as {format.description}, the file has no sentences")
        if options.from_annotator is not None and options.from_annotator not in annotators:
            cause = f"nothing is by {quoted(options.from_annotator)}"
            known = listed(sorted(filter(None, annotators))) or "nobody"
            raise source.refusal(None, f"{cause}. The file names {known}")


def _check_choice(what: str, given: str | None, choices: Sequence[str]) -> None:
    if given is not None and given not in choices:
        raise RncrfError(f"There is no {what} {quoted(given)}. Choose from {', '.join(choices)}.")


def _sentences(row: Row, labels: Labels, language: str, *, split: bool) -> list[Sentence]:
    text = row.text
    if not text.strip():
        return []
    if split and len(text) > REVIEW_CHARACTERS:
        raise RncrfError(
            f"the review has {len(text):,} characters, over the limit of {REVIEW_CHARACTERS:,}"
        )
    stored = "".join([text, row.id or "", row.review_id or "", *row.columns, *row.columns.values()])
    if "\0" in stored or (not stored.isascii() and _SURROGATE.search(stored)):
        raise RncrfError(
            "the row holds a NUL or half of a surrogate pair, which is not text. Remove it"
        )
    whole = Sentence(text, row.id, row.tokens, labels, row.review_id, row.position, row.columns)
    sentences = list(split_review(whole, language)) if split else [whole]
    for sentence in sentences:
        if len(sentence.text) > SENTENCE_CHARACTERS:
            raise RncrfError(
                f"a sentence has {len(sentence.text):,} characters, over the limit of "
                f"{SENTENCE_CHARACTERS:,}. Break it into sentences"
            )
    return sentences
