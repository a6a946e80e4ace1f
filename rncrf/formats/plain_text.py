"""Plain text: a review or a sentence on each line."""

from collections.abc import Iterator

from rncrf.formats.files.source import InputFile
from rncrf.formats.rows.raw import Row


def read(source: InputFile) -> Iterator[Row]:
    return (Row(f"line {number}", line) for number, line in source.numbered_lines() if line.strip())
