"""The opinion lists of Wang et al.: `term +1, term -1` or `NIL`, a line for each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Final

from rncrf.formats.files.report import Report
from rncrf.formats.files.source import UTF_8, InputFile, NamedFile, ReadOptions
from rncrf.formats.rows.overlaps import OVERLAPPING
from rncrf.formats.rows.raw import ANYONE, RawLabels, RawSpan, Row
from rncrf.text.labels import ASPECT, OPINION, Extent, Polarity, Span, in_text_order
from rncrf.text.sentences import Sentence

Term = tuple[str, Polarity | None]

NOT_IN_TEXT: Final = "Opinion terms that are not in their sentence were left out"
NOT_LOOKED_AT: Final = (
    "The list gives next to no opinions where there is no aspect, "
    "so such sentences stay unlabelled for opinions"
)

_ITEM: Final = re.compile(r"(.*?)(?:([+-])[1!])?", re.DOTALL)
_SIGNS: Final[dict[str, Polarity]] = {"+": "positive", "-": "negative"}
_V1_REMEDY: Final = (
    "The authors' SemEval-2014 training lists follow the v1 XML (3,044 restaurant and 3,048 laptop "
    "sentences), not v2. Use the v1 XML, or `rncrf fetch`, which joins the two by sentence id"
)
_FARTHEST_SHIFT: Final = 10
# The authors' lists correct spelling, so up to two lines in a row have no term in their sentence.
_LINES_THAT_SHOW_A_SHIFT: Final = 3
_LINES_THAT_SHOW_A_MISMATCH: Final = 6
_ENOUGH_WITHOUT_ASPECTS: Final = 30
_NEXT_TO_NONE: Final = 0.02


def read(source: InputFile) -> Iterator[Row]:
    """Yield the sentences imported before, each with the opinions on its line."""
    if source.earlier is None:
        raise source.refusal(
            None,
            "this is an opinion list, which has no sentences. "
            "Use it with the file that it was made for",
        )
    given = (replace(each, labels=each.labels.only([ASPECT])) for each in source.earlier())
    file, encoding = source.file, source.options.encoding
    listed = attach_opinions(given, file.path, source.report, name=file.name, encoding=encoding)
    for number, each in enumerate(listed, start=1):
        spans = [RawSpan(*span.identity, span.polarity) for span in each.labels.of(OPINION)]
        covers = [OPINION] if OPINION in each.labels.covers else []
        annotations = {ANYONE: RawLabels(spans, covers=covers)}
        yield Row(f"line {number}", each.text, each.id, annotations, each.tokens)


def attach_opinions(
    sentences: Iterable[Sentence],
    path: Path,
    report: Report,
    *,
    name: str | None = None,
    encoding: str = UTF_8,
) -> Iterator[Sentence]:
    """Yield each sentence with the opinions on its line, in place of any that it had.

    The whole list is checked against the sentences before the first is yielded.
    """
    source = InputFile(
        NamedFile(Path(path), name or Path(path).name), ReadOptions(encoding=encoding), report
    )
    sentences = list(sentences)
    lines = _lines(source, len(sentences))
    _check_alignment(source, [sentence.text for sentence in sentences], lines)
    passed_over = _passed_over(sentences, lines)
    report.warn(NOT_LOOKED_AT, count=len(passed_over))
    for index, (sentence, terms) in enumerate(zip(sentences, lines, strict=True)):
        yield sentence if index in passed_over else _with_terms(sentence, terms, index + 1, report)


def _lines(source: InputFile, expected: int) -> list[list[Term]]:
    lines = [line.strip() for _, line in source.numbered_lines()]
    while len(lines) > expected and not lines[-1]:
        lines.pop()
    if len(lines) != expected:
        raise source.refusal(
            None,
            f"the list has {len(lines):,} lines for {expected:,} sentences, "
            f"and needs one for each. {_V1_REMEDY}",
        )
    return [[] if line == "NIL" else _terms(line) for line in lines]


def _terms(line: str) -> list[Term]:
    items = [_ITEM.fullmatch(item.strip()) for item in line.split(",")]
    return [(item[1].strip(), _SIGNS.get(item[2])) for item in items if item and item[1].strip()]


def _occurrences(text: str, term: str) -> list[Extent]:
    return [match.span() for match in _pattern(term).finditer(text)]


@lru_cache(maxsize=4096)
def _pattern(term: str) -> re.Pattern[str]:
    """Match whole words in any case. A term may start at the `n't` of `didn't`."""
    opening = "" if term.lower().startswith("n't") else r"(?<!\w)"
    return re.compile(rf"{opening}{re.escape(term)}(?!\w)", re.IGNORECASE)


def _with_terms(sentence: Sentence, terms: Sequence[Term], line: int, report: Report) -> Sentence:
    spans = list(sentence.labels.of(ASPECT))
    for term, polarity in sorted(terms, key=lambda term: -len(term[0])):
        found = _occurrences(sentence.text, term)
        report.warn(NOT_IN_TEXT, f"line {line}", not found)
        for start, end in found:
            span = Span(start, end, OPINION, polarity)
            rivals = [other for other in spans if other.overlaps(span)]
            if not rivals:
                spans.append(span)
            elif rivals[0].identity != span.identity:
                report.warn(OVERLAPPING, f"line {line}")
    aspects = sentence.labels.only([ASPECT])
    labels = replace(aspects, spans=in_text_order(spans), covers=aspects.covers | {OPINION})
    return replace(sentence, labels=labels)


def _check_alignment(
    source: InputFile, texts: Sequence[str], lines: Sequence[Sequence[Term]]
) -> None:
    """Refuse lines whose terms belong to neighbouring sentences, or to none."""

    def fits(index: int, shift: int = 0) -> bool:
        there = index + shift
        return 0 <= there < len(texts) and any(
            _occurrences(texts[there], term) for term, _ in lines[index]
        )

    listed = [index for index, terms in enumerate(lines) if terms]
    misses = {index for index in listed if not fits(index)}
    shifts = [sign * size for size in range(1, _FARTHEST_SHIFT + 1) for sign in (1, -1)]
    stretches: dict[int, list[int]] = {}
    for shift in shifts if misses else ():
        run: list[int] = []
        for index in listed:
            if index in misses:
                run += [index] if fits(index, shift) else []
            elif run and not fits(index, shift):
                if len(run) >= _LINES_THAT_SHOW_A_SHIFT:
                    break
                run = []
        # Terms as common as "great" fit some far sentence by chance, but not line after line.
        if len(run) >= _LINES_THAT_SHOW_A_SHIFT and 2 * len(run) > sum(
            run[0] <= index <= run[-1] for index in misses
        ):
            stretches[shift] = run
    if stretches:
        shift, run = max(stretches.items(), key=lambda stretch: len(stretch[1]))
        direction = "later" if shift > 0 else "earlier"
        raise source.refusal(
            f"lines {run[0] + 1}-{run[-1] + 1}",
            f"the list is shifted: these lines name terms of the sentence "
            f"{abs(shift)} {direction}. Look for a line missing or added at each end of the "
            f"stretch. {_V1_REMEDY}",
        )
    needed = min(_LINES_THAT_SHOW_A_MISMATCH, max(len(listed), _LINES_THAT_SHOW_A_SHIFT))
    for start in range(len(listed) - needed + 1):
        run = listed[start : start + needed]
        if misses.issuperset(run):
            raise source.refusal(
                f"lines {run[0] + 1}-{run[-1] + 1}",
                "no term on these lines is in its sentence. Check that the list was made for "
                "these sentences, in this order",
            )


def _passed_over(sentences: Sequence[Sentence], lines: Sequence[Sequence[Term]]) -> set[int]:
    """Return the sentences with no aspect, if the list's makers skipped those, as in 2015."""
    bare = [
        index
        for index, sentence in enumerate(sentences)
        if ASPECT in sentence.labels.covers and not sentence.labels.of(ASPECT)
    ]
    empty = {index for index in bare if not lines[index]}
    skipped = len(bare) >= _ENOUGH_WITHOUT_ASPECTS and len(empty) > (1 - _NEXT_TO_NONE) * len(bare)
    return empty if skipped else set()
