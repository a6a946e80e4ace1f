"""A job's arguments: a frozen dataclass, which waits in the database as JSON.

These are the ones that several layers ask with. The others stand beside their handlers.
"""

from dataclasses import dataclass
from typing import Any, TypeVar

import orjson
from pydantic import TypeAdapter, ValidationError

from db.records import Job
from rncrf.errors import RncrfError

Arguments = TypeVar("Arguments")


@dataclass(frozen=True, slots=True)
class TypedSentence:
    text: str


@dataclass(frozen=True, slots=True)
class ChosenFile:
    file: int
    """The id of its import."""


@dataclass(frozen=True, slots=True)
class ChosenBackup:
    backup: str
    """Its file's name."""


@dataclass(frozen=True, slots=True)
class ParseRequest:
    """With nothing set, the project is parsed again by the best parser that is available."""

    parser: str | None = None
    language: str | None = None
    """The language to change to."""
    finish: bool = False
    """Whether to parse only what an import left unparsed."""


def as_json(arguments: object) -> dict[str, Any]:
    stored: dict[str, Any] = orjson.loads(orjson.dumps(arguments))
    return stored


def arguments_of(job: Job, kind: type[Arguments]) -> Arguments:
    """Return the job's arguments, checked. A field that it lacks takes its default."""
    try:
        return TypeAdapter(kind).validate_python(job.arguments)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise RncrfError(f'This job cannot use its "{field}": {first["msg"]}.') from error
