"""Sentences and their dependency trees."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from rncrf.text.labels import Labels

NO_HEAD: Final = -1
_QUOTES: Final = "'\"`´‘’‚‛“”„‟‹›«»′″ʼ"
_INVISIBLE: Final = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff"
_IGNORED_MARKS: Final = str.maketrans("‐‑–—−", "-----", _QUOTES + _INVISIBLE)
_TREEBANK_BRACKETS: Final = dict(zip(("lr", "rr", "ls", "rs", "lc", "rc"), "()[]{}", strict=True))
_TREEBANK_BRACKET: Final = re.compile(r"-([lr][rsc])b-")


class Token(NamedTuple):
    """A word, as code-point offsets. `head` indexes the sentence's tokens.

    A sentence may have several roots. Without a tree, no token has a head or a relation.
    """

    start: int
    end: int
    pos: str = ""
    head: int = NO_HEAD
    relation: str = ""


@dataclass(frozen=True, slots=True)
class Sentence:
    """A text that is never stripped or normalised, and all that is known about it.

    `id` is the source file's own, `position` is the place in its review, and `columns` holds
    the source row's other fields. `tokens` is empty until the sentence is tokenised.
    """

    text: str
    id: str | None = None
    tokens: tuple[Token, ...] = ()
    labels: Labels = field(default_factory=Labels)
    review_id: str | None = None
    position: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    @property
    def words(self) -> list[str]:
        return [self.text[token.start : token.end] for token in self.tokens]

    @property
    def has_tree(self) -> bool:
        return any(token.relation for token in self.tokens)


def text_identity(text: str) -> str:
    """Return what is equal for copies of a sentence.

    Case, spacing, tokenisation, quote marks and the form of accents make no difference.
    Stored sentences hold its hash, so a change here needs a migration.
    """
    plain = unicodedata.normalize("NFKD", text.translate(_IGNORED_MARKS)).casefold()
    if "b-" in plain:
        plain = _TREEBANK_BRACKET.sub(lambda match: _TREEBANK_BRACKETS[match[1]], plain)
    return "".join(plain.split())


def folded(text: str) -> str:
    """Return the words in lower case and a space apart, as terms are compared and listed."""
    return " ".join(text.casefold().split())
