"""Telling a file's format from its name and its first lines."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats import aste, bio, line_formats, quads
from rncrf.formats.files.source import InputFile
from rncrf.formats.rows import fields
from rncrf.formats.rows.json_records import Record, json_records, starts_as_json
from rncrf.formats.rows.label_names import known_polarity, usual_meaning
from rncrf.formats.rows.tag_schemes import parse_tag
from rncrf.formats.tools import brat, doccano, label_studio, prodigy, webanno

_BY_SUFFIX: Final = {
    ".xml": "semeval",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".conllu": "conllu",
    ".bio": "bio",
    ".iob": "bio",
    ".iob2": "bio",
    ".atepc": "bio",
    ".apc": "apc",
    ".ann": "brat",
    ".parquet": "parquet",
}
_JSON_SUFFIXES: Final = (".json", ".jsonl", ".ndjson", ".json1")
_REMEDIES: Final = {
    **dict.fromkeys((".xls", ".ods", ".numbers"), "Save it as .xlsx or CSV"),
    **dict.fromkeys((".zip", ".bz2", ".xz", ".tar", ".7z"), "Unpack it, and use the file inside"),
    **dict.fromkeys(
        (".pdf", ".doc", ".docx", ".rtf"), "Save it as plain text, a review on each line"
    ),
}
_SAMPLE: Final = 200
_GLANCE: Final = 10_000
_LABEL_STUDIO_COLUMNS: Final = {"annotation_id", "annotator", "lead_time"}
_XML: Final = re.compile(r"\s*<(?:\?xml|sentences|Reviews)\b")
_CONLLU_WORD: Final = re.compile(r"\d[\d.-]*(?:\t[^\t]+){9}\s*")
_OPINION_LINE: Final = re.compile(r"NIL|.* [+-]1,?")
_INDICES: Final = re.compile(r"####\[\s*[\[(]\s*[\[(]")
_TERMS: Final = re.compile(r"""####\s*\[\s*[\[(]\s*["']""")
_TAGGED_WORDS: Final = re.compile(r"####(?:\S+=(?:O|[BIEST](?:-\w+)?)(?:\s+|\Z))++\Z")
_AFTER_SEPARATOR: Final = {
    _INDICES: "aste",
    _TERMS: "asqp",
    aste.V1_TAGS: "aste",
    _TAGGED_WORDS: "tagged",
}


def detect(source: InputFile) -> str:
    suffix = source.file.suffix
    if suffix in _REMEDIES:
        raise source.refusal(None, f"{suffix} files cannot be read. {_REMEDIES[suffix]}")
    if source.file.is_packed and suffix in (".xlsx", ".xlsm", ".parquet"):
        raise source.refusal(None, f"{suffix}.gz files cannot be read. {_REMEDIES['.zip']}")
    if suffix == ".txt" and source.file.path.with_suffix(".ann").is_file():
        return "brat"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    is_json = suffix in _JSON_SUFFIXES
    try:
        with source.open() as file:
            if file.read(4) == b"PAR1" and not source.file.is_packed:
                return "parquet"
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
        lists = [value for name in doccano.SPAN_FIELDS if (value := record.get(name))]
        if any(map(doccano.is_span_list, lists)):
            return "doccano"
        if any(isinstance(value, list) and not isinstance(value[0], str) for value in lists):
            return "jsonl"
    unopened = all(record.get("label") == [] or record.get("entities") == [] for record in records)
    return "doccano" if unopened and records else "jsonl"


def _line_format(lines: Sequence[str], suffix: str, source: InputFile) -> str:
    first = lines[0] if lines else ""
    if _LABEL_STUDIO_COLUMNS.issubset(re.findall(r"\w+", first)):
        return "label-studio"
    if first.startswith(webanno.HEADER):
        return "webanno"
    if suffix == ".csv":
        return "csv"
    if found := _marked_lines([line[:_GLANCE] for line in lines]):
        return found
    content = [line for line in lines if not line.startswith("#")]
    if content:
        if _XML.match(content[0]):
            return "semeval"
        if _CONLLU_WORD.fullmatch(content[0]):
            return "conllu"
        if 2 * sum(bool(_OPINION_LINE.fullmatch(line.strip())) for line in content) > len(content):
            return "opinions"
    # Names with spaces around them are more likely a sentence's words than a header.
    names = first.split("\t") if "\t" in first or " " in first else re.split("[,;]", first)
    has_header = len(names) > 1 and fields.find_name(names, fields.TEXT_NAMES)
    if suffix == ".conll" or _is_bio(lines, source):
        return "bio"
    if suffix in (".tsv", ".tab") or (has_header and "\t" in first):
        return "tsv"
    return "csv" if has_header or source.options.text_column else "text"


def _marked_lines(lines: Sequence[str]) -> str | None:
    """Return the format, if it is one that writes its labels on or beside each text's line."""
    for pattern, format in _AFTER_SEPARATOR.items():
        if any(map(pattern.search, lines)):
            return format
    if any(f"{aste.SEPARATOR}[" in line for line in lines):
        return "aste"
    if any(quads.ACOS_QUAD.fullmatch(line.rstrip().rpartition("\t")[2]) for line in lines):
        return "acos"
    if len(lines) > 2 and all(line_formats.PLACEHOLDER in line for line in lines[:9:3]):
        return "apc" if line_formats.PLACEHOLDER not in lines[1] else None
    for pattern, format in ((line_formats.HU_LIU_LINE, "hu-liu"), (brat.LINE, "brat")):
        if 2 * sum(bool(pattern.match(line)) for line in lines) > len(lines):
            return format
    return None


def _is_bio(lines: Sequence[str], source: InputFile) -> bool:
    """A tag's shape is not enough, or "Rich in B-12" would be BIO: it takes an O or a label."""
    layout = bio.find_layout(lines, source.options)
    if layout is None or 2 * sum(
        " " in line.partition("\t")[0].strip() for line in lines if "\t" in line
    ) > len(lines):
        return False
    column = next(iter(layout.tags))
    tags = {parse_tag(cells[column]) for line in lines if len(cells := line.split()) > -column}
    return any(
        tag and (tag[0] == "O" or usual_meaning(tag[1]) or known_polarity(tag[1])) for tag in tags
    )
