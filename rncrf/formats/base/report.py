"""Counted warnings: what a reader or writer had to change or leave out."""

from collections import Counter
from typing import Final

PLACES_SHOWN: Final = 5


class Report:
    """Counts each kind of warning, and remembers where it first happened."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._places: dict[str, list[str]] = {}

    def warn(self, what: str, place: str | None = None, count: int = 1) -> None:
        """Count `what`, a plural phrase with no full stop, such as "Empty rows were skipped"."""
        if not count:
            return
        self.counts[what] += count
        if place is not None:
            places = self._places.setdefault(what, [])
            if len(places) <= PLACES_SHOWN and place not in places:
                places.append(place)

    def messages(self) -> list[str]:
        """Return one line for each kind of warning, in order of first appearance."""
        return [f"{what}: {count:,}{self._where(what)}." for what, count in self.counts.items()]

    def _where(self, what: str) -> str:
        places = self._places.get(what, [])
        more = ", …" if len(places) > PLACES_SHOWN else ""
        return f" ({', '.join(places[:PLACES_SHOWN])}{more})" if places else ""
