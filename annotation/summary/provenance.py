"""What a summary's figures rest on, in words. The screen, the report and the command share them."""

from typing import Final

import numpy as np

from annotation.summary import stars
from annotation.summary.mentions import BOTH_SOURCES, DISPUTED, MODEL, PEOPLE
from annotation.summary.selection import Selection
from annotation.wording import counted

_MEASURES: Final = {
    "ASPECT": "aspects",
    "OPINION": "opinions",
    "TRIPLET": "whole triplets",
    "QUAD": "whole quads",
}


def is_unchecked(selection: Selection) -> bool:
    return selection.check is None and _is_predicted(selection)


def trust(selection: Selection) -> str:
    """Say in one line how far the shares can be taken at their word."""
    if not _is_predicted(selection):
        return "These figures are from people's labels."
    if selection.check is None:
        return (
            "These figures are a model's unchecked reading. The intervals cover chance, and not "
            "its mistakes."
        )
    return (
        f"The shares are corrected by {selection.check.name}, and their intervals cover the "
        "model's mistakes. The counts are as the model read them."
    )


def warning(selection: Selection) -> str | None:
    if selection.stars and (found := stars.agreement(selection.mentions, selection.stars)).is_poor:
        return (
            f"The signs often contradict the stars, so doubt them. {_agreement(found, selection)}"
        )
    return None


def details(selection: Selection) -> list[str]:
    """Say how much is predicted, by which model, and how good that is known to be."""
    lines = [_sources(selection)] if len(selection.sentences) else []
    if withheld := len(selection.withheld):
        lines.append(
            f"Left out until they are labelled: {counted(withheld, 'test or blind sentence')}."
        )
    if _is_predicted(selection):
        lines += _accuracy(selection)
    if selection.stars:
        found = stars.agreement(selection.mentions, selection.stars)
        if (found.low or found.high) and not found.is_poor:
            lines.append(_agreement(found, selection))
    return lines


def _is_predicted(selection: Selection) -> bool:
    return bool(selection.sentences.source.isin([MODEL, BOTH_SOURCES]).any()) or bool(
        selection.mentions.predicted.any()
    )


def _sources(selection: Selection) -> str:
    name, sources = selection.facts.name, np.bincount(selection.sentences.source, minlength=4)
    phrases = {
        MODEL: f"{name} predicted {sources[MODEL]:,}",
        BOTH_SOURCES: (
            f"people labelled {sources[BOTH_SOURCES]:,} in part "
            f"and {name} predicted the rest of those"
        ),
        PEOPLE: f"people labelled {sources[PEOPLE]:,}",
        DISPUTED: f"people differ on {sources[DISPUTED]:,}, where only what they agree on counts",
    }
    told = "; ".join(phrase for source, phrase in phrases.items() if sources[source])
    return f"Of {counted(len(selection.sentences), 'sentence')}, {told}."


def _accuracy(selection: Selection) -> list[str]:
    facts = selection.facts
    scores = [
        f"{_MEASURES[measure]} {_of(score.hits, score.predicted)} and {_of(score.hits, score.gold)}"
        for measure, score in facts.tested.items()
    ]
    if not scores:
        return []
    lines = [f"The model's precision and recall on the test sentences: {'; '.join(scores)}."]
    if facts.tainted:
        lines.append(f"It has learnt from {facts.tainted:,} of those, so the figures flatter it.")
    return lines


def _agreement(found: stars.Agreement, selection: Selection) -> str:
    assert selection.stars
    best = selection.stars.best
    sides = (
        (found.low_agreeing, found.low, f"negative in {{}} with up to {best * 2 // 5} stars"),
        (found.high_agreeing, found.high, f"positive in {{}} with {best * 4 // 5} or more stars"),
    )
    told = [
        phrase.format(f"{hits / total:.0%} of {counted(total, 'review')}")
        for hits, total, phrase in sides
        if total
    ]
    return f"The mentions lean {', and '.join(told)}."


def _of(hits: int, total: int) -> str:
    return f"{hits / total:.0%} of {total:,}" if total else "none of 0"
