"""What the server and the browser say to each other, as JSON.

`python -m scripts.write_message_types` writes the same types for the browser's code.
"""

from typing import Literal, NotRequired, TypedDict

from rncrf.text.labels import Extent, Label, Part, Polarity

Origin = Literal["given", "marked", "suggested"]
Field = Literal["aspect", "opinion", "polarity", "category"]
Mode = Literal["label", "edit", "adjudicate", "review", "view"]
Kind = Literal["save", "edit", "settle", "keep", "fix", "skip", "flag"]


class SavedSpan(TypedDict):
    start: int
    end: int
    label: Label
    polarity: Polarity | None


class SavedQuad(TypedDict):
    aspect: Extent | None
    opinion: Extent | None
    category: str | None
    polarity: Polarity | None


class SavedMarks(TypedDict):
    spans: list[SavedSpan]
    quads: list[SavedQuad]


class CardSpan(SavedSpan):
    origin: Origin


class CardQuad(SavedQuad):
    suggested: dict[str, float | None]
    """Each of "link", "polarity" and "category" that nobody has confirmed, with its confidence."""
    given: list[Field] | None
    fallback: bool
    """It has a missing end only for want of a link, and gives way to one."""


class Marks(TypedDict):
    spans: list[CardSpan]
    quads: list[CardQuad]
    parts: list[Part]
    linked: bool
    """If not, the browser proposes links."""


class NamedMarks(Marks):
    name: str


class CardToken(TypedDict):
    pos: str
    head: int
    relation: str
    doubt: float


class Word(TypedDict):
    """A token, or a piece of one. The browser only ever echoes its code-point offsets."""

    start: int
    end: int
    text: str
    token: int


class Shown(TypedDict):
    """What the person saw. A save carries it back."""

    given: list[SavedSpan]
    covers: list[Label]
    offered: list[SavedSpan]
    reason: str
    model: int | None
    source: int | None
    start: SavedMarks | None
    """The labels that were there before this save, without suggestions."""
    seen: tuple[int, int] | None


class Card(Marks):
    key: int
    text: str
    asks: list[Part]
    hasTree: bool
    tokens: list[CardToken]
    words: list[Word]
    leanings: list[tuple[Polarity, float] | None] | None
    """The polarity that each token speaks for, and how strongly. Without them, none is guessed."""
    versions: list[NamedMarks]
    reason: tuple[str, str]
    missing: list[Label]
    """The labels that nobody has looked for."""
    disputed: bool
    before: list[str]
    after: list[str]
    columns: list[tuple[str, str]]
    shown: Shown


class Item(TypedDict):
    """An entry of the outbox."""

    kind: Kind
    uid: str
    project: int
    key: int
    text: str
    comment: NotRequired[str]


class Decision(SavedMarks):
    asks: list[Part] | None
    shown: Shown
    follows: list[str]
    """The items that this tab has already sent for the card."""
    untouched: bool
    quadsCorrected: bool
    seconds: float


class Message(TypedDict):
    nonce: str
    owner: str
    items: list[Item]
    held: list[int]
    stocked: NotRequired[bool]
    deal: NotRequired[str]
    reopening: NotRequired[tuple[int, int] | None]
    """The project and key of a sentence that the person has gone back to."""


class Receipt(TypedDict):
    nonce: str
    held: list[int]
    saved: list[str]
    refused: dict[str, str]
    remarks: dict[str, str]
    delay: str | None
    reopened: tuple[int, Card | None] | None


class Progress(TypedDict):
    text: str
    share: float | None


class Options(TypedDict):
    categories: list[tuple[str, str]]
    guidelines: str


class ScreenData(TypedDict):
    mode: Mode
    project: int
    cards: list[Card] | None
    """`None` keeps the last ones."""
    progress: Progress
    empty: tuple[str, str]
    options: Options
    place: NotRequired[str]
    status: NotRequired[str]
    waiting: NotRequired[bool]
    deal: NotRequired[str]
    owner: NotRequired[str]
    receipt: NotRequired[Receipt | None]
