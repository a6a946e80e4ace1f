"""Gradient descent on a network, with its encoder if that is fine-tuned."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Final

import torch
from torch import Tensor

from rncrf.errors import RncrfError
from rncrf.model.compiled import Masks
from rncrf.model.encoders.transformer import TunedEncoder
from rncrf.model.features.examples import Examples
from rncrf.model.network.crf import crf_loss
from rncrf.model.network.dropout import Dropout
from rncrf.model.network.network import Decoder, Network
from rncrf.model.training.optimisers import Optimiser, Rule, make_optimiser
from rncrf.model.training.schedule import Epoch, rise_and_fall
from rncrf.system.progress import Progress

_FEATURE_INITIAL_SQUARE: Final = 0.1
# From zero, AdaGrad moves a rare word's vector as far as a common one's, and learns it by heart.
_PRETRAINING_INITIAL_SQUARE: Final = 30.0
_ENCODER_WEIGHT_DECAY: Final = 0.01
_REPORTS: Final = 50


@dataclass(frozen=True, slots=True)
class Fitter:
    """Changes the network and the encoder in place."""

    network: Network
    encoder: TunedEncoder | None
    examples: Examples
    allowed: Masks
    possible: int
    dropout: Dropout
    progress: Progress

    def pretrain(self, epochs: Sequence[Epoch]) -> list[float]:
        """Train all but the decoder, under a softmax that is then thrown away."""
        network = self.network
        softmax = Decoder(network.width, 1, crf=False).to(network.tag_features.device)
        rate = network.settings.pretraining_learning_rate
        rule = Rule("adagrad", rate, 0, _PRETRAINING_INITIAL_SQUARE)
        return Descent(self, "Pretraining", epochs, softmax, rule, lambda epoch, done: 1.0).run()

    def train(self, epochs: Sequence[Epoch], strength: float = 1.0) -> list[float]:
        return self.descent(epochs, strength).run()

    def descent(self, epochs: Sequence[Epoch], strength: float = 1.0) -> "Descent":
        """Return the training of everything, at `strength` times the settings' learning rates."""
        settings = self.network.settings

        def share(epoch: int, done: float) -> float:
            if settings.optimiser == "adam":
                return strength * rise_and_fall(done)
            return strength / (1 + settings.learning_rate_decay * epoch)

        # SGD follows a batch's mean gradient. The other two are blind to its scale.
        rate = settings.learning_rate / (settings.batch_size if settings.optimiser == "sgd" else 1)
        rule = Rule(settings.optimiser, rate, settings.weight_decay)
        return Descent(self, "Training", epochs, self.network.decoder, rule, share)

    def optimisers(self, decoder: Decoder, rule: Rule) -> list[Optimiser]:
        network, settings = self.network, self.network.settings
        tables = network.feature_tables()
        body = [*network.inputs.parameters(), *network.composer.parameters(), *decoder.parameters()]
        by_feature = Rule("adagrad", settings.feature_learning_rate, 0, _FEATURE_INITIAL_SQUARE)
        groups: list[tuple[Sequence[Tensor], Rule]] = [
            ([part for part in body if not any(part is table for table in tables)], rule),
            (tables, by_feature),
        ]
        if self.encoder:
            tuning = Rule("adam", settings.encoder_learning_rate, _ENCODER_WEIGHT_DECAY)
            groups.append((list(self.encoder.module.parameters()), tuning))
        learnt = [([p for p in parts if p.requires_grad], rule) for parts, rule in groups]
        return [make_optimiser(parts, rule) for parts, rule in learnt if parts]

    def loss(self, batch: Examples, decoder: Decoder) -> Tensor:
        encoded = self.encoder(batch.sentences) if self.encoder else None
        emissions = self.network(batch, encoded, self.dropout, decoder)
        allowed, margin = self.allowed[batch.rows], self.network.settings.margin
        return crf_loss(
            emissions, decoder.transitions(), allowed, batch.offsets, self.possible, margin
        )


class Descent:
    """A run of epochs, which can be taken one at a time."""

    def __init__(
        self,
        fitter: Fitter,
        stage: str,
        epochs: Sequence[Epoch],
        decoder: Decoder,
        rule: Rule,
        share: Callable[[int, float], float],
    ) -> None:
        self._fitter, self._stage, self._epochs = fitter, stage, epochs
        self._decoder, self._share = decoder, share
        self._optimisers = fitter.optimisers(decoder, rule)
        self.parameters = [part for optimiser in self._optimisers for part in optimiser.parameters]

    def run(self) -> list[float]:
        """Return each epoch's mean loss."""
        return [self.run_epoch(number) for number in range(len(self._epochs))]

    def run_epoch(self, number: int) -> float:
        fitter, epoch, total = self._fitter, self._epochs[number], 0.0
        steps, limit = sum(map(len, self._epochs)), fitter.network.settings.gradient_limit
        for step, chosen in enumerate(epoch, sum(map(len, self._epochs[:number]))):
            if fitter.encoder or step % (1 + steps // _REPORTS) == 0:
                fitter.progress(self._stage, step / steps)
            loss = fitter.loss(fitter.examples.batch(chosen), self._decoder)
            total += loss.item()
            if not math.isfinite(total):
                raise DivergedError(number)
            gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
            if limit:
                _shorten(gradients, limit * len(chosen))
            remaining = iter(gradients)
            for optimiser in self._optimisers:
                own = list(islice(remaining, len(optimiser.parameters)))
                optimiser.step(own, self._share(number, (step + 0.5) / steps))
        if number == len(self._epochs) - 1 and not all(p.isfinite().all() for p in self.parameters):
            raise DivergedError(number)
        return total / sum(map(len, epoch))

    def overwrite(self, values: Sequence[Tensor]) -> None:
        for parameter, value in zip(self.parameters, values, strict=True):
            parameter.data.copy_(value)

    def state_dict(self) -> dict[str, Any]:
        return {
            "parameters": [parameter.detach() for parameter in self.parameters],
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.overwrite(state["parameters"])
        for optimiser, own in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(own)


class DivergedError(RncrfError):
    def __init__(self, epoch: int) -> None:
        super().__init__(
            f"Training broke down in epoch {epoch + 1}: its numbers are no longer finite (NaN). "
            "Try another seed or a lower learning rate."
        )


def _shorten(gradients: Sequence[Tensor], longest: float) -> None:
    """Scale them in place, so that taken as one vector they are at most so long."""
    values = [(one._values() if one.is_sparse else one) for one in gradients]
    length = math.sqrt(sum(float(one.reshape(-1) @ one.reshape(-1)) for one in values))
    if length > longest:
        for one in values:
            one.mul_(longest / length)
