"""Counting mentions, by aspect and by a column."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from annotation.summary.columns import Bins
from annotation.summary.mentions import BOTH_SOURCES, MODEL, PEOPLE, SIGNS
from annotation.summary.selection import Selection
from annotation.wording import counted

FEW_MENTIONS: Final = 20
"""A share of fewer is drawn faintly."""
_Z: Final = 1.959964
_MEASURES: Final = {
    "ASPECT": "aspects",
    "OPINION": "opinions",
    "TRIPLET": "whole triplets",
    "QUAD": "whole quads",
}


def tally(mentions: Any, *fields: str) -> Any:
    """Return a row for each value of the fields, the most mentioned first.

    It has a count for each sign, their sum in `mentions`, and the `share` that is negative with
    Wilson's 95% interval from `low` to `high`.
    """
    counts = mentions.groupby([*fields, "sign"], observed=True).size().unstack(fill_value=0)
    counts = counts.reindex(columns=range(len(SIGNS)), fill_value=0).set_axis(SIGNS, axis=1)
    total = counts.sum(axis=1)
    share = counts.negative / total
    centre, scale = share + _Z**2 / (2 * total), 1 + _Z**2 / total
    reach = _Z * np.sqrt(share * (1 - share) / total + _Z**2 / (4 * total**2))
    limits = {"low": (centre - reach).clip(lower=0) / scale, "high": (centre + reach) / scale}
    counts = counts.assign(mentions=total, share=share, **limits).reset_index()
    return counts.sort_values("mentions", ascending=False, kind="stable", ignore_index=True)


def by_aspect(selection: Selection) -> Any:
    return tally(selection.mentions, "group").astype({"group": "str"})


def by_column(selection: Selection, bins: Bins, *, with_aspects: bool = False) -> Any:
    """Add the bin's name as `by`. Bins come in their natural order, or the most mentioned first."""
    mentions = selection.mentions[["group", "sign"]].assign(bin=bins.of_row[selection.mentions.row])
    counts = tally(mentions, "bin", *["group"] * with_aspects)
    sizes = counts.groupby("bin").mentions.transform("sum")
    counts = counts.assign(size=0 if bins.is_ordered else -sizes)
    counts = counts.sort_values(["size", "bin"], kind="stable", ignore_index=True)
    return counts.assign(by=[bins.names[code] for code in counts.bin]).drop(columns=["size", "bin"])


def opinion_words(
    selection: Selection, groups: Sequence[str], sign: str, limit: int
) -> dict[str, list[tuple[str, int]]]:
    """Return each group's commonest opinion terms of one sign, with their counts."""
    shown = selection.shown
    chosen = shown.group.isin(groups) & (shown.sign == SIGNS.index(sign)) & (shown.opinion != "")
    counts = shown.loc[chosen, ["group", "opinion"]].groupby(["group", "opinion"], observed=True)
    commonest = counts.size().sort_values(ascending=False, kind="stable")
    found: dict[str, list[tuple[str, int]]] = {group: [] for group in groups}
    for (group, word), count in commonest.groupby(level=0, observed=True).head(limit).items():
        found[group].append((word, count))
    return found


def to_json(selection: Selection, bins: Bins | None) -> list[dict[str, Any]]:
    counts = by_column(selection, bins, with_aspects=True) if bins else by_aspect(selection)
    return [
        {
            "by": row.by if bins else None,
            "aspect": row.group,
            "positive": row.positive,
            "negative": row.negative,
            "neutral": row.neutral,
        }
        for row in counts.itertuples()
    ]


def interval(row: Any) -> str:
    return f"{row.share:.0%} ({100 * row.low:.0f}–{row.high:.0%})"


def provenance(selection: Selection) -> list[str]:
    """Say how much is predicted, by which model, and how good that is known to be."""
    facts, total = selection.facts, len(selection.sentences)
    sources = np.bincount(selection.sentences.source, minlength=3)
    parts = {
        MODEL: f"{facts.name} predicted {{}}",
        BOTH_SOURCES: f"people labelled {{}} in part and {facts.name} predicted the rest of those",
        PEOPLE: "people labelled {}",
    }
    told = [
        f"{sources[source]:,}".join(phrase.split("{}", 1))
        for source, phrase in parts.items()
        if sources[source]
    ]
    lines = [f"Of {counted(total, 'sentence')}, {'; '.join(told)}."] if total else []
    if sources[PEOPLE] == total:
        return lines
    scores = [
        f"{_MEASURES[measure]} {score.precision:.0f}% and {score.recall:.0f}%"
        for measure, score in facts.tested.items()
    ]
    if not scores:
        return [*lines, "Its accuracy here is unknown: the project had no labelled test sentences."]
    lines.append(f"Its precision and recall on the test sentences: {', '.join(scores)}.")
    if facts.tainted:
        lines.append(f"It has learnt from {facts.tainted:,} of those, so the figures flatter it.")
    return lines


def headline(selection: Selection) -> dict[str, int]:
    """Return the mentions of each sign."""
    counts = np.bincount(selection.mentions.sign, minlength=len(SIGNS))
    return dict(zip(SIGNS, counts.tolist(), strict=True))
