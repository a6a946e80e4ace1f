"""Writing sentences in any of the formats. The same sentences always give the same bytes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import BinaryIO, Final

from rncrf.errors import RncrfError
from rncrf.formats import aste, bio, jsonl, semeval
from rncrf.formats.base.report import Report
from rncrf.formats.base.source import quoted
from rncrf.formats.base.target import Target, WriteOptions, place_of
from rncrf.formats.conllu import writing as conllu_writing
from rncrf.formats.tables import span_rows
from rncrf.sentences import Sentence
from rncrf.spans import BOTH

__all__ = ["WRITE_FORMATS", "WriteFormat", "WriteOptions", "write_sentences"]

DISPUTED: Final = "Sentences with an unsettled dispute were left out"
NO_POLARITIES: Final = "Polarities were left out, since BIO cannot hold them"
NO_LINKS: Final = "Links were left out, since BIO cannot hold them"
NO_DETAILS: Final = "Sentences lost their ids and other columns, since the format holds only words"
NO_COVERS: Final = (
    "Sentences are not labelled for both aspects and opinions, which the format cannot say"
)

_SENTENCES_IN_A_WRITE: Final = 500


@dataclass(frozen=True, slots=True)
class WriteFormat:
    suffix: str
    description: str
    write: Callable[[Sentence, int, Target], str]
    """Takes a sentence and its number, and returns its text, or nothing to leave it out."""
    header: str = ""
    footer: str = ""
    words_only: bool = False


WRITE_FORMATS: Final = {
    "bio": WriteFormat(".bio", "BIO: a token and its tag on each line", bio.write, words_only=True),
    "jsonl": WriteFormat(
        ".jsonl",
        "JSON Lines: exact offsets, polarities and links",
        jsonl.write,
    ),
    "conllu": WriteFormat(
        ".conllu", "CoNLL-U: the trees, with the tags in MISC", conllu_writing.write
    ),
    "semeval": WriteFormat(
        ".xml",
        "SemEval-2014 XML, with opinion terms added",
        semeval.write,
        semeval.HEADER,
        semeval.FOOTER,
    ),
    "csv": WriteFormat(
        ".csv",
        "CSV: a span in each row, for spreadsheets",
        span_rows.write,
        span_rows.HEADER,
    ),
    "aste": WriteFormat(
        ".txt",
        "ASTE triplets: aspect, opinion and polarity",
        aste.write,
        words_only=True,
    ),
}


def write_sentences(
    sentences: Iterable[Sentence],
    out: BinaryIO,
    format: str,
    options: WriteOptions = WriteOptions(),  # noqa: B008
    report: Report | None = None,
) -> int:
    """Write the sentences as UTF-8, and return how many were written."""
    if format not in WRITE_FORMATS:
        raise RncrfError(
            f"There is no format {quoted(format)}. Choose from {', '.join(WRITE_FORMATS)}."
        )
    chosen, target = WRITE_FORMATS[format], Target(options, report or Report())
    pending = [chosen.header]
    written = 0
    for number, sentence in enumerate(sentences, start=1):
        if sentence.labels.disputed:
            target.report.warn(DISPUTED, place_of(sentence, number))
        elif text := chosen.write(sentence, number, target):
            if chosen.words_only:
                _report_losses(sentence, format, target.report)
            pending.append(text)
            written += 1
            if len(pending) >= _SENTENCES_IN_A_WRITE:
                out.write("".join(pending).encode())
                pending.clear()
    out.write("".join([*pending, chosen.footer]).encode())
    return written


def _report_losses(sentence: Sentence, format: str, report: Report) -> None:
    labels, counts = sentence.labels, report.counts
    if labels.covers != BOTH:
        counts[NO_COVERS] += 1
    if sentence.id or sentence.review_id or sentence.columns:
        counts[NO_DETAILS] += 1
    if format == "bio":
        for span in labels.spans:
            if span.polarity:
                counts[NO_POLARITIES] += 1
        if labels.links:
            counts[NO_LINKS] += len(labels.links)
