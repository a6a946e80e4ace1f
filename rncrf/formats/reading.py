"""Reading sentences from any of the formats. Every format passes through the same rules here."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats import aste, bio, jsonl, opinion_lists, plain_text, semeval
from rncrf.formats.base.json_records import json_records, starts_as_json
from rncrf.formats.base.limits import REVIEW_CHARACTERS, SENTENCE_CHARACTERS
from rncrf.formats.base.marks import label_of, named_label, to_labels, usual_label
from rncrf.formats.base.report import Report
from rncrf.formats.base.rows import ANYONE, RawLabels, Row
from rncrf.formats.base.source import (
    UTF_8,
    InputFile,
    NamedFile,
    ReadOptions,
    RefusalError,
    listed,
    quoted,
)
from rncrf.formats.conllu import reading as conllu_reading
from rncrf.formats.detection import detect
from rncrf.formats.tables import excel
from rncrf.formats.tables import reading as tables
from rncrf.formats.tools import doccano, label_studio, prodigy
from rncrf.segmentation import split_review
from rncrf.sentences import Sentence
from rncrf.spans import ASPECT, BOTH, Label, Labels

__all__ = [
    "READ_FORMATS",
    "ReadFormat",
    "ReadOptions",
    "annotators_in",
    "detect_format",
    "label_names_in",
    "read_sentences",
    "sheets_in",
    "table_columns",
    "usual_label",
]

EMPTY_TEXTS: Final = "Rows with no text were skipped"
PREDICTIONS: Final = "Sentences marked as a model's predictions were read without their spans"

_UNLABELLED: Final = Labels()
_UNSTORABLE: Final = re.compile(r"[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class ReadFormat:
    description: str
    suffixes: tuple[str, ...]
    rows: Callable[[InputFile], Iterable[Row]]
    holds_reviews: bool = False
    """Whether its texts may be whole reviews, to be split into sentences."""
    from_browser: bool = False
    """Whether its offsets may be counted as JavaScript counts."""
    usual_labels: frozenset[Label] = BOTH
    """The labels to look for in a file that does not say which it covers."""


READ_FORMATS: Final = {
    "jsonl": ReadFormat("JSON Lines", (".jsonl", ".json", ".ndjson"), jsonl.read),
    "semeval": ReadFormat("SemEval XML", (".xml",), semeval.read, usual_labels=frozenset({ASPECT})),
    "opinions": ReadFormat("Opinion list", (".txt",), opinion_lists.read),
    "text": ReadFormat("Plain text", (".txt",), plain_text.read, holds_reviews=True),
    "csv": ReadFormat("CSV", (".csv",), tables.read, holds_reviews=True),
    "tsv": ReadFormat("TSV", (".tsv", ".tab"), tables.read, holds_reviews=True),
    "xlsx": ReadFormat("Excel", (".xlsx", ".xlsm"), tables.read, holds_reviews=True),
    "bio": ReadFormat("BIO or CoNLL columns", (".bio", ".conll", ".iob", ".iob2"), bio.read),
    "conllu": ReadFormat("CoNLL-U", (".conllu",), conllu_reading.read),
    "aste": ReadFormat("ASTE triplets", (".txt",), aste.read),
    "doccano": ReadFormat(
        "doccano export", (".jsonl",), doccano.read, holds_reviews=True, from_browser=True
    ),
    "label-studio": ReadFormat(
        "Label Studio export",
        (".json", ".csv", ".tsv"),
        label_studio.read,
        holds_reviews=True,
        from_browser=True,
    ),
    "prodigy": ReadFormat("Prodigy export", (".jsonl",), prodigy.read, holds_reviews=True),
}


def read_sentences(
    path: str | os.PathLike[str],
    options: ReadOptions = ReadOptions(),  # noqa: B008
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
    def __init__(
        self,
        file: NamedFile,
        options: ReadOptions,
        companion: NamedFile | None = None,
        earlier: Callable[[], list[Sentence]] | None = None,
    ) -> None:
        source, self.format = _opened(file.path, options, file.name)
        self._source = replace(source, file=file, companion=companion, earlier=earlier)

    def sentences(self, report: Report) -> Iterator[Sentence]:
        source = replace(self._source, report=report)
        found = _read(source, self.format)
        if listed := source.companion:
            return opinion_lists.attach_opinions(
                found, listed.path, report, name=listed.name, encoding=source.options.encoding
            )
        return found


def _read(source: InputFile, format: ReadFormat) -> Iterator[Sentence]:
    path, name, options = source.file.path, source.file.name, source.options
    file_covers = cache(partial(_labels_in_file, source, format))
    splits = format.holds_reviews and options.split_reviews
    last = None
    for row in format.rows(source):
        if format.holds_reviews and row.review_id is not None and row.position is None:
            goes_on = last is not None and last.review_id == row.review_id
            row.position = (last.position or 0) + 1 if last and goes_on else 0
        try:
            labels = _labels(row, source, format, file_covers)
            sentences = _sentences(row, labels, split=splits and not row.is_sentence)
        except RefusalError:
            raise
        except RncrfError as error:
            raise source.refusal(row.place, str(error)) from error
        source.report.warn(EMPTY_TEXTS, row.place, not sentences)
        last = sentences[-1] if sentences else last
        yield from sentences
    if last is None:
        raise source.refusal(None, f"read as {format.description}, the file has no sentences")
    if options.from_annotator is not None:
        names = annotators_in(path, source.options, name=name)
        if options.from_annotator not in names:
            cause = f"nothing is by {quoted(options.from_annotator)}"
            raise source.refusal(None, f"{cause}. The file names {listed(names) or 'nobody'}")


def detect_format(
    path: str | os.PathLike[str], name: str | None = None, *, encoding: str = UTF_8
) -> str:
    """Return the key of `READ_FORMATS` that the file's name and first lines point to."""
    return detect(
        InputFile(
            NamedFile(Path(path), name or Path(path).name), ReadOptions(encoding=encoding), Report()
        )
    )


