"""The results of long experiments: a file for each, which is whole if it is there at all.

The file's path names all that decides the result, so an experiment resumes by skipping those
that exist.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Final, TypeVar

from rncrf.errors import RncrfError
from rncrf.system.atomic import written_whole

VERSION: Final = 1

Result = TypeVar("Result")


def store_result(path: Path, values: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"version": VERSION, **values}, separators=(",", ":"))
    with written_whole(path) as partial:
        partial.write_text(text, encoding="utf-8")


def load_result(path: Path, build: Callable[[dict[str, Any]], Result]) -> Result:
    """Return what `build` makes of the stored values. If it cannot, the file is damaged."""
    try:
        values = json.loads(path.read_bytes())
        if values.pop("version") > VERSION:
            raise RncrfError(f"{path} was written by a newer version of rncrf. Upgrade rncrf.")
        return build(values)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise RncrfError(f"{path} is damaged. Delete it, and it is run again.") from error
