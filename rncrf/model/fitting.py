"""Gradient descent on a network, with its encoder if that is fine-tuned."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Final

import torch
from torch import Tensor

from rncrf.errors import RncrfError
from rncrf.model.compiled import Masks
from rncrf.model.crf import crf_loss
from rncrf.model.dropout import Dropout
from rncrf.model.encoders.transformer import TunedEncoder
from rncrf.model.examples import Examples
from rncrf.model.network import Decoder, Network
from rncrf.model.optimisers import Optimiser, Rule, make_optimiser
from rncrf.model.schedule import Epoch, rise_and_fall
from rncrf.progress import Progress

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
        return self._descend("Pretraining", epochs, softmax, rule, lambda epoch, done: 1.0)

    def train(self, epochs: Sequence[Epoch], strength: float = 1.0) -> list[float]:
        """Train everything, at `strength` times the settings' learning rates."""
        settings = self.network.settings

        def share(epoch: int, done: float) -> float:
            if settings.optimiser == "adam":
                return strength * rise_and_fall(done)
            return strength / (1 + settings.learning_rate_decay * epoch)

        # SGD follows a batch's mean gradient. The other two are blind to its scale.
        rate = settings.learning_rate / (settings.batch_size if settings.optimiser == "sgd" else 1)
        rule = Rule(settings.optimiser, rate, settings.weight_decay)
        return self._descend("Training", epochs, self.network.decoder, rule, share)

    def _optimisers(self, decoder: Decoder, rule: Rule) -> list[Optimiser]:
        network, settings = self.network, self.network.settings
        tables = network.feature_tables()
        body = [*network.inputs.parameters(), *network.composer.parameters(), *decoder.parameters()]
        by_feature = Rule("adagrad", settings.feature_learning_rate, 0, _FEATURE_INITIAL_SQUARE)
        groups: list[tuple[Sequence[Tensor], Rule]] = [
            ([part for part in body if not any(part is table for table in tables)], rule),
            (tables, by_feature),
        ]
        if self.encoder:
            # A pooler reads only the first piece, so no gradient reaches it.
            named = self.encoder.module.named_parameters()
            weights = [part for name, part in named if not name.startswith("pooler.")]
            groups.append(
                (weights, Rule("adam", settings.encoder_learning_rate, _ENCODER_WEIGHT_DECAY))
            )
        learnt = [([p for p in parts if p.requires_grad], rule) for parts, rule in groups]
        return [make_optimiser(parts, rule) for parts, rule in learnt if parts]

    def _descend(
        self,
        stage: str,
        epochs: Sequence[Epoch],
        decoder: Decoder,
        rule: Rule,
        share: Callable[[int, float], float],
    ) -> list[float]:
        """Return each epoch's mean loss."""
        optimisers = self._optimisers(decoder, rule)
        parameters = [part for optimiser in optimisers for part in optimiser.parameters]
        steps, step, losses = sum(map(len, epochs)), 0, []
        for number, epoch in enumerate(epochs):
            total = 0.0
            for chosen in epoch:
                if self.encoder or step % (1 + steps // _REPORTS) == 0:
                    self.progress(stage, step / steps)
                loss = self._loss(self.examples.batch(chosen), decoder)
                total += loss.item()
                if not math.isfinite(total):
                    raise _diverged(number)
                gradients = iter(torch.autograd.grad(loss, parameters, materialize_grads=True))
                for optimiser in optimisers:
                    own = list(islice(gradients, len(optimiser.parameters)))
                    optimiser.step(own, share(number, (step + 0.5) / steps))
                step += 1
            losses.append(total / sum(map(len, epoch)))
        if not all(part.isfinite().all() for part in parameters):
            raise _diverged(len(epochs) - 1)
        return losses

    def _loss(self, batch: Examples, decoder: Decoder) -> Tensor:
        encoded = self.encoder(batch.sentences) if self.encoder else None
        emissions = self.network(batch, encoded, self.dropout, decoder)
        allowed, margin = self.allowed[batch.rows], self.network.settings.margin
        return crf_loss(
            emissions, decoder.transitions(), allowed, batch.offsets, self.possible, margin
        )


def _diverged(epoch: int) -> RncrfError:
    return RncrfError(
        f"Training broke down in epoch {epoch + 1}: its numbers are no longer finite (NaN). "
        "Try another seed or a lower learning rate."
    )
