"""BERT and RoBERTa with no padding, and without the seconds it takes to import transformers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Final

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from rncrf.model.devices import fastest_precision
from rncrf.model.encoders.linear import Int8Linear, Linear, PackedLinear
from rncrf.model.encoders.source import EncoderFiles

_KINDS: Final = ("bert", "roberta", "xlm-roberta", "camembert")
_PREFIXES: Final = ("", "bert.", "roberta.")
# Rounding costs a narrower encoder more accuracy, and saves it less time.
_NARROWEST_FOR_INT8: Final = 768
# oneDNN compiles and keeps a kernel for each number of rows, so there should be few such numbers.
_ROWS_A_BLOCK: Final = 32

_Step = Callable[[Tensor], Tensor]


def can_be_packed(source: EncoderFiles) -> bool:
    config = source.config()
    return (
        config.get("model_type") in _KINDS
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and (source.folder / "model.safetensors").exists()
        and _prefix(source) is not None
    )


def encoding_precision(source: EncoderFiles, device: torch.device) -> torch.dtype:
    """Return bfloat16 where it is native, int8 on other x86 processors, and otherwise float32."""
    precision = fastest_precision(device)
    has_avx2 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    suits_int8 = device.type == "cpu" and has_avx2 and torch.backends.mkldnn.is_available()
    is_wide = source.config()["hidden_size"] >= _NARROWEST_FOR_INT8
    return torch.int8 if precision == torch.float32 and suits_int8 and is_wide else precision


@dataclass(frozen=True, slots=True)
class _Layer:
    project: _Step
    """To queries, keys and values."""
    mix: _Step
    normalise_mixed: _Step
    widen: _Step
    narrow: _Step
    normalise: _Step


class PackedBert:
    """Runs only as deep as the last layer wanted. Neighbours of one length share an attention.

    In int8, it calibrates itself on the windows of `sample`.
    """

    def __init__(
        self,
        source: EncoderFiles,
        layers: Sequence[int],
        device: torch.device,
        precision: torch.dtype,
        sample: Sequence[Sequence[int]] = (),
    ) -> None:
        config = source.config()
        self._wanted, self._device = layers, device
        self._heads = config["num_attention_heads"]
        # RoBERTa counts its positions from the number after that of its padding piece.
        is_bert = config["model_type"] == "bert"
        self._first_position = 0 if is_bert else config.get("pad_token_id", 1) + 1
        weights = _Weights(source, device, precision)
        self._floats = weights.floats
        self._words = weights.mapped("embeddings.word_embeddings.weight")
        self._positions = weights.read("embeddings.position_embeddings.weight")
        self._first_segment = weights.read("embeddings.token_type_embeddings.weight")[0]
        self._normalise = weights.normaliser("embeddings")
        self._layers = [weights.layer(number) for number in range(max(layers))]
        if precision == torch.int8:
            self._forward(sample)

    def __call__(self, windows: Sequence[Sequence[int]]) -> Tensor:
        """Return (pieces, layers x width), with the windows end to end."""
        count = sum(map(len, windows))
        filling = [[0]] * (-count % _ROWS_A_BLOCK)
        return self._forward([*windows, *filling])[:count]

    def _forward(self, windows: Sequence[Sequence[int]]) -> Tensor:
        ids = torch.tensor(list(chain.from_iterable(windows)))
        places = torch.tensor([place for window in windows for place in range(len(window))])
        hidden = self._words[ids].to(self._device, self._floats)
        hidden += self._positions[places.to(self._device) + self._first_position]
        hidden += self._first_segment
        hidden = self._normalise(hidden)
        states = {0: hidden}
        runs = [(len(list(run)), length) for length, run in groupby(map(len, windows))]
        for number, layer in enumerate(self._layers, 1):
            attended = self._attend(layer.project(hidden), runs)
            hidden = layer.normalise_mixed(layer.mix(attended).add_(hidden))
            wide = torch.ops.aten.gelu_(layer.widen(hidden))
            hidden = layer.normalise(layer.narrow(wide).add_(hidden))
            if number in self._wanted:
                states[number] = hidden
        return torch.cat([states[number] for number in self._wanted], dim=1).float()

    def _attend(self, projected: Tensor, runs: Sequence[tuple[int, int]]) -> Tensor:
        attended = []
        parts = projected.split([count * length for count, length in runs])
        for (count, length), part in zip(runs, parts, strict=True):
            query, key, value = part.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(query, key, value)
            attended.append(mixed.transpose(1, 2).reshape(count * length, -1))
        return torch.cat(attended)


class _Weights:
    """Maps the file anew for each tensor, so that what has been converted leaves memory."""

    def __init__(self, source: EncoderFiles, device: torch.device, precision: torch.dtype) -> None:
        self._source, self._prefix = source, _prefix(source)
        self._device, self._precision = device, precision
        self._epsilon = source.config()["layer_norm_eps"]
        self.floats = torch.float32 if precision == torch.int8 else precision

    def mapped(self, name: str) -> Tensor:
        """Return a tensor as it is stored. Only the rows that are used take memory."""
        try:
            with safe_open(self._source.folder / "model.safetensors", "pt") as file:
                tensor: Tensor = file.get_tensor(f"{self._prefix}{name}")
        except (SafetensorError, OSError) as error:
            raise self._source.unreadable(error) from error
        return tensor

    def read(self, name: str) -> Tensor:
        return self.mapped(name).to(self._device, self.floats)

    def layer(self, number: int) -> _Layer:
        stem = f"encoder.layer.{number}"
        return _Layer(
            self.linear(*(f"{stem}.attention.self.{part}" for part in ("query", "key", "value"))),
            self.linear(f"{stem}.attention.output.dense"),
            self.normaliser(f"{stem}.attention.output"),
            self.linear(f"{stem}.intermediate.dense"),
            self.linear(f"{stem}.output.dense"),
            self.normaliser(f"{stem}.output"),
        )

    def linear(self, *stems: str) -> _Step:
        weight, bias = ([self.read(f"{s}.{kind}") for s in stems] for kind in ("weight", "bias"))
        joined = (torch.cat(parts) if len(parts) > 1 else parts[0] for parts in (weight, bias))
        if self._precision == torch.int8:
            return Int8Linear(*joined)
        is_native = self._precision == fastest_precision(self._device) == torch.bfloat16
        return PackedLinear(*joined) if is_native else Linear(*joined)

    def normaliser(self, stem: str) -> _Step:
        weight, bias = (self.read(f"{stem}.LayerNorm.{kind}") for kind in ("weight", "bias"))
        epsilon = self._epsilon
        return lambda values: functional.layer_norm(values, weight.shape, weight, bias, epsilon)


def _prefix(source: EncoderFiles) -> str | None:
    """Return what stands before the names of the weights, in a file that also holds a head."""
    try:
        with safe_open(source.folder / "model.safetensors", "pt") as file:
            names = file.keys()
    except (SafetensorError, OSError) as error:
        raise source.unreadable(error) from error
    return next((one for one in _PREFIXES if f"{one}embeddings.LayerNorm.weight" in names), None)
