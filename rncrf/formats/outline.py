"""What there is to choose in a file, for a form to ask about."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats import parquet
from rncrf.formats.annotations import Names
from rncrf.formats.files.source import InputFile
from rncrf.formats.reading import Reader
from rncrf.formats.rows.json_records import Record, json_records, starts_as_json
from rncrf.formats.rows.raw import ANYONE
from rncrf.formats.tables import excel
from rncrf.formats.tables import reading as tables

_RECORDS_SEARCHED: Final = 100
ROWS_SEARCHED: Final = 20_000
"""Reading more would hold up a page. A refusal still lists every unknown name."""


class Outline:
    """A fault in the file leaves a choice empty. Reading the file's sentences then reports it."""

    def __init__(self, reader: Reader) -> None:
        self.options = reader.source.options
        """With the format that the file was told to have."""
        self._source, self._format = reader.source, reader.format

    @cached_property
    def sheets(self) -> list[str]:
        with suppress(RncrfError):
            return excel.sheet_names(self._source) if self.options.format == "xlsx" else []
        return []

    @cached_property
    def first_values(self) -> dict[str, object]:
        """Each column or field, with the first value that it has."""
        found: dict[str, object] = {}
        with suppress(RncrfError):
            for record in islice(_records(self._source), _RECORDS_SEARCHED):
                found |= {n: value for n, value in record.items() if found.get(n) in (None, "", [])}
        return found

    @cached_property
    def names(self) -> Names:
        names = Names()
        everyone = replace(self.options, ignore_labels=False, from_annotator=ANYONE)
        with suppress(RncrfError):
            rows = self._format.rows(replace(self._source, options=everyone))
            names.add(islice(rows, ROWS_SEARCHED))
        return names

    def offered(self, option: str) -> list[str]:
        """Return the names that are not read, but that the option could have read."""
        return sorted(self._source.report.offered.get(option, ())) if self.names.rows else []


def _records(source: InputFile) -> Iterator[Record]:
    format = source.options.format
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
