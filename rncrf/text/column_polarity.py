"""A review's columns for praise and for blame, which suggest a polarity and are no label."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Final

from rncrf.text.labels import Labels, Polarity

TEXT_COLUMN: Final = "text_column"
"""Among a sentence's columns: which of its review's text columns it is from."""
TEXT_POLARITY: Final = "text_polarity"
"""Among a sentence's columns: whether that text column holds praise or blame."""
COLUMN_POLARITIES: Final[dict[str, Polarity]] = {"positive": "positive", "negative": "negative"}


def column_polarity(columns: Mapping[str, str]) -> Polarity | None:
    return COLUMN_POLARITIES.get(columns.get(TEXT_POLARITY, ""))


def with_polarity(prediction: Labels, polarity: Polarity | None) -> Labels:
    """Return the prediction with its column's polarity in place of each of its own."""
    if polarity is None or "polarities" not in prediction.parts:
        return prediction
    spans = [
        replace(span, polarity=polarity) if span.polarity else span for span in prediction.spans
    ]
    quads = [
        replace(
            quad,
            polarity=polarity,
            # The model's probability was for a polarity of its own choice.
            confidence=quad.confidence and quad.confidence._replace(polarity=None),
        )
        for quad in prediction.quads
    ]
    return Labels.from_quads(quads, spans, prediction.covers, prediction.parts)