def table_columns(
    path: str | os.PathLike[str], options: ReadOptions, *, name: str | None = None
) -> list[str]:
    """Return what `text_column` and `id_column` can be: nothing, in a format with no columns."""
    source, format = _opened(path, options, name)
    is_json = source.options.format in ("jsonl", "doccano", "prodigy") or (
        format.rows is label_studio.read and starts_as_json(source)
    )
    if not is_json and format.rows in (tables.read, label_studio.read):
        (_, header), _ = tables.header_and_lines(source)
        return tables.column_names(header)
    if is_json:
        for _, record in json_records(source):
            record = record["data"] if isinstance(record.get("data"), dict) else record
            return [name for name, value in record.items() if not isinstance(value, list | dict)]
    return []


def sheets_in(
    path: str | os.PathLike[str], options: ReadOptions, *, name: str | None = None
) -> list[str]:
    source, _ = _opened(path, options, name)
    return excel.sheet_names(source) if source.options.format == "xlsx" else []


def label_names_in(
    path: str | os.PathLike[str], options: ReadOptions, *, name: str | None = None
) -> list[str]:
    """Return the file's own label names. `usual_label` says which need no mapping."""
    source, format = _opened(path, replace(options, ignore_labels=False), name)
    annotations = (each for row in format.rows(source) for each in row.annotations.values())
    return sorted({mark.name for annotation in annotations for mark in annotation.marks})


def annotators_in(
    path: str | os.PathLike[str], options: ReadOptions, *, name: str | None = None
) -> list[str]:
    """Return what `from_annotator` can be."""
    source, format = _opened(path, replace(options, from_annotator=ANYONE), name)
    return sorted({person for row in format.rows(source) for person in row.annotations} - {ANYONE})


