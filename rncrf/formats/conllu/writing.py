"""Writing CoNLL-U, with the tags in MISC as `NE=`, where `spacy convert` looks for them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from rncrf.formats.conllu.reading import OWN_HEAD, OWN_POS, OWN_RELATION
from rncrf.formats.jsonl import columns_json, json_line, one_line
from rncrf.formats.rows.raw import id_or_placeholder
from rncrf.formats.rows.tag_schemes import PAPER_TAGS
from rncrf.formats.target import Target, covered, place_of, token_ranges, tokens_of
from rncrf.text.languages import ENGLISH
from rncrf.text.sentences import NO_HEAD, Sentence, Token
from rncrf.text.tags import TAGS

RESPACED: Final = "Ids had their line breaks and outer spaces removed"

_ODD_SPACE: Final = re.compile(r"[^\S ]")
_UNIVERSAL_TAGS: Final = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
    | {"PUNCT", "SCONJ", "SYM", "VERB", "X"}
)
_UNIVERSAL_RELATION: Final = re.compile(
    "(?:acl|advcl|advmod|amod|appos|aux|case|cc|ccomp|clf|compound|conj|cop|csubj|dep|det"
    "|discourse|dislocated|expl|fixed|flat|goeswith|iobj|list|mark|nmod|nsubj|nummod|obj|obl"
    "|orphan|parataxis|punct|reparandum|vocative|xcomp)(?::[a-z]+)?"
)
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
    previous_end, root = -1, 0
    for id, ((start, end, pos, head, relation), entry) in enumerate(
        zip(tokens, misc, strict=True), start=1
    ):
        if start == previous_end:
            last = lines[-1]
            lines[-1] = (
                f"{last[:-1]}SpaceAfter=No" if last[-2:] == "\t_" else f"{last}|SpaceAfter=No"
            )
        word = plain[start:end]
        if " " in word:
            word = " ".join(word.split())
        columns, own = _middle_columns(pos, head, relation, root if head == NO_HEAD else 0)
        if head == NO_HEAD and relation:
            root = root or id
        if own:
            entry = own if entry == "_" else f"{entry}|{own}"
        lines.append(f"{id}\t{word or '_'}{columns}{entry}")
        previous_end = end
    return _comments(sentence, number, target) + "\n".join(lines) + "\n\n"


@lru_cache(maxsize=1 << 14)
def _middle_columns(pos: str, head: int, relation: str, earlier_root: int) -> tuple[str, str]:
    """Return all that stands between FORM and MISC, and the entries that it adds to MISC.

    The columns hold only what Universal Dependencies allow: their names, and a single root.
    Whatever the parser said otherwise goes into MISC, from where our reader takes it back.
    """
    own = []
    if pos and pos not in _UNIVERSAL_TAGS:
        own.append(f"{OWN_POS}={pos}")
        pos = "X"
    if not relation:
        return f"\t_\t{pos or '_'}\t_\t_\t_\t_\t_\t", "|".join(own)
    written_head, written = head + 1, relation
    if head == NO_HEAD and earlier_root:
        own.append(f"{OWN_HEAD}=0")
        written_head, written = earlier_root, "parataxis"
    elif head == NO_HEAD:
        written = "root"
    elif not _UNIVERSAL_RELATION.fullmatch(relation):
        written = "dep"
    if written != relation:
        own.append(f"{OWN_RELATION}={relation}")
    return f"\t_\t{pos or '_'}\t_\t_\t{written_head}\t{written}\t_\t", "|".join(own)


def _comments(sentence: Sentence, number: int, target: Target) -> str:
    id, review_id = id_or_placeholder(sentence.id, number), sentence.review_id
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
    parser = target.options.parser
    # Trees that came with their sentences are whoever's made that file.
    if parser and not parser.startswith("conllu") and sentence.has_tree:
        lines += f"# parser = {_on_one_line(parser)}\n"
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
