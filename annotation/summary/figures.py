"""Counting mentions, by aspect and by a column."""

from collections.abc import Sequence
from typing import Any, Final, Literal, get_args

import numpy as np

from annotation.summary import shares
from annotation.summary.columns import Bins
from annotation.summary.mentions import NEGATIVE, SIGNS
from annotation.summary.selection import Selection
from annotation.wording import counted

FEW_MENTIONS: Final = 20
"""A share of fewer is drawn faintly."""
MOST_VALUES: Final = 20
GRID_ASPECTS, GRID_VALUES = 8, 12

Sort = Literal["mentions", "complaints"]
SORTS: Final[tuple[Sort, ...]] = get_args(Sort)


def tally(selection: Selection, *fields: str, sign: int = NEGATIVE) -> Any:
    """Return a row for each value of the fields, the most mentioned first.

    It has a count for each sign, their sum in `mentions`, and the `share` of one sign with its 95%
    interval from `low` to `high`. Those three are corrected if the selection is checked.
    """
    mentions, check = selection.mentions, selection.check
    counts = mentions.groupby([*fields, "sign"], observed=True).size().unstack(fill_value=0)
    counts = counts.reindex(columns=range(len(SIGNS)), fill_value=0).set_axis(SIGNS, axis=1)
    found = shares.plain_shares(mentions, fields, sign)
    if check and len(found):
        corrected = shares.corrected_shares(
            check.reading, check.errors, fields, sign, check.bias[sign]
        )
        # Nothing is known of what an audit's model never mentioned.
        found = corrected.reindex(found.index).fillna(found.assign(low=0.0, high=1.0))
    counts = counts.assign(mentions=counts.sum(axis=1)).join(found).reset_index()
    return counts.sort_values("mentions", ascending=False, kind="stable", ignore_index=True)


def overall(selection: Selection, sign: int = NEGATIVE) -> Any:
    """Return the one row of a tally of all its mentions. There must be some."""
    whole = selection.with_mentions(lambda frame: frame.assign(whole=0))
    return next(tally(whole, "whole", sign=sign).itertuples())


def by_aspect(selection: Selection, sort: Sort = "mentions") -> Any:
    return sorted_by(tally(selection, "group").astype({"group": "str"}), sort)


def sorted_by(counts: Any, sort: Sort) -> Any:
    column = "negative" if sort == "complaints" else "mentions"
    return counts.sort_values(column, ascending=False, kind="stable", ignore_index=True)


def by_column(selection: Selection, bins: Bins, *, with_aspects: bool = False) -> Any:
    """Add the bin's name as `by`. Bins come in their natural order, or the most mentioned first."""
    binned = selection.with_mentions(lambda frame: frame.assign(bin=bins.of_row[frame.row]))
    counts = tally(binned, "bin", *["group"] * with_aspects)
    sizes = counts.groupby("bin").mentions.transform("sum")
    counts = counts.assign(size=0 if bins.is_ordered else -sizes)
    counts = counts.sort_values(["size", "bin"], kind="stable", ignore_index=True)
    return counts.assign(by=[bins.names[code] for code in counts.bin]).drop(columns=["size", "bin"])


def worth_drawing(counts: Any, bins: Bins) -> Any:
    """Take `by_column`'s counts."""
    if bins.period:
        return counts[counts.by != ""]
    return counts.loc[counts.mentions.nlargest(MOST_VALUES).index].sort_index()


def left_out(counts: Any, bins: Bins) -> str:
    """Say what is not `worth_drawing`."""
    rest = counts.drop(worth_drawing(counts, bins).index)
    where = "with no readable date" if bins.period else f"of {counted(len(rest), 'rarer value')}"
    return f"Not drawn: {counted(rest.mentions.sum(), 'mention')} {where}." if len(rest) else ""


def grid(selection: Selection, bins: Bins, aspects: Sequence[str]) -> Any:
    """Return the aspects' counts in the most mentioned bins, each with a `shade` of red."""
    counts = by_column(selection, bins, with_aspects=True).astype({"group": "str"})
    values = counts.groupby("by").mentions.sum().nlargest(GRID_VALUES).index
    counts = counts[counts.group.isin(aspects) & counts.by.isin(values)]
    # Never so deep that dark text is hard to read, and all but white for a few mentions.
    depth = np.where(counts.mentions < FEW_MENTIONS, 0.12, 0.6)
    return counts.assign(shade=0.02 + depth * counts.share)


def opinion_words(
    selection: Selection, groups: Sequence[str], sign: str, limit: int
) -> dict[str, list[tuple[str, int]]]:
    """Return each group's commonest opinion terms of one sign, with their counts."""
    said = selection.mentions
    chosen = said.group.isin(groups) & (said.sign == SIGNS.index(sign)) & (said.opinion != "")
    counts = said.loc[chosen, ["group", "opinion"]].groupby(["group", "opinion"], observed=True)
    commonest = counts.size().sort_values(ascending=False, kind="stable")
    found: dict[str, list[tuple[str, int]]] = {group: [] for group in groups}
    for (group, word), count in commonest.groupby(level=0, observed=True).head(limit).items():
        found[group].append((word, count))
    return found


def to_json(selection: Selection, counts: Any) -> list[dict[str, Any]]:
    """Take a tally with groups. A share is given where it does not follow from the counts."""
    found = []
    for row in counts.itertuples():
        one = {"by": getattr(row, "by", None), "aspect": row.group}
        one |= {"positive": row.positive, "negative": row.negative, "neutral": row.neutral}
        if selection.check:
            one["corrected"] = {
                end: round(getattr(row, end), 4) for end in ("share", "low", "high")
            }
        found.append(one)
    return found


def interval(row: Any) -> str:
    return f"{row.share:.0%} ({100 * row.low:.0f}–{row.high:.0%})"


def headline(selection: Selection) -> dict[str, int]:
    """Return the mentions of each sign."""
    counts = np.bincount(selection.mentions.sign, minlength=len(SIGNS))
    return dict(zip(SIGNS, counts.tolist(), strict=True))
