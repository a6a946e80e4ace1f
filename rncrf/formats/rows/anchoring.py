"""Putting a file's offsets on the words that they mean."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Final

import regex

from rncrf.errors import RncrfError
from rncrf.formats.files.report import Report
from rncrf.formats.files.source import quoted
from rncrf.formats.rows.raw import RawSpan, TermError
from rncrf.text.labels import Extent

RE_ANCHORED: Final = "Spans whose offsets did not spell their term were moved to it"
RECOUNTED: Final = "Offsets that a browser had counted were converted to characters"
TRIMMED: Final = "Spans had white space trimmed from their ends"
INSIDE_A_WORD: Final = (
    "Spans that start or end inside a word were kept (many would suggest shifted offsets)"
)

# Letters of the scripts that put spaces between words, and accents. Tokenisers cut `is|n't`.
_SPACED_LETTERS: Final = re.compile(r"(?!.(?i:n['’]t))[A-Za-zÀ-ÖØ-öø-\u052f]{2}")
_COUNTED_DIFFERENTLY: Final = regex.compile(r"\r\n|[\U00010000-\U0010ffff\p{M}\u200d]")
_GRAPHEME: Final = regex.compile(r"\X")


def anchor(text: str, span: RawSpan, place: str, report: Report) -> Extent:
    """Return where the span is: at its offsets, or else at the only occurrence of its term."""
    start, end, term = span.start, span.end, span.term
    if term is None:
        if _cuts_a_word(text, start) or _cuts_a_word(text, end):
            report.warn(INSIDE_A_WORD, place)
        return start, end
    if 0 <= start < end <= len(text) and spells(text[start:end], term):
        return start, end
    found = _occurrences(text, term)
    if (start, end) in found:
        return start, end
    if len(found) == 1:
        report.warn(RE_ANCHORED, place)
        return found[0]
    times = f"occurs {len(found)} times" if found else "is not"
    raise (RncrfError if found else TermError)(
        f"the span {start}-{end} covers {quoted(text[max(start, 0) : end])}, but its term is "
        f"{quoted(term)}, which {times} in the text. Correct the offsets or the term"
    )


def spells(words: str, term: str) -> bool:
    """Allow for case, and for Label Studio's `\\n` in place of a line break."""
    return words == term or term.casefold() in (
        words.casefold(),
        words.replace("\n", "\\n").casefold(),
    )


def _cuts_a_word(text: str, offset: int) -> bool:
    return (
        0 < offset < len(text)
        and text[offset - 1] != " " != text[offset]
        and _SPACED_LETTERS.match(text, offset - 1) is not None
    )


def _occurrences(text: str, term: str) -> list[Extent]:
    """Find the term, as whole words if possible, whatever its spacing and form of accents."""
    if not term.strip():
        return []
    forms = (term, unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term))
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    whole = re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", text)
    return [match.span() for match in list(whole) or re.finditer(pattern, text)]


def from_browser(text: str, spans: Sequence[RawSpan], place: str, report: Report) -> list[RawSpan]:
    """Return spans made in a web tool, in code points and with no white space at their ends.

    Depending on the tool and its version, an emoji counts as one or two, and so does CR LF, or all
    that shows as one character counts as one. The way of counting that best fits the spans' terms,
    or else the edges of words, is taken. Between equals it is JavaScript's.
    """
    best = list(spans)
    if _COUNTED_DIFFERENTLY.search(text):
        counts = [_units(text, wide=wide, crlf=crlf) for crlf in (2, 1) for wide in (2, 1)]
        counts.append([match.start() for match in _GRAPHEME.finditer(text)])
        readings = [_recounted(text, spans, indices) for indices in counts]
        best = max(readings, key=lambda reading: sum(_fit(text, span) for span in reading))
        report.warn(RECOUNTED, place, sum(a != b for a, b in zip(best, spans, strict=True)))
    return [_trimmed(text, span, place, report) for span in best]


def _units(text: str, *, wide: int, crlf: int) -> list[int]:
    """Return each unit's offset, if a character beyond U+FFFF counts `wide` and CR LF `crlf`."""
    indices: list[int] = []
    for index, character in enumerate(text):
        if character > "\uffff":
            indices += [index] * wide
        elif crlf == 2 or text[index - 1 : index + 1] != "\r\n":
            indices.append(index)
    return indices


def _recounted(text: str, spans: Sequence[RawSpan], indices: Sequence[int]) -> list[RawSpan]:
    def convert(offset: int) -> int:
        if offset >= len(indices):
            return len(text) + offset - len(indices)
        return offset if offset < 0 else indices[offset]

    return [span._replace(start=convert(span.start), end=convert(span.end)) for span in spans]


def _fit(text: str, span: RawSpan) -> int:
    if not 0 <= span.start < span.end <= len(text):
        return -2
    if span.term is not None:
        return 2 * spells(text[span.start : span.end], span.term)
    padded = f" {text} "
    before, first = padded[span.start], padded[span.start + 1]
    last, after = padded[span.end], padded[span.end + 1]
    return _is_word_edge(first, before) + _is_word_edge(last, after)


def _is_word_edge(inside: str, outside: str) -> bool:
    return not inside.isspace() and not outside.isalnum()


def _trimmed(text: str, span: RawSpan, place: str, report: Report) -> RawSpan:
    words = text[span.start : span.end]
    kept = words.strip()
    if kept == words or not kept or span.term not in (None, words):
        return span
    report.warn(TRIMMED, place)
    start = span.start + words.index(kept)
    return span._replace(start=start, end=start + len(kept), term=None)
