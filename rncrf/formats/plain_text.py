"""Plain text: a review or a sentence on each line."""

from collections.abc import Iterator

from rncrf.formats.base.rows import Row
from rncrf.formats.base.source import InputFile


def read(source: InputFile) -> Iterator[Row]:
    return (Row(f"line {number}", line) for number, line in source.numbered_lines() if line.strip())
