"""What a model makes of a sentence, in a form that needs no torch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rncrf.text.labels import Quad, Span


@dataclass(frozen=True, slots=True)
class Assessment:
    """A CRF's view of one sentence, conditioned on the labels it already has."""

    spans: tuple[Span, ...]
    """The best tagging's spans, of the labels not yet covered, with their confidence."""
    marginals: NDArray[np.float32]
    """P(tag | sentence, labels) as (tokens, tags)."""
    best_log_probability: float
    """log P(best tagging | sentence, labels)."""
    quads: tuple[Quad, ...] = ()
    """Over the given spans and the suggested ones, if any parts were asked for."""
