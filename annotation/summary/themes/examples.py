"""Sentences that show the encoder what to look for. A multilingual one needs no translations."""

from collections.abc import Sequence
from typing import Final

VAGUE_COMPLAINTS: Final = (
    *("Terrible.", "Worst app ever.", "Awful product.", "The worst company.", "Horrible place."),
    *("Very disappointed.", "Not impressed.", "Not happy at all.", "It is useless.", "Not good."),
    *("Do not buy this.", "I would not recommend it.", "Avoid this company.", "Beware!"),
    *("Stay away.", "One star.", "A waste of money.", "A waste of time.", "What a joke."),
    *("This is so frustrating.", "So annoying.", "What a shame.", "Please fix this."),
    *("Please help.", "Never again.", "Bad experience.", "This is unacceptable.", "I hate it."),
    *("I will go elsewhere.", "It does not work.", "I have had problems.", "It is worse."),
    *("I tried many times.", "This is ridiculous."),
)
VAGUE_PRAISE: Final = (
    *("Great.", "Best app ever.", "Excellent product.", "The best company.", "Lovely place."),
    *("I love it.", "We really like it.", "Highly recommended.", "Five stars.", "Thank you."),
    *("Keep up the good work.", "Very happy with it.", "Great purchase.", "It works well."),
    *("No problems so far.", "Good experience.", "Amazing!", "So far so good.", "Perfect."),
    *("Just as expected.", "You will not regret it.", "I am enjoying it.", "Very impressed."),
    *("Great app.", "Great device.", "Well done.", "This is the future.", "Just get it."),
)
ASIDES: Final = (
    *("I have used it for two years.", "I bought it recently.", "Why?", "I did not know that."),
    "It has been three days.",
)
PLAIN_COMPLAINTS: Final = (
    "They cancelled my booking without telling me.",
    "I was charged twice.",
    "It stopped after a week.",
    "Nobody answers the phone.",
    "My order never arrived.",
    "I cannot sign in any more.",
    "We waited an hour.",
    "They refused to give me a refund.",
    "It keeps disconnecting.",
    "My access was suspended for no reason.",
    "A part was missing from the box.",
    "There is no way to switch it off.",
)
PLAIN_PRAISE: Final = (
    "It arrived a day early.",
    "They answered within minutes.",
    "I was up and running in five minutes.",
    "It lasts all week.",
    "There are no extra charges.",
    "They replaced it straight away.",
    "It saves me hours every month.",
    "Even my grandmother can use it.",
    "They remembered our names.",
    "It has never let me down.",
    "Everything I need is in one place.",
    "They gave us a free upgrade.",
)

KINDS_OF_THING: Final = frozenset(
    {"app", "application", "product", "device", "item", "company", "bank", "banking", "account"}
    | {"hotel", "restaurant", "place", "shop", "store", "airline", "game", "book", "film", "movie"}
    | {"aplicación", "producto", "empresa", "produkt", "produit", "hôtel"}
)
FEATURES_WITH_CAPITALS: Final = frozenset({"wifi", "bluetooth", "internet", "wlan"})
_VAGUE_FORMS: Final = (
    *("Terrible {}.", "The worst {} ever.", "Avoid this {}."),
    *("This is a great {}.", "The best {} by far.", "I love {}.", "Well done {}."),
)
SIGNED: Final = {
    **dict.fromkeys((*VAGUE_COMPLAINTS, *PLAIN_COMPLAINTS), -1.0),
    **dict.fromkeys((*VAGUE_PRAISE, *PLAIN_PRAISE), 1.0),
}


def vague_about(subjects: Sequence[str]) -> list[str]:
    """Return sentences that say nothing that anyone could act on."""
    naming = (form.format(subject) for subject in subjects for form in _VAGUE_FORMS)
    return [*VAGUE_COMPLAINTS, *VAGUE_PRAISE, *ASIDES, *naming]
