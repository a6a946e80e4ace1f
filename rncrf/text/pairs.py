"""Which opinion is about which aspect.

The labelling screen repeats this method in `pairs.js`, and a browser test keeps the two equal.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Final

from rncrf.text.labels import ASPECT, OPINION, Extent, Link, Span
from rncrf.text.sentences import NO_HEAD, Sentence, Token
from rncrf.text.tags import tokens_under

ARC_COST: Final = 2
"""How many tokens of distance one dependency arc is worth."""


def propose_links(sentence: Sentence) -> tuple[Link, ...]:
    """Give every span of a tokenised sentence a partner, with few and short links.

    Distance counts both arcs and tokens, so without a tree it is the order of words alone.
    """
    tokens, labels = sentence.tokens, sentence.labels
    candidates = sorted(
        product(labels.of(ASPECT), labels.of(OPINION)),
        key=lambda pair: _distance(tokens, pair[0].extent, pair[1].extent),
    )
    partners: Counter[Span] = Counter()
    chosen = []
    for pair in candidates:
        if not all(partners[span] for span in pair):
            partners.update(pair)
            chosen.append(pair)

    links = []
    for aspect, opinion in reversed(chosen):
        if partners[aspect] > 1 and partners[opinion] > 1:
            partners.subtract((aspect, opinion))
        else:
            links.append(Link(aspect.extent, opinion.extent, opinion.polarity or aspect.polarity))
    return tuple(sorted(links, key=lambda link: (link.aspect, link.opinion)))


def dependency_path(tokens: Sequence[Token], a: Extent, b: Extent) -> list[int]:
    """Return the tokens on the shortest way from `a` to `b`, or none if no tree joins them."""
    routes = (_route(tokens, i, j) for i, j in product(_under(tokens, a), _under(tokens, b)))
    return min((route for route, joined in routes if joined), key=len, default=[])


def _distance(tokens: Sequence[Token], a: Extent, b: Extent) -> int:
    costs = []
    for i, j in product(_under(tokens, a), _under(tokens, b)):
        route, joined = _route(tokens, i, j)
        arcs = len(route) - 1 if joined else len(route)
        costs.append(ARC_COST * arcs + abs(i - j))
    return min(costs, default=0)


def _route(tokens: Sequence[Token], start: int, end: int) -> tuple[list[int], bool]:
    """Return the way between two tokens, and whether they share a tree.

    Where they do not, it goes by way of both roots.
    """
    up, down = _ancestry(tokens, start), _ancestry(tokens, end)
    for height, index in enumerate(up):
        if index in down:
            return up[:height] + down[down.index(index) :: -1], True
    return up + down[::-1], False


def _ancestry(tokens: Sequence[Token], index: int) -> list[int]:
    chain = [index]
    while (head := tokens[chain[-1]].head) != NO_HEAD:
        chain.append(head)
    return chain


def _under(tokens: Sequence[Token], extent: Extent) -> list[int]:
    return list(tokens_under(tokens, Span(*extent, ASPECT)))
