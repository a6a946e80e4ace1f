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
_SAFE_ROWS: Final = 8
"""So many fit in memory even if each is at the limit for a row."""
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
                _check_group(file, group, source)
                packed = _keeping_dictionaries(opened, file, group)
                unpacked, rows_at_once = _measure(packed, number, source)
                size += unpacked
                if source.file.uploaded:
                    check_upload_size(f"{source.file.name}, once unpacked,", size)
                for batch in file.iter_batches(rows_at_once, [group], use_threads=False):
                    for record in batch.to_pylist():
                        number += 1
                        yield f"row {number}", _named(record, features)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise source.refusal(None, "this is not a whole Parquet file") from error


def _check_group(file: Any, number: int, source: InputFile) -> None:
    """Refuse a row group whose metadata alone shows that it is too large."""
    group = file.metadata.row_group(number)
    _check_size(group.total_byte_size, source)
    if not number:
        # Asking for a damaged column's metadata aborts the process. This raises instead.
        file.scan_contents(batch_size=_SAFE_ROWS)
    values = sum(group.column(index).num_values for index in range(group.num_columns))
    _check_size(_BYTES_A_VALUE * values, source)


def _check_size(size: int, source: InputFile) -> None:
    if size > WORKBOOK_MEGABYTES * 2**20:
        cause = f"a row group unpacks to over the limit of {WORKBOOK_MEGABYTES:,} MB"
        raise source.refusal(None, f"{cause}. Save it with smaller row groups, or as JSONL")


def _keeping_dictionaries(opened: BinaryIO, file: Any, number: int) -> Iterator[Any]:
    """Yield a row group's batches, where a text that many rows repeat is in memory only once."""
    import pyarrow.parquet

    group = file.metadata.row_group(number)
    columns = [group.column(index) for index in range(group.num_columns)]
    encodings = {column.path_in_schema: " ".join(column.encodings) for column in columns}
    repeating = [
        path for path, used in encodings.items() if "DICTIONARY" in used and "DELTA" not in used
    ]
    # With this encoding, each row may repeat the one before it at no cost in the file.
    has_prefixes = any("DELTA_BYTE_ARRAY" in used for used in encodings.values())
    packed = pyarrow.parquet.ParquetFile(opened, metadata=file.metadata, read_dictionary=repeating)
    rows = _SAFE_ROWS if has_prefixes else _ROWS_AT_ONCE
    yield from packed.iter_batches(rows, [number], use_threads=False)


def _measure(batches: Iterable[Any], rows_before: int, source: InputFile) -> tuple[int, int]:
    """Return a row group's unpacked size, and how many of its rows to unpack at once."""
    total, rows_at_once = 0, _ROWS_AT_ONCE
    for batch in batches:
        size = sum(map(_unpacked_size, batch.columns))
        _check_size(total := total + size, source)
        if size > RECORD_CHARACTERS:
            rows_at_once = _SAFE_ROWS
            for index in range(len(batch)):
                if sum(map(_unpacked_size, batch.slice(index, 1).columns)) > RECORD_CHARACTERS:
                    cause = f"the row is over the limit of {RECORD_CHARACTERS:,} bytes"
                    raise source.refusal(f"row {rows_before + index + 1}", cause)
        rows_before += len(batch)
    return total, rows_at_once


def _unpacked_size(array: Any) -> int:
    from pyarrow import compute, types

    kind = array.type
    if types.is_struct(kind):
        return sum(map(_unpacked_size, array.flatten()))
    if types.is_map(kind):
        return _unpacked_size(array.values)
    if types.is_nested(kind):
        return _unpacked_size(array.flatten())
    if types.is_dictionary(kind) and not types.is_primitive(kind.value_type):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(compute.sum(lengths).as_py() or 0)
    return int(array.nbytes)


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
