"""What there is to choose in a file, for a form to ask about."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.annotations import Names
from rncrf.formats.first_records import first_records
from rncrf.formats.reading import Reader
from rncrf.formats.rows.raw import ANYONE
from rncrf.formats.tables import excel

ROWS_SEARCHED: Final = 20_000
"""Reading more would hold up a page. A refusal still lists every unknown name."""


class Outline:
    """A fault in the file leaves a choice empty. Reading the file's sentences then reports it."""

    def __init__(self, reader: Reader) -> None:
        self.options = reader.source.options
        """With the format that the file was told to have."""
        self._reader, self._source = reader, reader.source

    @cached_property
    def sheets(self) -> list[str]:
        with suppress(RncrfError):
            return excel.sheet_names(self._source) if self.options.format == "xlsx" else []
        return []

    @cached_property
    def first_values(self) -> dict[str, object]:
        """Each column or field, with the first value that it has."""
        found: dict[str, object] = {}
        for record in first_records(self._source):
            found |= {n: value for n, value in record.items() if found.get(n) in (None, "", [])}
        return found

    @cached_property
    def names(self) -> Names:
        names = Names()
        everyone = replace(self.options, ignore_labels=False, from_annotator=ANYONE)
        with suppress(RncrfError):
            _, _, rows = self._reader.rows(replace(self._source, options=everyone))
            names.add(islice(rows, ROWS_SEARCHED))
        return names

    def offered(self, option: str) -> list[str]:
        """Return the names that are not read, but that the option could have read."""
        return sorted(self._source.report.offered.get(option, ())) if self.names.rows else []
