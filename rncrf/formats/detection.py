"""Telling a file's format from its name and its first lines."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats import aste, bio
from rncrf.formats.base import fields
from rncrf.formats.base.json_records import Record, json_records, starts_as_json
from rncrf.formats.base.marks import usual_label
from rncrf.formats.base.source import InputFile
from rncrf.formats.base.tag_schemes import parse_tag
from rncrf.formats.tools import doccano, label_studio, prodigy

_BY_SUFFIX: Final = {
    ".xml": "semeval",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".conllu": "conllu",
    ".bio": "bio",
    ".iob": "bio",
    ".iob2": "bio",
}
_JSON_SUFFIXES: Final = (".json", ".jsonl", ".ndjson", ".json1")
_REMEDIES: Final = {
    **dict.fromkeys((".xls", ".ods", ".numbers", ".parquet"), "Save it as .xlsx or CSV"),
    **dict.fromkeys((".zip", ".bz2", ".xz", ".tar", ".7z"), "Unpack it, and use the file inside"),
    **dict.fromkeys(
        (".pdf", ".doc", ".docx", ".rtf"), "Save it as plain text, a review on each line"
    ),
}
_SAMPLE: Final = 200
_LABEL_STUDIO_COLUMNS: Final = {"annotation_id", "annotator", "lead_time"}
_XML: Final = re.compile(r"\s*<(?:\?xml|sentences|Reviews)\b")
_CONLLU_WORD: Final = re.compile(r"\d[\d.-]*(?:\t[^\t]+){9}\s*")
_OPINION_LINE: Final = re.compile(r"NIL|.* [+-]1,?")


def detect(source: InputFile) -> str:
    suffix = source.file.suffix
    if suffix in _REMEDIES:
        raise source.refusal(None, f"{suffix} files cannot be read. {_REMEDIES[suffix]}")
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    is_json = suffix in _JSON_SUFFIXES
    try:
        is_json = is_json or starts_as_json(source)
        if is_json:
            return _json_format([record for _, record in islice(json_records(source), _SAMPLE)])
        lines = [line for _, line in islice(source.numbered_lines(), _SAMPLE) if line.strip()]
    except RncrfError:
        # The reader meets the same fault, and names it.
        return "jsonl" if is_json else _line_format([], suffix, source)
    return _line_format(lines, suffix, source)


def _json_format(records: Sequence[Record]) -> str:
    for record in records:
        if "_input_hash" in record or record.get("answer") in prodigy.ANSWERS:
            return "prodigy"
        if "spans" in record:
            return "jsonl"
        if (
            isinstance(record.get("data"), dict)
            or "annotation_id" in record
            or any(map(label_studio.is_span_list, record.values()))
        ):
            return "label-studio"
        for name in doccano.SPAN_FIELDS:
            spans = record.get(name)
            first = spans[0] if isinstance(spans, list) and spans else None
            if isinstance(first, list) or (isinstance(first, dict) and "start_offset" in first):
                return "doccano"
    unopened = any(record.get("label") == [] or record.get("entities") == [] for record in records)
    return "doccano" if unopened else "jsonl"


def _line_format(lines: Sequence[str], suffix: str, source: InputFile) -> str:
    first = lines[0] if lines else ""
    if _LABEL_STUDIO_COLUMNS.issubset(re.findall(r"\w+", first)):
        return "label-studio"
    if suffix == ".csv":
        return "csv"
    content = [line for line in lines if not line.startswith("#")]
    if content:
        if _XML.match(content[0]):
            return "semeval"
        if _CONLLU_WORD.fullmatch(content[0]):
            return "conllu"
        if any(f"{aste.SEPARATOR}[" in line for line in content):
            return "aste"
        if 2 * sum(bool(_OPINION_LINE.fullmatch(line.strip())) for line in content) > len(content):
            return "opinions"
    # Names with spaces around them are more likely a sentence's words than a header.
    names = first.split("\t") if "\t" in first or " " in first else re.split("[,;]", first)
    has_header = len(names) > 1 and fields.find_name(names, fields.TEXT_NAMES)
    if suffix == ".conll" or (not has_header and _is_bio(lines)):
        return "bio"
    if suffix in (".tsv", ".tab") or (has_header and "\t" in first):
        return "tsv"
    return "csv" if has_header or source.options.text_column else "text"


def _is_bio(lines: Sequence[str]) -> bool:
    """A tag's shape is not enough, or "Rich in B-12" would be BIO: it takes an O or a label."""
    layout = bio.find_layout(lines)
    if layout is None:
        return False
    tags = {
        parse_tag(cells[layout.tag]) for line in lines if len(cells := line.split()) > -layout.tag
    }
    return any(tag and (tag[0] == "O" or usual_label(tag[1])) for tag in tags)
