"""Writing sentences in any of the formats. The same sentences always give the same bytes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import BinaryIO, Final

from rncrf.errors import RncrfError
from rncrf.formats import aste, bio, jsonl, parquet, quads, token_lists
from rncrf.formats.conllu import writing as conllu_writing
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import quoted
from rncrf.formats.semeval import writing as semeval
from rncrf.formats.tables import quad_table, span_rows
from rncrf.formats.target import Target, WriteOptions, place_of, says_more_than_links
from rncrf.text.labels import BOTH, PARTS
from rncrf.text.sentences import Sentence

DISPUTED: Final = "Sentences with an unsettled dispute were left out"
NO_POLARITIES: Final = "Polarities were left out, since BIO cannot hold them"
NO_LINKS: Final = "Links were left out, since BIO cannot hold them"
NO_CATEGORIES: Final = "Categories were left out, since the format cannot hold them"
NO_IMPLICIT_ENDS: Final = (
    "Quads with an implicit aspect or opinion were left out, since the format cannot hold them"
)
NO_DETAILS: Final = "Sentences lost their ids and other columns, since the format holds only words"
NO_ROW: Final = "Sentences with no terms were left out, since the table has a row for each term"
NO_COVERS: Final = (
    "Sentences are not labelled for both aspects and opinions, which the format cannot say"
)

IMPLICIT_ENDS: Final = "implicit ends"

_PIECES_IN_A_WRITE: Final = 500
_EVERYTHING: Final = frozenset({*PARTS, IMPLICIT_ENDS})
_LINKS: Final = frozenset({"links", "polarities"})

Written = Iterable[tuple[Sentence, str]]


def _put(pieces: Iterable[str], out: BinaryIO) -> None:
    pieces = iter(pieces)
    while some := list(islice(pieces, _PIECES_IN_A_WRITE)):
        out.write("".join(some).encode())


def _pack_reviews(written: Written, out: BinaryIO, _target: Target) -> None:
    _put(semeval.in_reviews(written), out)


def _pack_parquet(written: Written, out: BinaryIO, target: Target) -> None:
    says_which = target.options.predicted or target.options.filled
    parquet.write((text for _, text in written), out, target.tag_names, says_which)


def _table_line(sentence: Sentence, number: int, target: Target) -> str:
    if not (sentence.labels.spans or sentence.labels.quads):
        target.report.warn(NO_ROW, place_of(sentence, number))
        return ""
    return quad_table.line(sentence, target.options.predicted).decode()


def _pack_table(
    format: quad_table.TableFormat, written: Written, out: BinaryIO, _target: Target
) -> None:
    quad_table.write_table((text.encode() for _, text in written), out, format)


@dataclass(frozen=True, slots=True)
class WriteFormat:
    suffix: str
    description: str
    write: Callable[[Sentence, int, Target], str]
    """Takes a sentence and its number, and returns its text, or nothing to leave it out."""
    holds: frozenset[str] = frozenset()
    """Which of links, polarities, categories and implicit ends it can hold."""
    header: str = ""
    footer: str = ""
    words_only: bool = False
    pack: Callable[[Written, BinaryIO, Target], None] | None = None
    """Makes the file, if that is more than the sentences' texts in a row."""


