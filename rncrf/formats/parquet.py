"""Parquet, as Hugging Face's datasets are published: read as records, and written as tokens."""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, BinaryIO, Final

from rncrf.formats.files.limits import RECORD_CHARACTERS, WORKBOOK_MEGABYTES, check_upload_size
from rncrf.formats.files.source import InputFile
from rncrf.formats.records.reading import record_rows
from rncrf.formats.rows.json_records import Record
from rncrf.formats.rows.raw import Row
from rncrf.formats.token_lists import TAGS_FIELD

_ROWS_AT_ONCE: Final = 1_000
_BYTES_A_VALUE: Final = 8


def read(source: InputFile) -> Iterable[Row]:
    return record_rows(records(source), source)


def records(source: InputFile) -> Iterator[tuple[str, Record]]:
    """Yield each row, with the numbers of its class labels as their names."""
    import pyarrow  # Slow to import, and most files are not Parquet.
    import pyarrow.parquet

    number = size = 0
    try:
        with source.open() as opened:
            file = pyarrow.parquet.ParquetFile(opened)
            features = _features(file.schema_arrow.metadata or {})
            for group in range(file.num_row_groups):
                rows = _rows_that_fit(file, group, source)
                for batch in file.iter_batches(rows, [group], use_threads=False):
                    size += batch.nbytes
                    if source.file.uploaded:
                        check_upload_size(f"{source.file.name}, once unpacked,", size)
                    for index in range(len(batch) if batch.nbytes > RECORD_CHARACTERS else 0):
                        if batch.slice(index, 1).nbytes > RECORD_CHARACTERS:
                            cause = f"the row is over the limit of {RECORD_CHARACTERS:,} bytes"
                            raise source.refusal(f"row {number + index + 1}", cause)
                    for record in batch.to_pylist():
                        number += 1
                        yield f"row {number}", _named(record, features)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.refusal(None, "this is not a whole Parquet file") from error


def _rows_that_fit(file: Any, number: int, source: InputFile) -> int:
    """Return how many rows are safe to unpack at once: each may repeat the largest value."""
    group, limit = file.metadata.row_group(number), WORKBOOK_MEGABYTES * 2**20
    size = group.total_byte_size
    if size <= limit:
        if not number:
            # Asking for a damaged column's metadata aborts the process. This raises instead.
            file.scan_contents()
        values = sum(group.column(index).num_values for index in range(group.num_columns))
        if _BYTES_A_VALUE * values <= limit:
            return int(min(_ROWS_AT_ONCE, limit // max(size, 1)))
    cause = f"a row group unpacks to over the limit of {WORKBOOK_MEGABYTES:,} MB"
    raise source.refusal(None, f"{cause}. Save it with smaller row groups, or as JSONL")


def _features(metadata: dict[bytes, bytes]) -> Any:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return json.loads(metadata[b"huggingface"])["info"]["features"]
    return None


def _named(value: Any, feature: Any) -> Any:
    """Follow the features down a value. Pandas writes NaN for what is missing."""
    if isinstance(feature, list) and feature:
        feature = {"feature": feature[0]}
    feature = feature if isinstance(feature, dict) else {}
    if isinstance(value, dict):
        inner = feature.get("feature", feature)
        inner = inner if isinstance(inner, dict) else {}
        return {name: _named(one, inner.get(name)) for name, one in value.items()}
    if isinstance(value, list):
        inner = feature.get("feature", feature)
        is_plain = not value or isinstance(value[0], str)
        return value if is_plain else [_named(one, inner) for one in value]
    if type(value) is int and isinstance(names := feature.get("names"), list):
        return names[value] if 0 <= value < len(names) else value
    if isinstance(value, float) and math.isnan(value):
        return None
    is_json = value is None or isinstance(value, str | int | float)
    return value if is_json else None if isinstance(value, bytes) else str(value)


def write(lines: Iterable[str], out: BinaryIO, tag_names: tuple[str, ...], predicted: bool) -> None:
    """Write token lists, given as JSON lines, with the tags as numbers that the file names."""
    import pyarrow
    import pyarrow.parquet

    text = {"dtype": "string", "_type": "Value"}
    tags = {"names": tag_names, "_type": "ClassLabel"}
    columns = {
        "id": (pyarrow.string(), text),
        "tokens": (pyarrow.list_(pyarrow.string()), {"feature": text, "_type": "Sequence"}),
        TAGS_FIELD: (pyarrow.list_(pyarrow.int64()), {"feature": tags, "_type": "Sequence"}),
    }
    if predicted:
        columns["predicted"] = pyarrow.bool_(), {"dtype": "bool", "_type": "Value"}
    features = {name: feature for name, (_, feature) in columns.items()}
    schema = pyarrow.schema(
        [(name, kind) for name, (kind, _) in columns.items()],
        {"huggingface": json.dumps({"info": {"features": features}})},
    )
    rows = map(json.loads, lines)
    with pyarrow.parquet.ParquetWriter(out, schema) as writer:
        while batch := list(islice(rows, 10 * _ROWS_AT_ONCE)):
            for row in batch:
                row[TAGS_FIELD] = [*map(tag_names.index, row[TAGS_FIELD])]
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))
