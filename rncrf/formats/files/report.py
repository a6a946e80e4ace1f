"""Counted warnings: what a reader or writer had to change or leave out."""

from collections import Counter
from typing import Final

from rncrf.errors import Remedy, Wording

PLACES_SHOWN: Final = 5


class Report:
    """Counts each kind of warning, and remembers where it first happened."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.wording: Wording | None = None
        """How to word remedies, if not for the command line."""
        self.offered: dict[str, set[str]] = {}
        """For each option, what the warnings say that it could be used for."""
        self._places: dict[str, list[str]] = {}
        self._remedies: dict[str, Remedy] = {}

    def warn(
        self, what: str, place: str | None = None, count: int = 1, remedy: Remedy | None = None
    ) -> None:
        """Count `what`, a plural phrase with no full stop, such as "Empty rows were skipped"."""
        if not count:
            return
        self.counts[what] += count
        if remedy:
            self._remedies[what] = remedy
            self.offered.setdefault(remedy.option, set()).update(remedy.choices)
        if place is not None:
            places = self._places.setdefault(what, [])
            if len(places) <= PLACES_SHOWN and place not in places:
                places.append(place)

    def messages(self) -> list[str]:
        """Return one line for each kind of warning, in order of first appearance."""
        return [self._message(what) for what in self.counts]

    def _message(self, what: str) -> str:
        message = f"{what}: {self.counts[what]:,}{self._where(what)}."
        if remedy := self._remedies.get(what):
            message += "" if remedy.advice in what else f" {remedy.advice}."
            return remedy.reworded(message, self.wording) if self.wording else message
        return message

    def _where(self, what: str) -> str:
        places = self._places.get(what, [])
        more = ", …" if len(places) > PLACES_SHOWN else ""
        return f" ({', '.join(places[:PLACES_SHOWN])}{more})" if places else ""
