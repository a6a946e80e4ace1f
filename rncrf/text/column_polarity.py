"""A review's columns for praise and for blame, which suggest a polarity and are no label."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Final

from rncrf.text.labels import Labels, Polarity, Quad

TEXT_COLUMN: Final = "text_column"
"""Among a sentence's columns: which of its review's text columns it is from."""
TEXT_POLARITY: Final = "text_polarity"
"""Among a sentence's columns: whether that text column holds praise or blame."""
COLUMN_POLARITIES: Final[dict[str, Polarity]] = {"positive": "positive", "negative": "negative"}


def column_polarity(columns: Mapping[str, str]) -> Polarity | None:
    return COLUMN_POLARITIES.get(columns.get(TEXT_POLARITY, ""))


def with_column_polarity(prediction: Labels, columns: Mapping[str, str]) -> Labels:
    """Return the prediction with the column's polarity in place of each of its own."""
    polarity = column_polarity(columns)
    if polarity is None or "polarities" not in prediction.parts:
        return prediction
    spans = [replace(one, polarity=polarity) if one.polarity else one for one in prediction.spans]
    quads = [_with_polarity(quad, polarity) for quad in prediction.quads]
    return replace(prediction, spans=tuple(spans), quads=tuple(quads))


def _with_polarity(quad: Quad, polarity: Polarity) -> Quad:
    if quad.polarity == polarity:
        return quad
    # The model's probability was for a polarity of its own choice.
    confidence = quad.confidence and quad.confidence._replace(polarity=None)
    return replace(quad, polarity=polarity, confidence=confidence)
