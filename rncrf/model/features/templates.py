"""Feature templates, such as "suffix3", "word[-1] word" and "pos[head] relation"."""

import re
from collections.abc import Sequence
from typing import Final

import numpy as np

from rncrf.errors import RncrfError
from rncrf.model.compiled import Keys
from rncrf.model.features.tokens import ATTRIBUTES, PackedTokens, neighbours
from rncrf.model.features.vocabulary import as_keys, cached_digest

_PART: Final = re.compile(rf"({'|'.join(ATTRIBUTES)})(?:\[(head|-?\d)\])?")
# Any odd number keeps distinct keys distinct. Saved models depend on this one.
_MIXER: Final = np.int64(0x2545F4914F6CDD1D)


def feature_keys(tokens: PackedTokens, templates: Sequence[str]) -> Keys:
    """Return (tokens, templates): a key for each template's value at each token."""
    keys = np.empty((len(tokens.heads), len(templates)), np.int64)
    parts: dict[str, Keys] = {}
    for column, template in enumerate(templates):
        for part in template.split(" "):
            if part not in parts:
                parts[part] = _values(tokens, part)
        keys[:, column] = combined_keys(template, *map(parts.__getitem__, template.split(" ")))
    return keys


def combined_keys(name: str, *values: np.ndarray) -> Keys:
    """Return a key for the named feature at each combination of values."""
    keys = as_keys([cached_digest(name)])
    for part in values:
        keys = keys * _MIXER + part
    return keys


def _values(tokens: PackedTokens, part: str) -> Keys:
    if not (match := _PART.fullmatch(part)):
        raise RncrfError(
            f'"{part}" is not a feature. Name one of {", ".join(ATTRIBUTES)}, '
            "with or without a place such as [-1] or [head]."
        )
    name, place = match.groups()
    values = tokens.attribute(name)
    if place is None:
        return values
    others = tokens.heads if place == "head" else neighbours(tokens.offsets, [int(place)])[:, 0]
    return np.where(others < 0, 0, values[others])
