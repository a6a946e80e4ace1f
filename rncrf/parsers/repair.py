"""The guarantees that every parser's tokens keep.

Tokens are non-empty, in order and free of white space, and together they hold every other
character of the text. Following the heads always ends at a root.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from rncrf.text.emoji import emoji_extents
from rncrf.text.labels import Extent
from rncrf.text.sentences import NO_HEAD, Token

ROOT = "root"
_UNSPECIFIED = "dep"
_UNSPACED = re.compile(r"\S+")


def word_extents(text: str, proposed: Iterable[Extent]) -> list[Extent]:
    """Cut the text at white space, around each emoji and at both ends of every proposed word."""
    emoji = emoji_extents(text)
    inside = {place for start, end in emoji for place in range(start + 1, end)}
    return _cut(text, set().union(*proposed, *emoji) - inside)


def token_extents(text: str, tokens: Iterable[Token]) -> list[Extent]:
    """Tokens that came with the text stay as their author cut them."""
    return _cut(text, {place for token in tokens for place in (token.start, token.end)})


def _cut(text: str, places: set[int]) -> list[Extent]:
    return [
        match.span()
        for start, end in pairwise(sorted(places | {0, len(text)}))
        for match in _UNSPACED.finditer(text, start, end)
    ]


def repair_tree(text: str, tokens: Sequence[Token]) -> tuple[Token, ...]:
    """Make a tree from a file keep the guarantees, changing as little as possible.

    The first piece of a token keeps its place in the tree. Its other pieces, and text that
    no token held, hang from the word before them.
    """
    extents = token_extents(text, tokens)
    old_to_new = dict(_first_pieces(tokens, extents))
    new_to_old = {new: old for old, new in old_to_new.items()}
    repaired = []
    for index, (start, end) in enumerate(extents):
        if index in new_to_old:
            token = tokens[new_to_old[index]]
            head = old_to_new.get(token.head, NO_HEAD)
            repaired.append(Token(start, end, token.pos, head, token.relation))
        else:
            head = index - 1 if index else min(new_to_old, default=NO_HEAD)
            repaired.append(Token(start, end, "X", head, _UNSPECIFIED))
    return without_cycles(repaired)


def without_cycles(tokens: Sequence[Token]) -> tuple[Token, ...]:
    """Turn the token at which each cycle closes into a root."""
    result = list(tokens)
    reached_from: dict[int, int] = {}
    for origin in range(len(result)):
        index = origin
        while index != NO_HEAD and index not in reached_from:
            reached_from[index] = origin
            index = result[index].head
        if index != NO_HEAD and reached_from[index] == origin:
            result[index] = result[index]._replace(head=NO_HEAD, relation=ROOT)
    return tuple(result)


def _first_pieces(tokens: Sequence[Token], extents: Sequence[Extent]) -> Iterator[tuple[int, int]]:
    piece = 0
    for index, token in enumerate(tokens):
        while piece < len(extents) and extents[piece][0] < token.start:
            piece += 1
        if piece < len(extents) and extents[piece][1] <= token.end:
            yield index, piece
            piece += 1
