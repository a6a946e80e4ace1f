"""Time each hand-written part of the model against the library's own, on one core.

    python -m benchmarks.hand_written DATA [--parts training paper] [--labels 500]

One part at a time is swapped for the library's, at the same precision. The sides take turns, and
times are medians of CPU seconds. A part is worth its code if the work takes a fifth longer without.
Two parts time imports, which they share: for those figures, run each part in a process of its own.
"""

import argparse
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.nn import functional

from benchmarks.model_speed import NEW_LABELS, PAPER_EPOCH, Recursive, seconds
from rncrf.model.compiled import Halves
from rncrf.model.network import composers
from rncrf.model.network.dropout import Dropout
from rncrf.model.network.inputs import FeatureInputs
from rncrf.model.network.tree import Flow, propagate_in_torch
from rncrf.model.settings import PRESETS
from rncrf.model.training import fitting
from rncrf.model.training.optimisers import TorchOptimiser
from rncrf.model.training.training import train
from rncrf.papers.reproduce.materials import Materials
from rncrf.text.sentences import Sentence

Swap = Callable[[], AbstractContextManager[object]]
DEFAULT, CPU = PRESETS["default"], torch.device("cpu")
PAPER_SENTENCES = 200


@contextmanager
def torch_dropout() -> Iterator[None]:
    def values(self: Dropout, values: Tensor, rate: float) -> Tensor:
        return functional.dropout(values, rate)

    def states(self: FeatureInputs, states: Halves, dropout: Dropout) -> Tensor:
        wide = torch.from_numpy(states).view(torch.bfloat16).float()
        standardised = wide.sub_(self.state_mean).mul_(self.state_scale)
        return functional.dropout(standardised, DEFAULT.input_dropout, inplace=True)

    with (
        patch.object(Dropout, "values", values),
        patch.object(FeatureInputs, "_dropped_out", states),
    ):
        yield


@contextmanager
def torch_optimisers() -> Iterator[None]:
    """With the fused AdamW, which is torch's fastest."""
    with (
        patch.object(fitting, "make_optimiser", TorchOptimiser),
        patch("torch.optim.AdamW", partial(torch.optim.AdamW, fused=True)),
    ):
        yield


def torch_tree() -> AbstractContextManager[object]:
    def propagate(inputs: Tensor, matrices: Tensor, flow: Flow, gates: Any = None) -> Tensor:
        gates = inputs.new_ones(len(inputs)) if gates is None else gates
        return propagate_in_torch(inputs, matrices, flow, gates)

    return patch.object(composers, "propagate", propagate)


def compare(name: str, work: Callable[[], object], swaps: Mapping[str, Swap], repeats: int) -> None:
    def swapped(swap: Swap) -> None:
        with swap():
            work()

    ours, *others = seconds(repeats, work, *(partial(swapped, swap) for swap in swaps.values()))
    ratios = (f"{part} {taken / ours:.2f} x" for part, taken in zip(swaps, others, strict=True))
    print(f"{name}: {ours:.2f} s; with torch's {', '.join(ratios)}", flush=True)


def training(sentences: Sequence[Sentence], parser: str, repeats: int) -> None:
    """With the sentences encoded beforehand, as the pool's are by the time they are labelled."""
    swaps = {"dropout": torch_dropout, "optimisers": torch_optimisers, "tree": torch_tree}
    fit = partial(train, sentences, DEFAULT, parser=parser)
    parent = train(sentences[:-NEW_LABELS], DEFAULT, parser=parser)
    with torch_optimisers():
        first, later = seconds(1, partial(fit, parent=parent), partial(fit, parent=parent))
    print(f"torch's optimisers add {first - later:.2f} s of imports to a process's first fit")
    compare(f"cold fit on {len(sentences):,}", fit, swaps, repeats)
    compare("warm retrain", partial(fit, parent=parent), swaps, repeats)
    offline = partial(train, sentences, PRESETS["offline"], parser=parser)
    compare("cold fit of the offline preset", offline, swaps, repeats)


def paper(sentences: Sequence[Sentence], parser: str, repeats: int) -> None:
    """One epoch at d = 300, at the batch size of each of the two stages."""
    sentences = sentences[:PAPER_SENTENCES]
    recursive = Recursive(sentences, PRESETS["paper"])
    (plain,) = seconds(repeats, partial(recursive.epoch, sentences))
    print(f"paper epoch by plain recursion: {plain:.2f} s")
    for size in PRESETS["paper"].pretraining_batch_size, 1:
        settings = replace(PAPER_EPOCH, batch_size=size)
        train(sentences[:20], settings, parser=parser)
        fit = partial(train, sentences, settings, parser=parser)
        swaps = {"optimisers": torch_optimisers, "tree": torch_tree}
        compare(f"paper epoch on {len(sentences)} in batches of {size}", fit, swaps, repeats)


def main() -> None:
    parts = {"training": training, "paper": paper}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--work", type=Path, default=Path("benchmark-work"), help="for caches")
    options.add_argument("--parser", default="spacy:en_core_web_md")
    options.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options.add_argument("--labels", type=int, default=500)
    options.add_argument("--repeats", type=int, default=3)
    arguments = options.parse_args()
    torch.set_num_threads(1)
    materials = Materials(arguments.data, arguments.work, arguments.parser)
    sentences = materials.corpus("res14", "train")[: arguments.labels]
    with threadpool_limits(1):
        for part in arguments.parts:
            parts[part](sentences, arguments.parser, arguments.repeats)


if __name__ == "__main__":
    main()
