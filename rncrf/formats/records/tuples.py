"""Telling what each place in a tuple holds, since datasets order them differently."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from rncrf.formats.records.roles import is_no_term
from rncrf.formats.rows import fields
from rncrf.formats.rows.label_names import known_polarity
from rncrf.formats.rows.placing import occurrences


def tuple_roles(tuples: Iterable[tuple[str, Sequence[Any]]]) -> list[str]:
    """Return the role of each place, given tuples of one length, each with its text.

    The polarity is told by its values, and the category by not being in the text. Of the places
    that are left, the aspect comes before the opinion.
    """
    texts, rows = zip(*tuples, strict=True)
    columns = [[fields.as_text(value) for value in column] for column in zip(*rows, strict=True)]
    share_signed = [fmean(map(_is_polarity, column)) for column in columns]
    share_in_text = [fmean(map(_may_be_a_term, texts, column)) for column in columns]

    roles = {}
    free = list(range(len(columns)))
    polarity = max(reversed(free), key=share_signed.__getitem__)
    if share_signed[polarity] > 0.5 or len(free) > 3:
        roles[polarity] = "polarity"
        free.remove(polarity)
    if len(free) > 1:
        # Between equals, the first place is the least likely to hold the category.
        category = min([*free[1:], free[0]], key=share_in_text.__getitem__)
        if len(free) > 2 or share_in_text[category] < 0.5:
            roles[category] = "category"
            free.remove(category)
    roles.update(zip(free, ("aspect", "opinion"), strict=False))
    return [roles.get(place, f"item {place + 1}") for place in range(len(columns))]


def _is_polarity(value: str) -> bool:
    return bool(known_polarity(value)) or value.lstrip("+-").isdigit()


def _may_be_a_term(text: str, value: str) -> bool:
    return is_no_term(text, value) or bool(occurrences(text, value))
