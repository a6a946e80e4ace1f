"""Writing CoNLL-U, with the tags in MISC as `NE=`, where `spacy convert` looks for them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from rncrf.formats.jsonl import columns_json, json_line, one_line
from rncrf.formats.rows.raw import id_or_stand_in
from rncrf.formats.rows.tag_schemes import PAPER_TAGS
from rncrf.formats.target import Target, covered, place_of, token_ranges, tokens_of
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import Sentence, Token
from rncrf.text.tags import TAGS

RESPACED: Final = "Ids had their line breaks and outer spaces removed"

_ODD_SPACE: Final = re.compile(r"[^\S ]")
_TAG_ENTRIES: Final = tuple(f"NE={tag}" for tag in TAGS)
_PAPER_ENTRIES: Final = tuple(f"NE={tag}" for tag in PAPER_TAGS)


def write(sentence: Sentence, number: int, target: Target) -> str:
    text, tokens = sentence.text, tokens_of(sentence)
    if not tokens:
        return ""
    misc = _label_entries(sentence, tokens, number, target)
    # Most texts have no white space that would end a column or a line.
    plain = text if text.isprintable() else _ODD_SPACE.sub(" ", text)
    lines: list[str] = []
    previous_end = -1
    for id, ((start, end, pos, head, relation), entry) in enumerate(
        zip(tokens, misc, strict=True), start=1
    ):
        if start == previous_end:
            last = lines[-1]
            lines[-1] = f"{last[:-1]}SpaceAfter=No" if last[-1] == "_" else f"{last}|SpaceAfter=No"
        word = plain[start:end]
        if " " in word:
            word = " ".join(word.split())
        lines.append(f"{id}\t{word or '_'}{_middle_columns(pos, head, relation)}{entry}")
        previous_end = end
    return _comments(sentence, number, target) + "\n".join(lines) + "\n\n"


@lru_cache(maxsize=1 << 14)
def _middle_columns(pos: str, head: int, relation: str) -> str:
    """Return all that stands between FORM and MISC."""
    tree = f"{head + 1}\t{relation}" if relation else "_\t_"
    return f"\t_\t{pos or '_'}\t_\t_\t{tree}\t_\t"


def _comments(sentence: Sentence, number: int, target: Target) -> str:
    id, review_id = id_or_stand_in(sentence.id, number), sentence.review_id
    written_id, written_review_id = _on_one_line(id), review_id and _on_one_line(review_id)
    if written_id != id or written_review_id != review_id:
        target.report.warn(RESPACED, place_of(sentence, number))
    lines = f"# sent_id = {written_id}\n"
    if review_id is not None:
        lines += f"# review_id = {written_review_id}\n"
    if sentence.position is not None:
        lines += f"# position = {sentence.position}\n"
    if target.options.language != ENGLISH:
        lines += f"# language = {target.options.language}\n"
    text = _on_one_line(sentence.text)
    lines += f"# text = {text}\n"
    if text != sentence.text:
        lines += f"# text_json = {json_line(sentence.text)}"
    if sentence.columns:
        lines += f"# columns = {one_line(columns_json(sentence.columns))}"
    if sentence.labels.covers:
        lines += f"# covers = {' '.join(covered(sentence.labels))}\n"
    if target.options.predicted:
        lines += "# predicted = true\n"
    return lines


def _on_one_line(text: str) -> str:
    return " ".join(text.splitlines()).strip()


def _label_entries(
    sentence: Sentence, tokens: Sequence[Token], number: int, target: Target
) -> list[str]:
    labels = sentence.labels
    if not labels.covers and not labels.spans:
        return ["_"] * len(tokens)
    tags = target.tags(sentence, tokens, number)
    names = _PAPER_ENTRIES if target.options.paper_tags else _TAG_ENTRIES
    entries = [names[tag] for tag in tags]
    if not labels.links and not any(
        span.polarity or span.confidence is not None for span in labels.spans
    ):
        return entries
    ranges = token_ranges(tokens, tags, labels.spans)
    for span in labels.spans:
        if own := ranges.get((span.start, span.end)):
            # `Polarity` is taken: in Universal Dependencies it marks negation.
            if span.polarity:
                entries[own[0]] += f"|Sentiment={span.polarity}"
            if span.confidence is not None:
                entries[own[0]] += f"|Confidence={span.confidence:.4f}"
    for link in labels.links:
        if (aspect := ranges.get(link.aspect)) and (opinion := ranges.get(link.opinion)):
            entry = entries[opinion[0]]
            entry += f"{',' if '|About=' in entry else '|About='}{aspect[0] + 1}"
            entries[opinion[0]] = f"{entry}:{link.polarity}" if link.polarity else entry
    return entries
