"""From a prediction, whatever its source, to the suggestions that a screen shows."""

from dataclasses import replace

from db.records import ProjectSettings
from rncrf.text.labels import Ends, Labels, Quad, end_identities, with_only_parts


def as_asked(predicted: Labels, settings: ProjectSettings) -> Labels:
    """Leave out what the screen would not show, so that nobody accepts it unseen."""
    asked = settings.parts
    # Links alone have no use for a missing end, nor polarities alone for a quad with no words.
    fewest_ends = 2 if "polarities" not in asked else 1 if "links" not in asked else 0
    quads: dict[tuple[Ends, str | None], Quad] = {}
    for quad in in_own_categories(predicted, settings).quads:
        shown = with_only_parts(quad, asked)
        if len(end_identities(shown.ends)) >= fewest_ends:
            quads.setdefault((shown.ends, shown.category), shown)
    spans = tuple(replace(span, polarity=None) for span in predicted.spans)
    return Labels(spans, predicted.covers, tuple(quads.values()))


def in_own_categories(predicted: Labels, settings: ProjectSettings) -> Labels:
    """A file, a base or an older model may spell a category otherwise, or have others."""
    names = {category.name: category.name for category in settings.categories} | settings.renamed
    folded = {spelling.casefold(): name for spelling, name in names.items()}
    return predicted.with_categories(lambda name: names.get(name) or folded.get(name.casefold()))


def adding(suggested: Labels, more: Labels, marked: Labels) -> Labels:
    """Add `more` for the labels that are neither marked nor suggested yet.

    A span is added if it overlaps nothing on screen, and a quad if its ends are then there. The
    quads come from one prediction alone.
    """
    covers = more.covers - marked.covers - suggested.covers
    there = (*marked.spans, *suggested.spans)
    spans = [
        span for span in more.spans if span.label in covers and not any(map(span.overlaps, there))
    ]
    ends = {span.identity for span in (*there, *spans)}
    quads = tuple(quad for quad in more.quads if ends.issuperset(end_identities(quad.ends)))
    if suggested.quads:
        spans, quads = [replace(span, polarity=None) for span in spans], suggested.quads
    return Labels((*suggested.spans, *spans), suggested.covers | covers, quads)
