"""Training the heads on whatever each sentence's labels cover."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
import torch

from rncrf.model.compiled import Halves, Indices, Keys
from rncrf.model.devices import one_thread
from rncrf.model.features.examples import text_keys
from rncrf.model.features.tokens import PackedTokens, pack_tokens
from rncrf.model.features.vocabulary import Vocabulary, as_keys, digest
from rncrf.model.network.dropout import Dropout
from rncrf.model.network.inputs import standardisation
from rncrf.model.network.network import inherit
from rncrf.model.quads.candidates import Candidates
from rncrf.model.quads.features import ABSENT
from rncrf.model.quads.head import Evidence, Head
from rncrf.model.quads.predicting import LINK_CLASSES
from rncrf.model.settings import Settings
from rncrf.model.training.optimisers import Rule, make_optimiser
from rncrf.model.training.schedule import Epoch, rise_and_fall
from rncrf.system.progress import Progress
from rncrf.text.labels import BOTH, PARTS, POLARITIES, Ends, Labels, Part, Quad
from rncrf.text.sentences import Sentence

_EPOCHS: Final[dict[Part, int]] = {"links": 5, "polarities": 4, "categories": 12}
_BATCH: Final[dict[Part, int]] = {"links": 128, "polarities": 48, "categories": 48}
_FEWEST_STEPS: Final = 120
_MOST_EPOCHS_ON_A_BASE: Final = 20
_RULE: Final = Rule("adam", 0.01, weight_decay=1.0)
_BESIDE_STATES: Final = Rule("adagrad", 0.05, initial_square=0.1)
_FEATURES_ALONE: Final = Rule("adagrad", 0.2, initial_square=0.1)
_WARM_EPOCHS: Final = 3
_WARM_STRENGTH: Final = 0.5
_REPLAYED: Final = 300
_BASE_WORTH: Final = 300
"""So many examples move a base's head at half the usual learning rate."""
_OWN_LINKS: Final = 1000
"""From so many candidates on, links are learnt afresh. A project that has no implicit ends has
no example that would unteach a base's."""
_SIGNS: Final = [POLARITIES.index("positive"), POLARITIES.index("negative")]
_HALF_BALANCED_AT: Final = 10
_ANCHOR, _LEAST_STRENGTH = 0.3, 0.2
"""An inherited head is held in place until there are examples of both praise and complaint."""


class _Examples(NamedTuple):
    evidence: Evidence
    targets: torch.Tensor
    skew: torch.Tensor | None = None
    """Added to each example's scores while learning, so that the head need not learn it."""
    smoothing: float = 0.0
    anchor: float = 0.0
    """The cost of moving an example's scores from where they began, by the square."""


def with_quads(sentences: Sequence[Sentence], parts: Collection[Part]) -> list[Sentence]:
    """Return the sentences that can teach one of the parts."""
    return [one for one in sentences if not one.labels.parts.isdisjoint(parts)] if parts else []


def quad_keys(sentences: Sequence[Sentence]) -> Keys:
    """Return a key for each sentence that changes with its quads."""
    return as_keys(
        digest(f"{one.text} {[(*q.ends, q.category, q.polarity) for q in one.labels.quads]}")
        for one in sentences
    )


