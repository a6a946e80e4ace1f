"""Finding e-mail addresses, phone numbers and handles before they are published."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from db.records import StoredSentence

_EMAIL: Final = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
_HANDLE: Final = r"(?<![\w@])@(?!\d{1,2}(?:[ap]m)?\b)\w{3,}"
_DIGITS: Final = r"(?<![\w$€£.,])\+?\(?\d(?:[ .()-]{0,3}\d){6,14}(?!\d)"
_CONTACT: Final = re.compile(rf"{_EMAIL}|{_HANDLE}|(?P<digits>{_DIGITS})")
_NO_PHONE: Final = re.compile(
    r"\d{4}([.-])\d\d?\1\d\d?(?: \d\d?)?|\d\d?([.-])\d\d?\2\d{4}(?: \d\d?)?"  # Dates.
    r"|(?:19|20)\d\d ?- ?(?:19|20)\d\d|\d{1,3}(?:[ .]000)+|\d+\.\d+ ?- ?\d+\.\d+"
)


@dataclass(frozen=True, slots=True)
class Contact:
    key: int
    text: str
    found: str


def contact_in(text: str) -> str | None:
    """Return the first one. Names and street addresses are not found."""
    for match in _CONTACT.finditer(text):
        if not (match["digits"] and _NO_PHONE.fullmatch(match[0])):
            return match[0]
    return None


def contacts(found: Iterable[StoredSentence], columns: Sequence[str]) -> Iterator[Contact]:
    """Look in each sentence, and in those of its columns that go with it."""
    for stored in found:
        sentence = stored.sentence
        texts = [sentence.text, *(sentence.columns.get(name, "") for name in columns)]
        if contact := next(filter(None, map(contact_in, texts)), None):
            yield Contact(stored.key, sentence.text, contact)
