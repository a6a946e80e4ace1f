"""Reading CoNLL-U: trees, and any tags in MISC.

The `conllu` package strips `# text` and splits columns at double spaces, which shifts offsets.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice
from typing import Final, NamedTuple

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.limits import SENTENCE_CHARACTERS
from rncrf.formats.files.source import InputFile, quoted
from rncrf.formats.rows import fields
from rncrf.formats.rows.label_names import is_unknown_label, known_polarity
from rncrf.formats.rows.raw import ANYONE, RawLabels, RawLink, RawSpan, Row, own_id
from rncrf.formats.rows.tag_schemes import parse_tag, tagged_runs
from rncrf.text.labels import ASPECT, Extent
from rncrf.text.sentences import NO_HEAD, Token

TEXT_REBUILT: Final = (
    'Sentences whose words do not spell their "# text" were given the words as text'
)
WORDS_MERGED: Final = "Multi-word tokens that their words do not spell were kept as one token"
NAMED_ENTITIES: Final = 'Named entities in "ner" were not read as labels'

OWN_POS, OWN_HEAD, OWN_RELATION = "ParserPos", "ParserHead", "ParserRel"
"""In MISC: what a parser said, where Universal Dependencies do not allow it in the columns."""

_COLUMNS: Final = 10
_TAG: Final = re.compile(
    r"(?:^|\|)(?:(?:NE|NER|name|Tag|BIO|Label)=([^|]+)|([BIESLU]-[^|=]+|O)(?=\||$))", re.IGNORECASE
)
_FILLER: Final = re.compile(r"\W*")
_OUTSIDE: Final = ("O", "")


class _Word(NamedTuple):
    form: str
    pos: str
    head: int
    relation: str
    misc: str


class _Surface(NamedTuple):
    """A stretch of text, and the indices of the words that it stands for."""

    form: str
    words: range
    space_after: bool


def read(source: InputFile) -> Iterator[Row]:
    document, position = None, 0
    for blank, group in groupby(source.numbered_lines(), lambda line: not line[1].strip()):
        if blank:
            continue
        lines = list(islice(group, 2 * SENTENCE_CHARACTERS))
        place = f"line {lines[0][0]}"
        if len(lines) == 2 * SENTENCE_CHARACTERS:
            cause = f"the sentence is over the limit of {SENTENCE_CHARACTERS:,} characters"
            raise source.refusal(place, cause)
        comments, words, surfaces = _parse(lines, source)
        if "newdoc id" in comments or "newdoc" in comments:
            document, position = comments.get("newdoc id"), 0
        if not words:
            continue
        try:
            row = _row(place, comments, words, surfaces, source)
        except RncrfError as error:
            raise source.refusal(place, str(error)) from error
        if document and row.review_id is None:
            row.review_id, row.position, position = document, position, position + 1
        yield row


def _parse(
    lines: Sequence[tuple[int, str]], source: InputFile
) -> tuple[dict[str, str], list[_Word], list[_Surface]]:
    comments: dict[str, str] = {}
    words: list[_Word] = []
    surfaces: list[_Surface] = []
    shared = None
    for number, line in lines:
        if line[0] == "#":
            key, _, value = line[1:].partition("=")
            comments[key.strip()] = value.strip()
            continue
        cells = line.rstrip().split("\t") if "\t" in line else line.split()
        if len(cells) != _COLUMNS or not cells[1].strip():
            cause = f"expected {_COLUMNS} columns with tabs between them, but found {quoted(line)}"
            raise source.refusal(f"line {number}", cause)
        id, form, _, pos, fine_pos, _, head, relation, _, misc = cells
        if "Parser" in misc:
            own = dict(entry.partition("=")[::2] for entry in misc.split("|"))
            pos, head = own.get(OWN_POS, pos), own.get(OWN_HEAD, head)
            relation = own.get(OWN_RELATION, relation)
        index = len(words)
        if "." in id:
            continue  # An empty node has no text, and no part in the basic tree.
        first, _, last = id.partition("-")
        try:
            if fields.whole_number(first, "ID") != index + 1:
                raise RncrfError(
                    f"expected word {index + 1}, but found {quoted(id)}. "
                    "Put a blank line between sentences"
                )
            end = fields.whole_number(last, "ID") if last else index + 1
            parent = NO_HEAD if head == "_" else fields.whole_number(head, "HEAD") - 1
        except RncrfError as error:
            raise source.refusal(f"line {number}", str(error)) from error
        if not surfaces or surfaces[-1].words.stop <= index:
            surfaces.append(
                _Surface(form, range(index, max(end, index + 1)), "SpaceAfter=No" not in misc)
            )
        if last:
            shared = _tag(misc)
        else:
            if shared and shared[1] and index in surfaces[-1].words and not _tag(misc):
                # Stanza tags a multi-word token, and not its words.
                opens = index == surfaces[-1].words.start and shared[0] in "BSU"
                misc += f"|ner={'B' if opens else 'I'}-{shared[1]}"
            shared = shared if index + 1 in surfaces[-1].words else None
            pos = pos if pos != "_" else fine_pos if fine_pos != "_" else ""
            relation = "" if head == "_" else relation if relation != "_" else "dep"
            words.append(_Word(form, pos, parent, relation, misc))
    return comments, words, surfaces


def _row(
    place: str,
    comments: dict[str, str],
    words: list[_Word],
    surfaces: list[_Surface],
    source: InputFile,
) -> Row:
    report = source.report
    _check_tree(words)
    if surfaces[-1].words.stop > len(words):
        raise RncrfError(
            f"the multi-word token {quoted(surfaces[-1].form)} runs past the last word"
        )
    text = comments.get("text")
    if "text_json" in comments:
        text = fields.as_text(fields.decoded(comments["text_json"], "text_json"))
    extents = None if text is None else _aligned(text, surfaces)
    if text is None or extents is None:
        report.warn(TEXT_REBUILT, place, text is not None)
        text = "".join(surface.form + " " * surface.space_after for surface in surfaces).rstrip(" ")
        extents = _aligned(text, surfaces) or []
    word_extents = _word_extents(text, words, surfaces, extents)
    tokens = _tokens(words, word_extents)
    report.warn(WORDS_MERGED, place, len(tokens) < len(words))
    annotation = _annotation(comments, words, word_extents, place, source)
    return Row(
        place,
        text,
        own_id(comments.get("sent_id")),
        {ANYONE: annotation} if annotation else {},
        tokens,
        comments.get("review_id"),
        fields.optional_number(comments.get("position"), "position"),
        fields.decoded_columns(comments.get("columns")),
    )


def _check_tree(words: Sequence[_Word]) -> None:
    rooted = {NO_HEAD}
    for start in range(len(words)):
        path: list[int] = []
        index = start
        while index not in rooted:
            if not 0 <= index < len(words):
                raise RncrfError(
                    f"word {path[-1] + 1} has the head {index + 1}, "
                    f"but the sentence has {len(words)} words"
                )
            if len(path) > len(words):
                raise RncrfError(
                    f"the heads form a cycle through word {index + 1}, so they are no tree"
                )
            path.append(index)
            index = words[index].head
        rooted.update(path)


def _aligned(text: str, surfaces: Sequence[_Surface]) -> list[Extent] | None:
    """Return where each form is in the text, or None if the forms do not spell it."""
    extents = []
    at = 0
    for surface in surfaces:
        form = surface.form
        start = text.find(form, at)
        end = start + len(form)
        if " " in form and (
            match := re.compile(r"\s+".join(map(re.escape, form.split()))).search(text, at)
        ):
            start, end = match.span()
        if start < 0 or (
            start > at and text[at:start] != " " and not _FILLER.fullmatch(text, at, start)
        ):
            return None
        extents.append((start, end))
        at = end
    return extents if _FILLER.fullmatch(text, at) else None


def _word_extents(
    text: str, words: Sequence[_Word], surfaces: Sequence[_Surface], extents: Sequence[Extent]
) -> Sequence[Extent]:
    """Cut `didn't` into its words. Those of `du` (de, le) each get the whole of it."""
    if len(extents) == len(words):
        return extents
    found: list[Extent] = []
    for surface, (start, end) in zip(surfaces, extents, strict=True):
        forms = [words[index].form for index in surface.words]
        if "".join(forms) != text[start:end]:
            found += [(start, end)] * len(forms)
            continue
        for form in forms:
            found.append((start, start + len(form)))
            start += len(form)
    return found


def _tokens(words: Sequence[_Word], extents: Sequence[Extent]) -> tuple[Token, ...]:
    """Make a token of each extent. Of words that share one, the highest in the tree speaks."""
    index_of = {extent: index for index, extent in enumerate(dict.fromkeys(extents))}
    speakers = dict(zip(extents, words, strict=True))
    if len(index_of) < len(words):
        for index in sorted(range(len(words)), key=lambda index: -_depth(words, index)):
            speakers[extents[index]] = words[index]
    return tuple(
        Token(
            *extent,
            word.pos,
            NO_HEAD if word.head < 0 else index_of[extents[word.head]],
            word.relation,
        )
        for extent, word in speakers.items()
    )


def _depth(words: Sequence[_Word], index: int) -> int:
    depth = 0
    while (index := words[index].head) != NO_HEAD:
        depth += 1
    return depth


def _annotation(
    comments: dict[str, str],
    words: Sequence[_Word],
    extents: Sequence[Extent],
    place: str,
    source: InputFile,
) -> RawLabels | None:
    tags = [_tag(word.misc) for word in words]
    if not any(tags) and "covers" not in comments:
        return None
    spans: dict[int, RawSpan] = {}
    aspects: list[tuple[int, str]] = []
    for first, last, name in tagged_runs([tag or _OUTSIDE for tag in tags]):
        misc = dict(entry.partition("=")[::2] for entry in words[first].misc.split("|"))
        polarity = misc.get("Sentiment")
        if is_unknown_label(name, source.options):
            if known_polarity(name):
                name, polarity = ASPECT, name
            elif "ner" in misc:
                remedy = Remedy("label_names", "Read one with --label NAME=ASPECT", (name,))
                source.report.warn(NAMED_ENTITIES, quoted(name), remedy=remedy)
                continue
        confidence = fields.confidence(misc.get("Confidence"))
        spans[first] = RawSpan(extents[first][0], extents[last][1], name, polarity, confidence)
        aspects += [(first, entry) for entry in misc.get("About", "").split(",") if entry]
    links = []
    for opinion, entry in aspects:
        word, _, polarity = entry.partition(":")
        aspect = spans.get(fields.whole_number(word, "About") - 1)
        if aspect is None:
            raise RncrfError(f"word {opinion + 1} is about word {word}, where no span starts")
        links.append(RawLink(aspect[:2], spans[opinion][:2], polarity))
    covers = comments["covers"].split() if "covers" in comments else None
    return RawLabels(
        list(spans.values()), links, covers, fields.means_predicted(comments.get("predicted"))
    )


@lru_cache(maxsize=1024)
def _tag(misc: str) -> tuple[str, str] | None:
    match = _TAG.search(misc)
    return parse_tag(match[1] or match[2]) if match else None
