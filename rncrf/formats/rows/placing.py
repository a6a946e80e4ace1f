"""Finding the place of terms that come with no offsets."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice, product
from typing import Final

from rncrf.formats.files.report import Report
from rncrf.formats.files.source import quoted
from rncrf.formats.rows.raw import MOST_OCCURRENCES, UNPLACED, RawQuad, RawSpan
from rncrf.text.labels import LABELS, Extent

NOT_IN_TEXT: Final = "Terms that are not in their text were left out, with their quads"
SEVERAL_PLACES: Final = (
    "Terms with no offsets that occur more than once were put nearest their partner, or else first"
)

# A term may start or end anywhere in a script with no spaces, and tokenisers cut `is|n't`.
_INSIDE_A_WORD: Final = re.compile(r"(?!.(?i:n['’]t))[0-9A-Za-zÀ-ÖØ-öø-\u052f]{2}")


def placed(
    text: str, quads: Sequence[RawQuad], place: str, report: Report
) -> tuple[list[RawQuad], list[RawSpan]]:
    """Return the quads whose ends were all found, with spans as ends, and every span found.

    Of several occurrences, a term takes one that overlaps no other term and is nearest its
    partner. Terms that are listed again, under the same category, take the next best.
    """
    choices = [
        [_choices(text, end, label) for end, label in zip(one[:2], LABELS, strict=True)]
        for one in quads
    ]
    spans: dict[RawSpan, None] = {}
    owners: dict[int, RawSpan] = {}
    chosen: dict[RawQuad, None] = {}
    taken: set[tuple[object, ...]] = set()
    ambiguous = any(len(ends) > 1 for both in choices for ends in both)

    def cost(candidate: RawQuad) -> tuple[int, bool, int]:
        ends = [end for end in candidate[:2] if isinstance(end, RawSpan)]
        gap = max(end.start for end in ends) - min(end.end for end in ends)
        clashes = sum(
            any(owners.get(at, end)[:3] != end[:3] for at in (end.start, end.end - 1))
            for end in ends
        )
        return clashes + (len(ends) > 1 > gap + 1), candidate[:3] in taken, max(gap, 0)

    # Terms with one place go first, so that the others can keep out of their way.
    for one, (aspects, opinions) in sorted(
        zip(quads, choices, strict=True), key=lambda pair: len(pair[1][0]) * len(pair[1][1])
    ):
        pairs = product(aspects or [None], opinions or [None])
        candidates = [RawQuad(aspect, opinion, *one[2:]) for aspect, opinion in pairs]
        best = min(candidates, key=cost) if candidates[1:] else candidates[0]
        for end in best[:2]:
            if isinstance(end, RawSpan):
                spans[end] = None
                if ambiguous:
                    owners |= dict.fromkeys(range(max(end.start, 0), min(end.end, len(text))), end)
        if aspects and opinions:
            chosen[best] = None
            taken.add(best[:3])
        report.warn(SEVERAL_PLACES, place, len(candidates) > 1)
        for end, found in zip(one[:2], (aspects, opinions), strict=True):
            if not found:
                term = end.term if isinstance(end, RawSpan) else end
                report.warn(NOT_IN_TEXT, f"{quoted(term)} in {place}")
    return list(chosen), list(spans)


def _choices(text: str, end: RawSpan | str | None, label: str) -> list[RawSpan | None]:
    if isinstance(end, str):
        end = RawSpan(UNPLACED, UNPLACED, label, term=end)
    if end is None or end[:2] != (UNPLACED, UNPLACED) or end.term is None:
        return [end]
    return [
        end._replace(start=start, end=stop, term=text[start:stop])
        for start, stop in occurrences(text, end.term)
    ]


def occurrences(text: str, term: str) -> list[Extent]:
    """Find the term as whole words: exactly, or else whatever its case, spacing and accents."""
    term = term.strip()
    found: list[Extent] = []
    start = text.find(term) if term else -1
    while start >= 0 and len(found) < MOST_OCCURRENCES:
        if _is_whole(text, start, start + len(term)):
            found.append((start, start + len(term)))
        start = text.find(term, start + 1)
    if found or not term or len(term) > 2 * len(text):
        return found
    forms = {unicodedata.normalize(form, "".join(term.split())) for form in ("NFC", "NFD")}
    pattern = "|".join(r"\s*+".join(map(re.escape, form)) for form in sorted(forms))
    loose = (match.span() for match in re.finditer(pattern, text, re.IGNORECASE))
    return list(islice((extent for extent in loose if _is_whole(text, *extent)), MOST_OCCURRENCES))


def _is_whole(text: str, start: int, end: int) -> bool:
    return not any(at and _INSIDE_A_WORD.match(text, at - 1) for at in (start, end))
