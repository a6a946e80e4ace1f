"""How large an input may be. Each limit is far above real use, and refuses at once."""

from typing import Final

from rncrf.errors import RncrfError

SENTENCE_CHARACTERS: Final = 5_000
REVIEW_CHARACTERS: Final = 200_000
RECORD_CHARACTERS: Final = 10_000_000
"""One line or JSON record, with everything in it."""
SPANS_IN_A_ROW: Final = 5_000
WORKBOOK_MEGABYTES: Final = 1_000
"""An Excel workbook, or one row group of a Parquet file, once unpacked."""
UPLOAD_MEGABYTES: Final = 200
"""A file sent through the browser. Files named on the command line stream, and have no limit."""


def check_upload_size(name: str, size_in_bytes: int) -> None:
    if size_in_bytes > UPLOAD_MEGABYTES * 2**20:
        raise RncrfError(
            f"{name} is over the upload limit of {UPLOAD_MEGABYTES} MB. "
            "Import it with `rncrf import`, which has no limit."
        )