def _opened(
    path: str | os.PathLike[str],
    options: ReadOptions,
    name: str | None,
    report: Report | None = None,
) -> tuple[InputFile, ReadFormat]:
    covers = None if options.covers is None else tuple(map(named_label, options.covers))
    source = InputFile(
        NamedFile(Path(path), name or Path(path).name),
        replace(options, covers=covers),
        report or Report(),
    )
    key = options.format or detect(source)
    if key not in READ_FORMATS:
        raise RncrfError(
            f"There is no format {quoted(key)}. Choose from {', '.join(READ_FORMATS)}."
        )
    return replace(source, options=replace(source.options, format=key)), READ_FORMATS[key]


def _labels_in_file(source: InputFile, format: ReadFormat) -> frozenset[Label]:
    """Return the labels that the file uses at all: it was not annotated for the others."""
    found: set[Label] = set()
    for row in format.rows(replace(source, report=Report())):
        for name in {mark.name for each in row.annotations.values() for mark in each.marks}:
            try:
                found.update(filter(None, [label_of(name, source.options)]))
            except RncrfError as error:
                raise source.refusal(row.place, str(error)) from error
        if found >= format.usual_labels:
            break
    for label in sorted(format.usual_labels - found):
        source.report.warn(
            f"Files with no {label} span were taken as not labelled for it; --covers says otherwise"
        )
    return frozenset(found)


def _labels(
    row: Row, source: InputFile, format: ReadFormat, file_covers: Callable[[], frozenset[Label]]
) -> Labels:
    options = source.options
    if not row.annotations or options.ignore_labels or len(row.text) > REVIEW_CHARACTERS:
        return _UNLABELLED
    versions = []
    for person, annotation in row.annotations.items():
        if options.from_annotator not in (None, person):
            continue
        predicted = annotation.predicted or any(
            mark.confidence is not None for mark in annotation.marks
        )
        if predicted and not options.keep_predictions:
            source.report.warn(PREDICTIONS, row.place)
            continue
        covers = _covers(annotation, options, file_covers)
        versions.append(to_labels(row, annotation, covers, source, browser=format.from_browser))
    if any(version != versions[0] for version in versions[1:]):
        raise RncrfError(
            f"the annotators {listed(row.annotations)} labelled this text differently. Import the "
            "file once for each, with --from-annotator"
        )
    return versions[0] if versions else _UNLABELLED


def _covers(
    annotation: RawLabels, options: ReadOptions, file_covers: Callable[[], frozenset[Label]]
) -> frozenset[Label]:
    stated = None if annotation.covers is None else _named_labels(tuple(annotation.covers))
    if options.covers is not None:
        return (BOTH if stated is None else stated).intersection(options.covers)
    if stated is not None:
        return stated
    if file_covers() == BOTH:
        return BOTH
    used = (label_of(mark.name, options) for mark in annotation.marks)
    return file_covers().union(filter(None, used))


@lru_cache(maxsize=16)
def _named_labels(names: tuple[str, ...]) -> frozenset[Label]:
    return frozenset(map(named_label, names))


def _sentences(row: Row, labels: Labels, *, split: bool) -> list[Sentence]:
    text = row.text
    if not text.strip():
        return []
    if split and len(text) > REVIEW_CHARACTERS:
        raise RncrfError(
            f"the review has {len(text):,} characters, over the limit of {REVIEW_CHARACTERS:,}"
        )
    if _UNSTORABLE.search(
        "".join([text, row.id or "", row.review_id or "", *row.columns, *row.columns.values()])
    ):
        raise RncrfError(
            "the row holds a NUL or half of a surrogate pair, which is not text. Remove it"
        )
    whole = Sentence(text, row.id, row.tokens, labels, row.review_id, row.position, row.columns)
    sentences = list(split_review(whole)) if split else [whole]
    for sentence in sentences:
        if len(sentence.text) > SENTENCE_CHARACTERS:
            raise RncrfError(
                f"a sentence has {len(sentence.text):,} characters, over the limit of "
                f"{SENTENCE_CHARACTERS:,}. Break it into sentences"
            )
    return sentences
