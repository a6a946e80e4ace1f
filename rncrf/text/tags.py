"""Between spans and the IOB2 tags of tokens."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final

from rncrf.text.labels import ASPECT, LABELS, OPINION, Label, Labels, Span
from rncrf.text.sentences import Token

TAGS: Final = ("O", "B-ASPECT", "I-ASPECT", "B-OPINION", "I-OPINION")
OUTSIDE: Final = 0
BEGIN: Final[dict[Label, int]] = {ASPECT: 1, OPINION: 3}
INSIDE: Final[dict[Label, int]] = {ASPECT: 2, OPINION: 4}
LABEL_OF_TAG: Final[tuple[Label | None, ...]] = (None, ASPECT, ASPECT, OPINION, OPINION)


@dataclass(frozen=True, slots=True)
class Tagging:
    """Indices into `TAGS`, one a token, and what tags could not express."""

    tags: tuple[int, ...]
    widened: int
    """How many spans start or end inside a token, and took all of it."""
    shared: frozenset[int]
    """The tokens that more than one span touches."""


def tokens_under(tokens: Sequence[Token], span: Span) -> range:
    """Return the indices of the tokens that the span touches."""
    # A token is a tuple that begins with its start, so this compares without a key function.
    first = bisect_left(tokens, (span.start,))
    if first and tokens[first - 1].end > span.start:
        first -= 1
    return range(first, bisect_left(tokens, (span.end,), first))


def spans_to_tags(tokens: Sequence[Token], spans: Iterable[Span]) -> Tagging:
    """Tag the tokens. A shared token goes to the aspect, or else to the earlier span."""
    tags = [OUTSIDE] * len(tokens)
    widened = 0
    shared: set[int] = set()
    for span in sorted(spans, key=lambda span: (span.label != ASPECT, span.start)):
        under = tokens_under(tokens, span)
        if under and (tokens[under[0]].start < span.start or span.end < tokens[under[-1]].end):
            widened += 1
        tag = BEGIN[span.label]
        for index in under:
            if tags[index] == OUTSIDE:
                tags[index], tag = tag, INSIDE[span.label]
            else:
                shared.add(index)
    return Tagging(tuple(tags), widened, frozenset(shared))


def tags_to_spans(tokens: Sequence[Token], tags: Iterable[int]) -> tuple[Span, ...]:
    """Read spans off the tags. An `I-` that continues nothing opens a span, as in IOB1."""
    spans: list[Span] = []
    previous = None
    for token, tag in zip(tokens, tags, strict=True):
        label = LABEL_OF_TAG[tag]
        if label is not None:
            continues = label == previous and tag == INSIDE[label]
            spans.append(Span(spans.pop().start if continues else token.start, token.end, label))
        previous = label
    return tuple(spans)


def allowed_tags(tokens: Sequence[Token], labels: Labels) -> list[int]:
    """Return, for each token, a bit mask of the tags that the labels leave possible.

    Bit `i` stands for `TAGS[i]`. Tokens outside every span may still be any label that is not
    covered. Shared and disputed tokens are unknown.
    """
    tagging = spans_to_tags(tokens, labels.spans)
    unmarked = 1 << OUTSIDE
    for label in LABELS:
        if label not in labels.covers:
            unmarked |= _either_tag(label)
    masks = [unmarked if tag == OUTSIDE else 1 << tag for tag in tagging.tags]

    unknown = set(tagging.shared)
    for span in labels.disputed:
        unknown.update(tokens_under(tokens, span))
    for index in unknown:
        masks[index] = (1 << len(TAGS)) - 1
        following = index + 1
        if following in tagging.shared or following == len(tokens) or index not in tagging.shared:
            continue
        # Whether a span opens here or goes on depends on who gets the shared token.
        if (next_label := LABEL_OF_TAG[tagging.tags[following]]) is not None:
            masks[following] |= _either_tag(next_label)
    return masks


def _either_tag(label: Label) -> int:
    return 1 << BEGIN[label] | 1 << INSIDE[label]
