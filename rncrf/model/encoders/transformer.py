"""Any encoder that the transformers library can load, frozen or being fine-tuned."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rncrf.errors import RncrfError
from rncrf.model.encoders.pieces import Splitter
from rncrf.model.encoders.source import EncoderFiles
from rncrf.text.sentences import Sentence


def layer_numbers(source: EncoderFiles, layers: Sequence[int]) -> tuple[int, ...]:
    """Return the layers counted from the embeddings, which are 0."""
    config = source.config()
    depth = config.get("num_hidden_layers")
    if depth is None:
        from transformers import AutoConfig

        try:
            depth = AutoConfig.from_pretrained(source.folder).num_hidden_layers
        except (ValueError, OSError, AttributeError) as error:
            raise source.unreadable(error) from error
    for layer in layers:
        if not -depth - 1 <= layer <= depth:
            raise RncrfError(
                f'The encoder "{source.name}" has {depth} layers, so there is no layer {layer}. '
                'Change the setting "encoder_layers".'
            )
    return tuple(layer % (depth + 1) for layer in layers)


class Transformer:
    def __init__(self, source: EncoderFiles, layers: Sequence[int], device: torch.device) -> None:
        from transformers import AutoModel
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            module: Any = AutoModel.from_pretrained(
                source.folder, dtype=torch.float32, local_files_only=True, trust_remote_code=False
            )
        except (ValueError, OSError, RuntimeError, SafetensorError) as error:
            raise source.unreadable(error) from error
        self.module = module.to(device).eval()
        self._layers, self._device = layers, device

    def __call__(self, windows: Sequence[Sequence[int]]) -> Tensor:
        """Return (pieces, layers x width), with the windows end to end."""
        # Padding costs a CPU as much as text does, and a GPU almost nothing.
        size = 16 if self._device.type == "cpu" else 128
        order = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        packed = torch.cat(
            [
                self._run([windows[index] for index in order[first : first + size]])
                for first in range(0, len(order), size)
            ]
        )
        rows = torch.arange(len(packed)).split([len(windows[index]) for index in order])
        places = dict(zip(order, rows, strict=True))
        return packed[torch.cat([places[index] for index in range(len(order))]).to(self._device)]

    def _run(self, windows: Sequence[Sequence[int]]) -> Tensor:
        ids = pad_sequence([torch.tensor(w, dtype=torch.int64) for w in windows], True, -1)
        ids, real = ids.to(self._device), (ids >= 0).to(self._device)
        ids[~real] = getattr(self.module.config, "pad_token_id", None) or 0
        module = self.module.get_encoder() if self.module.config.is_encoder_decoder else self.module
        output = module(input_ids=ids, attention_mask=real.long(), output_hidden_states=True)
        return torch.cat([output.hidden_states[layer] for layer in self._layers], dim=2)[real]


class TunedEncoder:
    """An encoder whose weights belong to one model."""

    def __init__(self, source: EncoderFiles, layers: Sequence[int], device: torch.device) -> None:
        self._splitter = Splitter(source)
        self._layers = layer_numbers(source, layers)
        self._transformer = Transformer(source, self._layers, device)
        self.width = len(layers) * int(self.module.config.hidden_size)

    @property
    def module(self) -> Any:
        return self._transformer.module

    def tune_only(self, count: int) -> None:
        """Let only so many layers learn, down from the last one that is read. 0 for all."""
        layers = next((m for m in self.module.modules() if isinstance(m, nn.ModuleList)), None)
        if count and layers and (top := max(self._layers)):
            self.module.requires_grad_(False)
            layers[max(top - count, 0) : top].requires_grad_(True)
        # A pooler reads only the first piece, so no gradient reaches it.
        (getattr(self.module, "pooler", None) or nn.Identity()).requires_grad_(False)

    @contextmanager
    def learning(self) -> Iterator[None]:
        """Turn dropout on, in the parts that learn."""
        self.module.train()
        for part in self.module.modules():
            if {weights.requires_grad for weights in part.parameters()} == {False}:
                part.eval()
        try:
            yield
        finally:
            self.module.eval()

    def copy(self) -> "TunedEncoder":
        other = copy.copy(self)
        other._transformer = copy.deepcopy(self._transformer)
        return other

    def __call__(self, sentences: Sequence[Sentence]) -> Tensor:
        """Return (tokens, width) on the CPU, where the rest of the network runs."""
        pieces = self._splitter.split(sentences)
        return pieces.pool(self._transformer(pieces.windows)).cpu()

    def save(self, folder: Path) -> None:
        self.module.save_pretrained(folder)
        (folder / "tokenizer.json").write_text(self._splitter.tokenizer.to_str(), encoding="utf-8")
