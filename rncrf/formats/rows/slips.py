"""Rows that cannot be read: a few are left out, and many show that a file is being misread."""

from typing import Final

from rncrf.errors import RncrfError
from rncrf.formats.files.source import InputFile, RefusalError
from rncrf.formats.rows.raw import Row, TermError

ODD_ROWS: Final = "Rows that are too long, or hold what is not text, were skipped"
BROKEN_LABELS: Final = "Rows whose labels cannot be read were left unlabelled"

_ROWS_FOR_A_SLIP: Final = 100


class Slips:
    def __init__(self, source: InputFile) -> None:
        self.rows = 0
        """How many have been read, with or without a slip."""
        self._source = source
        self._count = 0
        self._first: tuple[str, RncrfError] | None = None

    def add(self, row: Row, error: RncrfError, warning: str) -> None:
        """Count the row under the warning, unless the fault is the whole file's."""
        if isinstance(error, RefusalError):
            raise error
        if error.remedy:
            raise self._source.refusal(row.place, str(error)) from error
        self._count += 1
        self._first = self._first or (row.place, error)
        cause = f": {str(error).split('. ')[0]}" if self._count == 1 else ""
        self._source.report.warn(warning, row.place + cause * (warning == BROKEN_LABELS))
        if self._count > _ROWS_FOR_A_SLIP and 2 * self._count > self.rows:
            self.check()

    def check(self) -> None:
        """Raise for the first slip, if over one row in a hundred had one."""
        if self._first is None or self._count * _ROWS_FOR_A_SLIP <= self.rows:
            return
        place, error = self._first
        # One misspelt term says nothing of the other rows, however few they are.
        if not (isinstance(error, TermError) and self._count == 1 < self.rows):
            raise self._source.refusal(place, str(error)) from error