def distinct(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return one of each that has the same text and quads, which a head would learn by heart."""
    firsts = np.unique(quad_keys(sentences), return_index=True)[1]
    return [sentences[index] for index in np.sort(firsts)]


def rehearsed(
    sentences: Sequence[Sentence], learnt: Vocabulary, random: np.random.Generator
) -> list[Sentence]:
    """Return what a warm retrain shows: the new sentences among some old ones, if any are new."""
    new = learnt.rows(quad_keys(sentences)) < 0
    old = random.permutation(np.flatnonzero(~new))[: _REPLAYED if new.any() else 0]
    return [sentences[index] for index in (*np.flatnonzero(new), *old)]


def categories_in(sentences: Sequence[Sentence]) -> list[str]:
    return sorted({q.category for one in sentences for q in one.labels.quads if q.category})


@dataclass(frozen=True, slots=True)
class HeadTrainer:
    encode: Callable[[Sequence[Sentence], PackedTokens, Progress], Halves | None]
    random: np.random.Generator
    progress: Progress
    warm: bool
    settings: Settings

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
        states = self.encode(sentences, tokens, self.progress)
        labels = [sentence.labels for sentence in sentences]
        candidates = Candidates.of(sentences, [one.spans for one in labels], tokens)
        said, texts = [one.quads for one in labels], text_keys(sentences)[candidates.owners]
        for part in filter(parts.__contains__, PARTS):
            rows, answers = _answers(part, candidates, labels, said)
            if not answers:
                continue
            self.progress(f"Learning {part}", None)
            classes = {"links": LINK_CLASSES, "polarities": POLARITIES}.get(part, categories)
            evidence = Evidence.of(part, candidates, tokens, states).take(rows)
            before = earlier.get(part)
            if part == "links" and not self.warm and len(answers) >= _OWN_LINKS:
                before = None
            features = (before.vocabulary if before else Vocabulary()).grown_by_shared(
                evidence.keys, texts[rows], self.settings.fewest_texts
            )
            heads[part] = _new_head(part, classes, evidence, before, features.keys)
            numbers = {name: number for number, name in enumerate(classes)}
            targets = torch.tensor([numbers[answer] for answer in answers])
            batches, strength = self._schedule(part, len(answers), before, heads[part])
            examples = _Examples(evidence, targets)
            if part == "polarities":
                examples = self._about_polarity(evidence, targets, candidates.opinions[rows])
                if before:
                    balance = _balance(targets)
                    examples = examples._replace(anchor=_ANCHOR * (1 - balance))
                    strength *= max(balance, _LEAST_STRENGTH)
            _descend(heads[part], examples, batches, strength, Dropout(self.random))
        return heads

    def _about_polarity(
        self, evidence: Evidence, targets: torch.Tensor, opinions: Indices
    ) -> _Examples:
        skew = _skew(targets, torch.from_numpy(opinions[:, 1] > 0))
        return _Examples(evidence, targets, skew, self.settings.polarity_smoothing)

    def _schedule(
        self, part: Part, examples: int, before: Head | None, head: Head
    ) -> tuple[Epoch, float]:
        """Return every batch, and the share of the learning rates."""
        per_epoch = math.ceil(examples / _BATCH[part])
        # A new category starts from nothing, and a few gentle epochs would not teach it.
        if self.warm and before and before.classes == head.classes:
            epochs, strength = _WARM_EPOCHS, _WARM_STRENGTH
        else:
            enough = _FEWEST_STEPS // per_epoch
            epochs = max(_EPOCHS[part], min(enough, _MOST_EPOCHS_ON_A_BASE) if before else enough)
            strength = examples / (examples + _BASE_WORTH) if before else 1.0
        orders = (self.random.permutation(examples) for _ in range(epochs))
        return [batch for order in orders for batch in np.array_split(order, per_epoch)], strength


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


def _balance(targets: torch.Tensor) -> float:
    """From 0, with no praise or no complaint, to 1 with plenty of both."""
    rarer = int(targets.bincount(minlength=len(POLARITIES))[_SIGNS].min())
    return rarer / (rarer + _HALF_BALANCED_AT)


def _skew(targets: torch.Tensor, stated: torch.Tensor) -> torch.Tensor:
    """Return how far praise outnumbers complaint, as (examples, polarities) of log-odds.

    That is a fact about the sample. A head that learnt it from angry reviews would find
    everything negative. Mentions with no opinion term are counted apart, as they lean further.
    """
    skew = torch.zeros(len(targets), len(POLARITIES))
    for group in (stated, ~stated):
        counts = targets[group].bincount(minlength=len(POLARITIES))[_SIGNS] + 1.0
        skew[group.nonzero(), _SIGNS] = (counts / counts.mean()).log()
    return skew


@one_thread()
def _new_head(
    part: Part, classes: Sequence[str], evidence: Evidence, before: Head | None, features: Keys
) -> Head:
    features = features[features != ABSENT]
    names = before.class_keys.numpy() if before else np.empty(0, np.int64)
    states = evidence.states
    head = Head(part, classes, features, names, 0 if states is None else states.shape[1])
    if before:
        inherit(head, before.state_dict())
    elif states is not None:
        head.state_mean, head.state_scale = standardisation(states)
    return head


@one_thread()
def _descend(
    head: Head,
    examples: _Examples,
    batches: Epoch,
    strength: float,
    dropout: Dropout,
) -> None:
    evidence, targets, skew, smoothing, anchor = examples
    with torch.no_grad():
        begun = head(evidence) if anchor else None
    dense = [part for part in head.parameters() if part is not head.features and part.numel()]
    adam = make_optimiser(dense, _RULE)
    by_feature = _FEATURES_ALONE if evidence.states is None else _BESIDE_STATES
    adagrad = make_optimiser([head.features], by_feature)
    for step, batch in enumerate(batches):
        scores = head(evidence.take(batch), dropout)
        loss = torch.nn.functional.cross_entropy(
            scores if skew is None else scores + skew[batch],
            targets[batch],
            reduction="sum",
            label_smoothing=smoothing,
        )
        if begun is not None:
            moved = scores - begun[batch]
            loss = loss + anchor * (moved - moved.mean(1, keepdim=True)).square().sum()
        sparse, *gradients = torch.autograd.grad(loss, [head.features, *dense])
        share = strength * rise_and_fall((step + 0.5) / len(batches))
        adam.step(gradients, share)
        adagrad.step([sparse], share)
