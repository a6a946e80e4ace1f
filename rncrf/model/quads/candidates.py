"""Every quad that some spans could form, and where its ends lie among the tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from rncrf.model.compiled import Indices
from rncrf.model.features.tokens import PackedTokens
from rncrf.text.labels import LABELS, Ends, Extent, Label, Span
from rncrf.text.sentences import Sentence
from rncrf.text.tags import tokens_under


@dataclass(frozen=True, slots=True)
class Candidates:
    """Each aspect or none, with each opinion or none. A sentence's candidates lie together.

    `aspects`, `opinions` and `sentences` are (candidates, 2): half-open ranges of packed tokens.
    A missing end has the range 0, 0.
    """

    ends: list[Ends]
    owners: Indices
    aspects: Indices
    opinions: Indices
    sentences: Indices

    @classmethod
    def of(
        cls, sentences: Sequence[Sentence], spans: Sequence[Sequence[Span]], tokens: PackedTokens
    ) -> "Candidates":
        ends: list[Ends] = []
        rows = []
        offsets = tokens.offsets.tolist()
        for owner, (sentence, own) in enumerate(zip(sentences, spans, strict=True)):
            if not sentence.tokens:
                continue
            first = offsets[owner]
            terms: dict[Label, list[tuple[Extent | None, int, int]]]
            terms = {label: [(None, 0, 0)] for label in LABELS}
            for span in own:
                if under := tokens_under(sentence.tokens, span):
                    terms[span.label].append((span.extent, first + under.start, first + under.stop))
            for aspect, opinion in product(*terms.values()):
                ends.append((aspect[0], opinion[0]))
                rows.append((owner, *aspect[1:], *opinion[1:], first, offsets[owner + 1]))
        table = np.array(rows, np.int64).reshape(-1, 7)
        return cls(ends, table[:, 0], table[:, 1:3], table[:, 3:5], table[:, 5:])

    def regions(self, reach: int) -> Indices:
        """Return (candidates, 4, 2): each end, the words around the one that judges, and all."""
        return np.stack([self.aspects, self.opinions, self.around(reach), self.sentences], axis=1)

    def judging(self) -> Indices:
        """Return the opinion, else the aspect, else the sentence."""
        aspects = np.where(self.aspects[:, 1:] > 0, self.aspects, self.sentences)
        return np.where(self.opinions[:, 1:] > 0, self.opinions, aspects)

    def around(self, reach: int) -> Indices:
        widened: Indices = self.judging() + np.array([-reach, reach])
        return widened.clip(self.sentences[:, :1], self.sentences[:, 1:])
