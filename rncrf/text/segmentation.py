"""Splitting whole reviews into sentences: English by our rules, other languages by sentencex's."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from rncrf.text.labels import Extent, Labels
from rncrf.text.languages import ENGLISH, LANGUAGES
from rncrf.text.sentences import Sentence

_GAP: Final = re.compile(
    r"""(?<![.!?…])(?P<stop>[.!?…]++)(?P<closing>["'”’)\]*]*+)(?P<space>\s++)
      | (?<=[a-z]{2})(?P<joined>[.!?]{1,3})(?=[A-Z][a-z]+\s|I\s)
      | (?<=\S)(?P<lines>[^\S\r\n]*+[\r\n]\s*+)
      | [。！？]++[」』”]*+(?P<wide>\s*+)""",
    re.VERBOSE,
)
_LAST_WORD: Final = re.compile(r"[\w.'’]*\Z")
_LONGEST_WORD: Final = 20
_INITIALS: Final = re.compile(r"(?:[^\W\d]\.)+[^\W\d]|[A-HJ-Z]")
_LIST_NUMBER: Final = re.compile(r"\s*\d{1,2}")
_WORD_CHARACTER: Final = re.compile(r"\w")
_VISIBLE: Final = re.compile(r"\S")
_INITIAL_AT_END: Final = re.compile(r"\b[A-Z]\.\Z")
_NEVER_LAST: Final = re.compile(r"mrs?|ms|dr|prof|mt|vs|e\.g|i\.e|approx|esp|incl|cf")
_SOMETIMES_LAST: Final = re.compile(
    "etc|st|ave|blvd|rd|inc|ltd|co|corp|jr|sr|oz|lbs?|ft|mins?|hrs?|sq|apt|dept|misc"
    "|jan|feb|aug|sept?|oct|nov|dec"
)
_BEFORE_A_NUMBER: Final = frozenset({"no", "vol", "ver"})
_OPENERS: Final = re.compile(r"(?:I|It|The|This|That|They|We|My|Our|But|And|So|If|There|You)\b")


def sentence_extents(
    text: str, whole: Sequence[Extent] = (), language: str = ENGLISH
) -> list[Extent]:
    """Return where the sentences are. No cut falls inside a range of `whole`.

    Only the white space between sentences is left out.
    """
    if language != ENGLISH:
        return _with_wordless_pieces_joined(text, _library_extents(text, whole, language))
    extents: list[Extent] = []
    start = 0
    for match in _GAP.finditer(text):
        following = match.end()
        end = following if match["joined"] else match.start(match.lastgroup or 0)
        if (
            following < len(text)
            and _ends_a_sentence(text, start, match)
            and not any(first < following and end < last for first, last in whole)
        ):
            extents.append((start, end))
            start = following
    extents.append((start, len(text)))
    return _with_wordless_pieces_joined(text, extents)


def _library_extents(text: str, whole: Sequence[Extent], language: str) -> list[Extent]:
    """The library takes no single line break for an end, and some initials for one."""
    from sentencex import get_sentence_boundaries

    found = get_sentence_boundaries(LANGUAGES[language].primary, text)
    cuts = {one["start_index"] for one in found}
    cuts |= {
        match.end()
        for match in _GAP.finditer(text)
        if match["lines"] and match.end() < len(text) and _ends_a_sentence(text, 0, match)
    }
    extents: list[Extent] = []
    start = 0
    for cut in sorted(cuts):
        end = start + len(text[start:cut].rstrip())
        following = _VISIBLE.search(text, cut)
        if (
            following
            and end > start
            and not _INITIAL_AT_END.search(text, max(start, end - 2), end)
            and not any(first < following.start() and end < last for first, last in whole)
        ):
            extents.append((start, end))
            start = following.start()
    return [*extents, (start, len(text))]


def _ends_a_sentence(text: str, start: int, match: re.Match[str]) -> bool:
    following = text[match.end()]
    space = match["space"] or match["lines"]
    if space is None:
        return True
    breaks = space.count("\n") or space.count("\r")
    if match["lines"]:
        # A single break before a small letter is a wrapped line.
        return breaks > 1 or not following.islower()
    stop = match["stop"]
    if breaks > 1:
        return True
    if following in ",;)" or (
        following.islower() and (match["closing"] or stop[-2:] in ("..", "…"))
    ):
        return False
    if stop != ".":
        return True
    if _LIST_NUMBER.fullmatch(text, start, match.start()):
        return False
    last = _LAST_WORD.search(text, max(start, match.start() - _LONGEST_WORD), match.start())
    word = last[0] if last else ""
    small = word.lower()
    if _NEVER_LAST.fullmatch(small) or (small in _BEFORE_A_NUMBER and following.isdigit()):
        return False
    if _SOMETIMES_LAST.fullmatch(small) or _INITIALS.fullmatch(word):
        return bool(breaks or _OPENERS.match(text, match.end()))
    return True


def _with_wordless_pieces_joined(text: str, extents: list[Extent]) -> list[Extent]:
    """Join a piece such as `:)` to its neighbour."""
    joined = extents[:1]
    has_words = bool(_WORD_CHARACTER.search(text, *joined[0]))
    for start, end in extents[1:]:
        worded = bool(_WORD_CHARACTER.search(text, start, end))
        if worded and has_words:
            joined.append((start, end))
        else:
            joined[-1] = joined[-1][0], end
        has_words = has_words or worded
    return joined


def review_id_of(text: str) -> str:
    """Name a review that has no id. A row number would be shared by reviews in other files."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def split_review(review: Sentence, language: str = ENGLISH) -> Iterator[Sentence]:
    """Yield the sentences, each with its share of the labels. Spans and links stay whole."""
    labels = review.labels
    whole = [span.extent for span in labels.spans]
    whole += [
        (min(*link.aspect, *link.opinion), max(*link.aspect, *link.opinion))
        for link in labels.links
    ]
    if labels.covers and any(not any(quad.ends) for quad in labels.quads):
        # Nothing says which sentence a quad with no words is about.
        whole.append((0, len(review.text)))
    extents = sentence_extents(review.text, whole, language)
    review_id, first = review.review_id or review.id, review.position or 0
    if len(extents) == 1:
        if review_id is not None:  # Not `replace`, which takes as long as the splitting.
            text, id, tokens, columns = review.text, review.id, review.tokens, review.columns
            review = Sentence(text, id, tokens, labels, review_id, first, columns)
        yield review
        return
    review_id = review_id or review_id_of(review.text)
    for position, (start, end) in enumerate(extents):
        yield Sentence(
            text=review.text[start:end],
            id=None if review.id is None else f"{review.id}:{position}",
            labels=_within(labels, start, end),
            review_id=review_id,
            position=first + position,
            columns=review.columns,
        )


def _within(labels: Labels, start: int, end: int) -> Labels:
    if not labels.spans:
        return labels

    def shifted(extent: Extent) -> Extent:
        return extent[0] - start, extent[1] - start

    spans = [
        replace(span, start=span.start - start, end=span.end - start)
        for span in labels.spans
        if start <= span.start < end
    ]
    quads = [
        replace(
            quad,
            aspect=quad.aspect and shifted(quad.aspect),
            opinion=quad.opinion and shifted(quad.opinion),
        )
        for quad in labels.quads
        if start <= (quad.aspect or quad.opinion or (start,))[0] < end
    ]
    return Labels(tuple(spans), labels.covers, tuple(quads), labels.parts)
