"""What a file's names for labels and polarities mean."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Final, NamedTuple

from rncrf.errors import Remedy, RncrfError
from rncrf.formats.files.source import ReadOptions, quoted
from rncrf.formats.rows.fields import plain_name
from rncrf.text.labels import ASPECT, OPINION, POLARITIES, Label, Polarity

IGNORE: Final = "ignore"
ANY_OTHER: Final = "*"

_USUAL_NAMES: Final[dict[str, Label]] = {
    **dict.fromkeys(("aspect", "aspects", "aspectterm", "asp", "a", "target"), ASPECT),
    **dict.fromkeys(("opinion", "opinions", "opinionterm", "opn", "opi", "op", "o"), OPINION),
}
_POLARITY_NAMES: Final[dict[str, Polarity]] = {
    **{polarity: polarity for polarity in POLARITIES},
    **{polarity[:3]: polarity for polarity in POLARITIES},
}
_NO_POLARITY: Final = frozenset({"", "none", "null", "nil", "nan", "n/a", "na", "-"})
_NAMES_LISTED: Final = 200


class Meaning(NamedTuple):
    label: Label
    polarity: Polarity | None = None
    category: str | None = None


class UnknownNamesError(RncrfError):
    """Labels or polarities that the user has to explain."""

    def __init__(self, labels: Collection[str], polarities: Collection[str] = ()) -> None:
        causes, examples = [], []
        if labels:
            causes.append(f"{_the(labels, 'label', 'labels')} neither ASPECT nor OPINION")
            examples.append(f"--label {quoted(f'{min(labels)}=ASPECT')}, =OPINION or ={IGNORE}")
        if polarities:
            known = ", ".join(POLARITIES)
            causes.append(f"{_the(polarities, 'polarity', 'polarities')} not one of {known}")
            examples.append(f"--label {quoted(f'{min(polarities)}=negative')} or the like")
        names = (*sorted(labels), *sorted(polarities))
        advice = f"Say what {'each' if names[1:] else 'it'} is with {', and '.join(examples)}"
        if len(labels) > 1:
            advice += (
                f'. "{ANY_OTHER}=ASPECT" stands for all the rest, and "NAME=ASPECT:negative:FOOD" '
                "adds a polarity and a category"
            )
        remedy = Remedy("label_names", advice, names)
        super().__init__(f"{', and '.join(causes)}. {advice}", remedy=remedy)


def _the(names: Collection[str], one: str, several: str) -> str:
    shown = ", ".join(map(quoted, sorted(names)[:_NAMES_LISTED]))
    if len(names) > _NAMES_LISTED:
        shown += f" and {len(names) - _NAMES_LISTED:,} more"
    return f"the {one} {shown} is" if len(names) == 1 else f"the {several} {shown} are"


def known_polarity(name: str | None) -> Polarity | None:
    return _POLARITY_NAMES.get(name.strip().lower()) if name else None


def polarity_of(name: str | None, options: ReadOptions) -> Polarity | None:
    if not name:
        return None
    if polarity := _POLARITY_NAMES.get(name) or known_polarity(name):
        return polarity
    if is_unknown_polarity(name, options):
        raise UnknownNamesError((), [name.strip()])
    return known_polarity(options.label_names.get(name.strip()))


def is_unknown_polarity(name: str, options: ReadOptions) -> bool:
    name = name.strip()
    if name in options.label_names:
        name = options.label_names[name] or IGNORE
    return not known_polarity(name) and name.lower() not in {*_NO_POLARITY, IGNORE}


@lru_cache(maxsize=256)
def usual_meaning(name: str) -> Meaning | None:
    """Return what a name such as `ASP`, `opinion_term` or `OP_NEG` means without a mapping."""
    rest, polarity = _without_polarity(name)
    label = _USUAL_NAMES.get(plain_name(rest))
    return Meaning(label, polarity) if label else None


def _without_polarity(name: str) -> tuple[str, Polarity | None]:
    words = re.split(r"[\W_]+", name)
    if polarity := known_polarity(words[-1]):
        return " ".join(words[:-1]), polarity
    polarity = known_polarity(words[0])
    return " ".join(words[1:]) if polarity else name, polarity


def is_unknown_label(name: str, options: ReadOptions) -> bool:
    return not (usual_meaning(name) or {name, ANY_OTHER} & options.label_names.keys())


def meaning_of(name: str, options: ReadOptions) -> Meaning | None:
    """Return what one of the file's names means, or None where the user leaves it out."""
    if name in options.label_names:
        return _mapped(name, options.label_names[name])
    if meaning := usual_meaning(name):
        return meaning
    if ANY_OTHER in options.label_names:
        return _mapped(name, options.label_names[ANY_OTHER])
    raise UnknownNamesError([name])


@lru_cache(maxsize=1024)
def _mapped(name: str, target: str | None) -> Meaning | None:
    """Read `LABEL[:polarity][:category]`. A category of `*` is the name itself."""
    if not target or target.lower() == IGNORE:
        return None
    label, *more = target.split(":")
    polarity = known_polarity(more[0]) if more else None
    category = ":".join(more[1:] if polarity or more[:1] == [""] else more)
    return Meaning(
        named_label(label),
        polarity or _without_polarity(name)[1],
        name if category == ANY_OTHER else category or None,
    )


def named_label(name: str) -> Label:
    if label := _USUAL_NAMES.get(plain_name(name)):
        return label
    raise RncrfError(f"{quoted(name)} is not a label: use ASPECT or OPINION")
