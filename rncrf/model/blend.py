"""What a model keeps of its base: the base's networks, which score beside its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Final

import numpy as np
import torch
from torch import Tensor

from rncrf.model.compiled import Floats, floats
from rncrf.model.features.examples import Examples
from rncrf.model.network.network import Network
from rncrf.text.labels import LABELS
from rncrf.text.tags import OUTSIDE

_VECTORS: Final = "inputs.vectors"
"""Word vectors are large, so every network of a model reads the one table."""


@dataclass(frozen=True, slots=True)
class Blend:
    """Averaging scores, unlike weights, lets each label keep its own share of the base."""

    networks: tuple[Network, ...] = ()
    shares: Floats = field(default_factory=lambda: np.zeros((0, len(LABELS)), np.float32))
    """(networks, labels). The model's own network has the rest."""
    edges: Floats | None = None
    """The weights of `rncrf.model.conventions`, if spans are to be widened."""

    def emissions(self, own: Floats, examples: Examples) -> Floats:
        blended = own
        for network, shares in zip(self.networks, self.shares, strict=True):
            blended = blended + pull(floats(network(examples)), own, shares)
        return blended

    def transitions(self, own: Network) -> Floats:
        transitions = floats(own.decoder.transitions())
        for network, shares in zip(self.networks, self.shares, strict=True):
            difference = floats(network.decoder.steps - own.decoder.steps)
            transitions = transitions + shares.mean() * difference
        return transitions

    def to_tensors(self) -> dict[str, Tensor]:
        tensors = {"shares": torch.tensor(self.shares)} if self.networks else {}
        if self.edges is not None:
            tensors["edges"] = torch.tensor(self.edges)
        for number, network in enumerate(self.networks):
            tensors |= network.state_dict(prefix=f"{number}.")
            del tensors[f"{number}.{_VECTORS}"]
        return tensors

    @classmethod
    def from_tensors(
        cls, saved: Mapping[str, Tensor], own: Network, new_network: Callable[[], Network]
    ) -> "Blend":
        shares = saved.get("shares", torch.zeros(0, len(LABELS)))
        networks = tuple(new_network() for _ in shares)
        for number, network in enumerate(networks):
            network.inputs.vectors = own.inputs.vectors
            names = network.state_dict().keys() - {_VECTORS}
            network.load_state_dict({n: saved[f"{number}.{n}"] for n in names}, strict=False)
        edges = floats(saved["edges"].float()) if "edges" in saved else None
        return cls(networks, floats(shares.float()), edges)


def pull(kept: Floats, own: Floats, shares: Floats) -> Floats:
    """Return what moves `own` emissions toward `kept` ones, by each label's share of the way."""
    difference = kept - own
    by_tag = np.append(np.float32(0), shares.repeat(2))
    moved: Floats = (difference - difference[:, [OUTSIDE]]) * by_tag
    return moved