WRITE_FORMATS: Final = {
    "bio": WriteFormat(".bio", "BIO: a token and its tag on each line", bio.write, words_only=True),
    "jsonl": WriteFormat(
        ".jsonl", "JSON Lines: exact offsets, and every label", jsonl.write, _EVERYTHING
    ),
    "conllu": WriteFormat(
        ".conllu", "CoNLL-U: the trees, with the tags in MISC", conllu_writing.write, _LINKS
    ),
    "semeval": WriteFormat(
        ".xml",
        "SemEval-2014 XML, with opinion terms added",
        semeval.write,
        _EVERYTHING,
        semeval.HEADER,
        semeval.FOOTER,
    ),
    "semeval16": WriteFormat(
        ".xml",
        "SemEval-2015 and 2016 XML: target, category and polarity",
        semeval.write_2016,
        _EVERYTHING - {"links"},
        pack=_pack_reviews,
    ),
    "csv": WriteFormat(
        ".csv",
        "CSV: a span in each row, for spreadsheets",
        span_rows.write,
        _LINKS,
        span_rows.HEADER,
    ),
    "table": WriteFormat(
        ".csv",
        "Flat CSV: a quad in each row, beside the file's own columns",
        _table_line,
        _EVERYTHING,
        pack=partial(_pack_table, "csv"),
    ),
    "table-parquet": WriteFormat(
        ".parquet",
        "Flat Parquet: a quad in each row, beside the file's own columns",
        _table_line,
        _EVERYTHING,
        pack=partial(_pack_table, "parquet"),
    ),
    "aste": WriteFormat(
        ".txt",
        "ASTE triplets: aspect, opinion and polarity",
        aste.write,
        _EVERYTHING - {"categories"},
        words_only=True,
    ),
    "asqp": WriteFormat(
        ".txt", "ASQP quads, as terms", quads.write_asqp, _EVERYTHING, words_only=True
    ),
    "acos": WriteFormat(
        ".tsv", "ACOS quads, as ranges of words", quads.write_acos, _EVERYTHING, words_only=True
    ),
    # Hugging Face's example scripts take a file of JSON lines only under this suffix.
    "tokens": WriteFormat(
        ".json", "Token lists as JSON lines, for Hugging Face", token_lists.write, words_only=True
    ),
    "parquet": WriteFormat(
        ".parquet",
        "Token lists as Parquet, for Hugging Face",
        token_lists.write,
        words_only=True,
        pack=_pack_parquet,
    ),
}


def write_sentences(
    sentences: Iterable[Sentence],
    out: BinaryIO,
    format: str,
    options: WriteOptions = WriteOptions(),
    report: Report | None = None,
) -> int:
    """Write the sentences, and return how many were written."""
    marked = ((sentence, options.predicted) for sentence in sentences)
    return write_marked(marked, out, format, options, report or Report())


def write_marked(
    sentences: Iterable[tuple[Sentence, bool]],
    out: BinaryIO,
    format: str,
    options: WriteOptions,
    report: Report,
) -> int:
    """Like `write_sentences`, but each comes with whether its labels are a model's."""
    if format not in WRITE_FORMATS:
        raise RncrfError(
            f"There is no format {quoted(format)}. Choose from {', '.join(WRITE_FORMATS)}."
        )
    chosen, target = WRITE_FORMATS[format], Target(options, report)
    targets = [Target(replace(options, predicted=each), report) for each in (False, True)]
    count = 0

    def written() -> Iterator[tuple[Sentence, str]]:
        nonlocal count
        for number, (sentence, is_predicted) in enumerate(sentences, start=1):
            if sentence.labels.in_dispute:
                target.report.warn(DISPUTED, place_of(sentence, number))
            elif text := chosen.write(sentence, number, targets[is_predicted]):
                if chosen.words_only or chosen.holds != _EVERYTHING:
                    _report_losses(sentence, chosen, target.report)
                count += 1
                yield sentence, text

    if chosen.pack:
        chosen.pack(written(), out, target)
    else:
        _put(chain([chosen.header], (text for _, text in written()), [chosen.footer]), out)
    return count


def _report_losses(sentence: Sentence, format: WriteFormat, report: Report) -> None:
    labels, counts = sentence.labels, report.counts
    if format.words_only:
        if labels.covers != BOTH:
            counts[NO_COVERS] += 1
        has_id = sentence.id and format.write is not token_lists.write
        if has_id or sentence.review_id or sentence.columns:
            counts[NO_DETAILS] += 1
    if not format.holds:
        for span in labels.spans:
            if span.polarity:
                counts[NO_POLARITIES] += 1
        if labels.links:
            counts[NO_LINKS] += len(labels.links)
    could_lose = any(quad.category or not all(quad.ends) for quad in labels.quads)
    if format.holds != _EVERYTHING and could_lose and says_more_than_links(labels):
        has_links = "links" in labels.parts
        for quad in labels.quads:
            if quad.category and "categories" not in format.holds:
                counts[NO_CATEGORIES] += 1
            is_implicit = not all(quad.ends) if has_links else not any(quad.ends)
            if is_implicit and IMPLICIT_ENDS not in format.holds:
                counts[NO_IMPLICIT_ENDS] += 1
