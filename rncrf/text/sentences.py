"""Sentences and their dependency trees."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from rncrf.text.labels import Labels

NO_HEAD: Final = -1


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
    """Return what is equal for copies of a text, whatever their case and spacing."""
    return " ".join(text.casefold().split())
