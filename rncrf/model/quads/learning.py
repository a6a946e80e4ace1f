"""Training the heads on whatever each sentence's labels cover."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
import torch

from rncrf.model.compiled import Halves, Indices, Keys
from rncrf.model.dropout import Dropout
from rncrf.model.inputs import standardisation
from rncrf.model.network import inherit
from rncrf.model.optimisers import Rule, make_optimiser
from rncrf.model.quads.candidates import Candidates
from rncrf.model.quads.features import ABSENT
from rncrf.model.quads.head import Evidence, Head
from rncrf.model.quads.predicting import LINK_CLASSES
from rncrf.model.tokens import PackedTokens, pack_tokens
from rncrf.model.vocabulary import Vocabulary, as_keys, digest
from rncrf.progress import Progress
from rncrf.sentences import Sentence
from rncrf.spans import BOTH, PARTS, POLARITIES, Ends, Labels, Part, Quad

HALF_STRENGTH = 300

EPOCHS = {"links": 5, "polarities": 8, "categories": 12}
WARM_EPOCHS = 2
BATCH = {"links": 128, "polarities": 48, "categories": 48}
_FEWEST_STEPS: Final = 40
_MOST_EPOCHS: Final = 20
_REPLAYED: Final = 400
RATE = 0.004
DECAY = 0.3
FEATURE_RATE = 0.15
ONWARD = 0.5
_RISING_SHARE: Final = 0.1


def with_quads(sentences: Sequence[Sentence], parts: Collection[Part]) -> list[Sentence]:
    """Return the sentences that can teach one of the parts."""
    return [one for one in sentences if not one.labels.parts.isdisjoint(parts)] if parts else []


def quad_keys(sentences: Sequence[Sentence]) -> Keys:
    """Return a key for each sentence that changes with its quads."""
    return as_keys(
        digest(f"{one.text} {[(*q.ends, q.category, q.polarity) for q in one.labels.quads]}")
        for one in sentences
    )


def rehearsed(
    sentences: Sequence[Sentence], learnt: Vocabulary, random: np.random.Generator
) -> list[Sentence]:
    """Return what a warm retrain shows: the new sentences among some old ones, if any are new."""
    new = learnt.rows(quad_keys(sentences)) < 0
    old = random.permutation(np.flatnonzero(~new))[: _REPLAYED if new.any() else 0]
    return [sentences[index] for index in (*np.flatnonzero(new), *old)]


def categories_in(sentences: Sequence[Sentence]) -> list[str]:
    return sorted({q.category for one in sentences for q in one.labels.stated_quads if q.category})


@dataclass(frozen=True, slots=True)
class HeadTrainer:
    encode: Callable[[Sequence[Sentence], PackedTokens], Halves | None]
    random: np.random.Generator
    progress: Progress
    warm: bool
    fewest_uses: int

    def learn(
        self,
        sentences: Sequence[Sentence],
        parts: Collection[Part],
        categories: Sequence[str],
        earlier: Mapping[Part, Head],
    ) -> dict[Part, Head]:
        """Return heads that go on from the earlier ones. A part with no example keeps its own."""
        heads = dict(earlier)
        if not sentences:
            return heads
        tokens = pack_tokens(sentences)
        states = self.encode(sentences, tokens)
        labels = [sentence.labels for sentence in sentences]
        candidates = Candidates.of(sentences, [one.spans for one in labels], tokens)
        said = [one.quads for one in labels]
        for part in filter(parts.__contains__, PARTS):
            rows, answers = _answers(part, candidates, labels, said)
            if not answers:
                continue
            self.progress(f"Learning {part}", None)
            classes = {"links": LINK_CLASSES, "polarities": POLARITIES}.get(part, categories)
            evidence = Evidence.of(part, candidates, tokens, states).take(rows)
            heads[part] = _new_head(part, classes, evidence, earlier.get(part), self.fewest_uses)
            numbers = {name: number for number, name in enumerate(classes)}
            targets = torch.tensor([numbers[answer] for answer in answers])
            warm = self.warm and part in earlier
            epochs, strength = (WARM_EPOCHS, ONWARD) if warm else (EPOCHS[part], 1.0)
            if part in earlier:
                strength *= len(answers) / (len(answers) + HALF_STRENGTH)
            _descend(heads[part], evidence, targets, epochs, strength, self.random)
        return heads


def _answers(
    part: Part, candidates: Candidates, labels: Sequence[Labels], quads: Sequence[Sequence[Quad]]
) -> tuple[Indices, list[str]]:
    """Return the candidates that the labels answer for, one row for each answer."""
    rows, answers = [], []
    said: dict[Ends, list[str | None]] = {}
    last, decided, open_ends = -1, False, set[Ends]()
    for row, (owner, ends) in enumerate(
        zip(candidates.owners.tolist(), candidates.ends, strict=True)
    ):
        if owner != last:
            last, own, said = owner, labels[owner], {}
            for quad in quads[owner]:
                value = quad.polarity if part == "polarities" else quad.category
                said.setdefault(quad.ends, []).append(value)
            decided = "links" in own.parts and own.covers == BOTH and not own.disputed
            open_ends = {quad.ends for quad in own.disputed_quads}
        if part != "links":
            found = [value for value in said.get(ends, ()) if value]
        else:
            found = [LINK_CLASSES[ends in said]] if decided and ends not in open_ends else []
        rows += [row] * len(found)
        answers += found
    return np.array(rows, np.int64), answers


def _new_head(
    part: Part, classes: Sequence[str], evidence: Evidence, before: Head | None, fewest_uses: int
) -> Head:
    keys = evidence.keys[evidence.keys != ABSENT]
    features = (before.vocabulary if before else Vocabulary()).grown(keys, fewest_uses)
    names = before.class_keys.numpy() if before else np.empty(0, np.int64)
    states = evidence.states
    head = Head(part, classes, features.keys, names, 0 if states is None else states.shape[1])
    if before:
        inherit(head, before.state_dict())
    elif states is not None:
        head.state_mean, head.state_scale = standardisation(states)
    return head


def _descend(
    head: Head,
    evidence: Evidence,
    targets: torch.Tensor,
    epochs: int,
    strength: float,
    random: np.random.Generator,
) -> None:
    per_epoch = math.ceil(len(targets) / BATCH[head.part])
    epochs = max(epochs, min(_FEWEST_STEPS // per_epoch, _MOST_EPOCHS))
    batches = [
        batch
        for _ in range(epochs)
        for batch in np.array_split(random.permutation(len(targets)), per_epoch)
    ]
    dense = [part for part in head.parameters() if part is not head.features and part.numel()]
    adam = make_optimiser(dense, Rule("adam", RATE, DECAY))
    adagrad = make_optimiser([head.features], Rule("adagrad", FEATURE_RATE, 0, 0.1))
    dropout = Dropout(random)
    for step, batch in enumerate(batches):
        scores = head(evidence.take(batch), dropout)
        loss = torch.nn.functional.cross_entropy(scores, targets[batch], reduction="sum")
        sparse, *gradients = torch.autograd.grad(loss, [head.features, *dense])
        done = (step + 0.5) / len(batches)
        share = strength * min(done / _RISING_SHARE, (1 - done) / (1 - _RISING_SHARE))
        adam.step(gradients, share)
        adagrad.step([sparse], share)
