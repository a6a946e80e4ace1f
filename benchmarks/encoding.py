"""Time each precision of RoBERTa against transformers on one core, and score the starter on it.

    python -m benchmarks.encoding DATA

To hold a newer processor to AVX2, set ATEN_CPU_CAPABILITY=avx2, ONEDNN_MAX_CPU_ISA=AVX2,
MKL_ENABLE_INSTRUCTIONS=AVX2, NUMBA_CPU_NAME=haswell and an empty NUMBA_CPU_FEATURES.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor

from benchmarks.workloads import gold_sentences
from rncrf.metrics.scoring import score
from rncrf.model.devices import fastest_precision
from rncrf.model.encoders.frozen import FrozenEncoder
from rncrf.model.encoders.source import locate
from rncrf.model.encoders.transformer import Transformer
from rncrf.model.tagger import Model
from rncrf.parsers.plain import PlainParser
from rncrf.starter.models import starter_folder
from rncrf.text.sentences import Sentence

CPU = torch.device("cpu")
CHUNK = 128


def through_transformers(encoder: FrozenEncoder, layers: Sequence[int]) -> FrozenEncoder:
    """In sorted float32 batches, and also only as deep as the last layer that is read."""
    library = Transformer(encoder.source, layers, CPU)
    library.module.encoder.layer = library.module.encoder.layer[: max(layers)]
    vars(encoder)["_run"] = library
    return encoder


def f1_of(starter: Model, sentences: Sequence[Sentence], bits: Sequence[np.ndarray]) -> str:
    """Score it on states that were encoded already."""
    states = {one.text: own for one, own in zip(sentences, bits, strict=True)}
    with patch.object(FrozenEncoder, "encode", lambda _, some: [states[one.text] for one in some]):
        predicted = replace(starter, keeps_states=False).predict(sentences)
    scores = score([one.labels for one in sentences], predicted)
    return " / ".join(f"{one.f1:.2f}" for one in scores.values())


def compare(
    starter: Model, encoders: dict[str, FrozenEncoder], sentences: Sequence[Sentence]
) -> None:
    """The encoders take turns, so that a busy moment costs them alike. The first is the measure."""
    seconds = dict.fromkeys(encoders, 0.0)
    bits: dict[str, list[np.ndarray]] = {name: [] for name in encoders}
    loading = {}
    for name, encoder in encoders.items():
        start = time.process_time()
        encoder.encode(sentences[:1])
        loading[name] = time.process_time() - start
    ordered = sorted(sentences, key=lambda sentence: len(sentence.text))
    for first in range(0, len(ordered), CHUNK):
        for name, encoder in encoders.items():
            start = time.process_time()
            bits[name] += encoder.encode(ordered[first : first + CHUNK])
            seconds[name] += time.process_time() - start
    measure = next(iter(encoders))
    exact = as_floats(bits[measure])
    centre = exact.mean(0)
    for name in encoders:
        cosine = torch.cosine_similarity(as_floats(bits[name]) - centre, exact - centre).mean()
        print(
            f"{name:>12}: {len(sentences) / seconds[name]:5.1f} sentences a CPU second, "
            f"{seconds[measure] / seconds[name]:.2f} x; first call {loading[name]:.2f} s; "
            f"cosine after centring {cosine:.4f}; F1 {f1_of(starter, ordered, bits[name])}"
        )


def as_floats(bits: Sequence[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.concatenate(bits)).view(torch.bfloat16).float()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that `rncrf fetch` filled")
    options.add_argument("--sentences", type=int, default=3041)
    arguments = options.parse_args()
    torch.set_num_threads(1)
    sentences = PlainParser().parse(gold_sentences(arguments.data)[: arguments.sentences])
    starter = Model.load(starter_folder("default"))
    settings = starter.record.settings
    source, layers = locate(str(settings.encoder)), settings.encoder_layers
    encoders = {"transformers": through_transformers(FrozenEncoder(source, layers, CPU), layers)}
    for precision in {fastest_precision(CPU), torch.int8} - {torch.float32}:
        encoders[str(precision).removeprefix("torch.")] = FrozenEncoder(
            source, layers, CPU, precision
        )
    compare(starter, encoders, sentences)


if __name__ == "__main__":
    main()
