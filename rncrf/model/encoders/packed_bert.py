"""BERT's forward pass with no padding, and without the seconds it takes to import transformers."""

from collections.abc import Sequence
from itertools import chain, groupby

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from rncrf.model.encoders.source import EncoderFiles


def is_plain_bert(source: EncoderFiles) -> bool:
    config, path = source.config(), source.folder / "model.safetensors"
    if not (
        path.exists()
        and config.get("model_type") == "bert"
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    ):
        return False
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
    except (SafetensorError, OSError) as error:
        raise source.unreadable(error) from error
    return "embeddings.LayerNorm.weight" in names


class PackedBert:
    """Runs only as deep as the last layer wanted. Neighbours of one length share an attention."""

    def __init__(
        self,
        source: EncoderFiles,
        layers: Sequence[int],
        device: torch.device,
        precision: torch.dtype,
    ) -> None:
        config = source.config()
        self._layers, self._device = layers, device
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        with safe_open(source.folder / "model.safetensors", "pt") as file:
            names = file.keys()
            self._weights = {name: file.get_tensor(name).to(device, precision) for name in names}
        for layer in range(max(layers)):
            stem = f"encoder.layer.{layer}.attention.self"
            for kind in ("weight", "bias"):
                parts = [self._weights.pop(f"{stem}.{p}.{kind}") for p in ("query", "key", "value")]
                self._weights[f"{stem}.{kind}"] = torch.cat(parts)

    def __call__(self, windows: Sequence[Sequence[int]]) -> Tensor:
        """Return (pieces, layers x width), with the windows end to end."""
        ids = torch.tensor(list(chain.from_iterable(windows)), device=self._device)
        places = torch.tensor([p for window in windows for p in range(len(window))]).to(ids.device)
        hidden = self._weights["embeddings.word_embeddings.weight"][ids]
        hidden += self._weights["embeddings.position_embeddings.weight"][places]
        hidden += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = [self._normalise(hidden, "embeddings")]
        runs = [(len(list(run)), length) for length, run in groupby(map(len, windows))]
        for layer in range(max(self._layers)):
            states.append(self._layer(states[-1], f"encoder.layer.{layer}", runs))
        return torch.cat([states[layer] for layer in self._layers], dim=1).float()

    def _layer(self, hidden: Tensor, stem: str, runs: Sequence[tuple[int, int]]) -> Tensor:
        projected = self._linear(hidden, f"{stem}.attention.self")
        attended = []
        parts = projected.split([count * length for count, length in runs])
        for (count, length), part in zip(runs, parts, strict=True):
            query, key, value = part.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(query, key, value)
            attended.append(mixed.transpose(1, 2).reshape(count * length, -1))
        mixed = self._linear(torch.cat(attended), f"{stem}.attention.output.dense").add_(hidden)
        hidden = self._normalise(mixed, f"{stem}.attention.output")
        wide = functional.gelu(self._linear(hidden, f"{stem}.intermediate.dense"))
        narrow = self._linear(wide, f"{stem}.output.dense").add_(hidden)
        return self._normalise(narrow, f"{stem}.output")

    def _linear(self, values: Tensor, stem: str) -> Tensor:
        weight, bias = self._weights[f"{stem}.weight"], self._weights[f"{stem}.bias"]
        return functional.linear(values, weight, bias)

    def _normalise(self, values: Tensor, stem: str) -> Tensor:
        weight, bias = (self._weights[f"{stem}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return functional.layer_norm(values, weight.shape, weight, bias, self._epsilon)
