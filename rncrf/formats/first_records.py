"""A file's first rows as they stand, before any column is given a meaning."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rncrf.errors import RncrfError
from rncrf.formats import parquet
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import InputFile, peek
from rncrf.formats.rows.json_records import Record, json_records, starts_as_json
from rncrf.formats.tables import reading as tables


def first_records(source: InputFile) -> list[Record]:
    """A fault in the file ends them early. Reading the file's sentences then reports it."""
    return peek(_until_a_fault(replace(source, report=Report())))[0]


def _until_a_fault(source: InputFile) -> Iterator[Record]:
    format = source.options.format
    with suppress(RncrfError):
        if format == "parquet":
            yield from (record for _, record in parquet.records(source))
        elif format in ("jsonl", "doccano", "prodigy") or (
            format == "label-studio" and starts_as_json(source)
        ):
            for _, record in json_records(source):
                yield record["data"] if isinstance(record.get("data"), dict) else record
        elif format in ("csv", "tsv", "xlsx", "label-studio"):
            (_, header), lines = tables.header_and_lines(source)
            names = tables.column_names(header)
            yield dict.fromkeys(names)
            yield from (dict(zip(names, cells, strict=False)) for _, cells in lines)
