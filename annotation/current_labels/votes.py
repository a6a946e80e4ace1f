"""The rule that decides one fact about a sentence: a span, a link, a category or a polarity."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Final, Generic, TypeVar

from db.records import AnnotationKind

Version = TypeVar("Version")
Value = TypeVar("Value", bound=Hashable)


class NoAnswer(Enum):
    """The answer of a version whose author did not look for the fact."""

    NO_ANSWER = 0

    def __bool__(self) -> bool:
        return False


NO_ANSWER: Final = NoAnswer.NO_ANSWER
BLANK: Final[frozenset[object]] = frozenset()
"""A polarity or category that was left open. It says something only where it clears a value."""


@dataclass(frozen=True, slots=True)
class Voter(Generic[Version]):
    """An annotation, in the form that suits the facts to be decided."""

    kind: AnnotationKind
    person_id: int | None
    version: Version
    started_from: Version | None
    """What a fix started from, or the given labels that a person kept."""


def values_that_count(
    voters: Iterable[Voter[Version]],
    ask: Callable[[Version], Value | NoAnswer],
    is_touched: Callable[[Version, Version], bool],
) -> list[Value]:
    """Return the answers that count: none if nobody looked, and several in a dispute.

    They are the latest ruling's and those that people changed to since, else each person's
    latest, else the latest import's. A fix is a ruling only where it changed the answer, or
    where `is_touched(version, started_from)`.
    """
    imported: Value | NoAnswer = NO_ANSWER
    ruled: Value | NoAnswer = NO_ANSWER
    ruled_by: int | None = None
    own: dict[int | None, Value] = {}
    kept_as_given: dict[int | None, Value] = {}
    changed_since_ruling: dict[int | None, Value] = {}
    for voter in voters:
        answer, person, start = ask(voter.version), voter.person_id, voter.started_from
        at_start = NO_ANSWER if start is None else ask(start)
        if answer is NO_ANSWER:
            if voter.kind == "person" and at_start is not NO_ANSWER:
                kept_as_given[person] = at_start
        elif voter.kind == "import":
            imported = answer
        elif voter.kind == "person":
            before = own.get(person, imported)
            if answer == BLANK and not before:
                continue
            own[person] = answer
            if person == ruled_by:
                ruled = answer  # Nobody is in dispute with themselves.
            elif answer != before:
                changed_since_ruling[person] = answer
        elif start is None or answer != at_start or is_touched(voter.version, start):
            if answer == BLANK and not (ruled or imported or any(own.values())):
                continue
            ruled, ruled_by, changed_since_ruling = answer, person, {}

    if ruled is not NO_ANSWER:
        values = [ruled, *changed_since_ruling.values()]
    elif own:
        # Keeping what a file gave opposes a person who changed it, but not a later file.
        values = list((kept_as_given | own).values())
    else:
        values = [] if imported is NO_ANSWER else [imported]
    return list(dict.fromkeys(values))
