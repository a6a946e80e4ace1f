"""A table with a word and its tag in each row."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from rncrf.formats.files.limits import SENTENCE_CHARACTERS
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record
from rncrf.formats.rows.tag_schemes import parse_tag
from rncrf.formats.tables.delimited import Line

WORD_NAMES: Final = ("word", "token", "words", "tokens")
_TAG_NAMES: Final = ("tag", "tags", "label", "labels", "ner", "nertag", "bio", "iob")
_SENTENCE_NAMES: Final = ("sentence#", "sentenceid", "sentid", "sentenceidx", "sentence")


def holds_tokens(names: Sequence[str], sample: Sequence[Record]) -> bool:
    tag = fields.find_name(names, _TAG_NAMES)
    return bool(tag and fields.find_name(names, WORD_NAMES)) and (
        2 * sum(bool(parse_tag(record.get(tag or "", ""))) for record in sample) > len(sample)
    )


def sentence_records(names: Sequence[str], lines: Iterable[Line]) -> Iterator[tuple[str, Record]]:
    """A sentence ends at an empty row, or where the sentence's column has a new value."""
    word, tag, sentence = (
        fields.find_name(names, wanted) or ""
        for wanted in (WORD_NAMES, _TAG_NAMES, _SENTENCE_NAMES)
    )
    place, current, last = "", "", 0
    record: dict[str, list[str]] = {}
    for number, cells in lines:
        row = dict(zip(names, cells, strict=False))
        is_new = (row.get(sentence) or current) != current if sentence else number > last + 1
        if record and (is_new or len(record["tokens"]) > SENTENCE_CHARACTERS):
            yield place, record
            record = {}
        if not record:
            place, record = f"row {number}", {"tokens": [], "tags": []}
        current, last = row.get(sentence) or current, number
        record["tokens"].append(row.get(word, ""))
        record["tags"].append(row.get(tag, "").strip())
    if record:
        yield place, record
