"""The rule that decides one fact about a sentence: a span, a link, a category or a polarity."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Final, Generic, TypeVar

from db.records import AnnotationKind

View = TypeVar("View")
Value = TypeVar("Value", bound=Hashable)

BLANK: Final[frozenset[object]] = frozenset()
"""A polarity or category that was left open. It says something only where it clears a value."""


@dataclass(frozen=True, slots=True)
class Voice(Generic[View]):
    """An annotation, in the form that suits the facts to be decided."""

    kind: AnnotationKind
    person_id: int | None
    said: View
    started_from: View | None
    """What a fix started from, or the given labels that a person kept."""


def standing_values(
    voices: Iterable[Voice[View]],
    stance: Callable[[View], Value | None],
    is_touched: Callable[[View, View], bool],
) -> list[Value]:
    """Return the values that count: none if nobody looked, and several in a dispute.

    They are the latest ruling's and those that people changed to since, else each person's
    latest, else the latest import's. A fix is a ruling only where its stance differs from that
    of what it started from, or `is_touched(said, started_from)`.
    `stance` gives `None` for "did not look".
    """
    imported: Value | None = None
    ruled: Value | None = None
    ruler: int | None = None
    own: dict[int | None, Value] = {}
    kept: dict[int | None, Value] = {}
    changed: dict[int | None, Value] = {}
    for voice in voices:
        value, person, started_from = stance(voice.said), voice.person_id, voice.started_from
        if value is None:
            if (
                voice.kind == "person"
                and started_from is not None
                and (seen := stance(started_from)) is not None
            ):
                kept[person] = seen
        elif voice.kind == "import":
            imported = value
        elif voice.kind == "person":
            before = own.get(person, imported)
            if value != BLANK or before:
                own[person] = value
                if person == ruler:
                    ruled = value  # Nobody is in dispute with themselves.
                elif value != before:
                    changed[person] = value
        elif (
            started_from is None
            or value != stance(started_from)
            or is_touched(voice.said, started_from)
        ):
            clears = ruled or imported or any(own.values())
            if value != BLANK or clears:
                ruled, ruler, changed = value, person, {}
    if ruled is not None:
        values = [ruled, *changed.values()]
    elif own:
        # Keeping what a file gave opposes a person who changed it, but not a later file.
        values = list((kept | own).values())
    else:
        values = [] if imported is None else [imported]
    return list(dict.fromkeys(values))
