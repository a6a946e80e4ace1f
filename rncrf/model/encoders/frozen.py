"""An encoder that never learns, so that each sentence is encoded once."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Final

import numpy as np
import torch
from torch import Tensor

from rncrf.model.compiled import Halves
from rncrf.model.encoders.cache import KEY_BYTES, DiskCache, MemoryCache
from rncrf.model.encoders.packed_bert import PackedBert, can_be_packed, encoding_precision
from rncrf.model.encoders.pieces import Splitter
from rncrf.model.encoders.source import EncoderFiles
from rncrf.model.encoders.transformer import Transformer, layer_numbers
from rncrf.model.features.tokens import PackedTokens, offsets_of, pack_tokens
from rncrf.system.progress import Progress, silent
from rncrf.text.emoji import with_emoji_apart
from rncrf.text.sentences import Sentence

_SENTENCES_A_FILE: Final = 256
# Fewer are encoded again faster than a crowd of tiny files is indexed.
_FEWEST_FOR_DISK: Final = 8
_PIECES_A_PASS: Final = 1024
# Always the same, so that a sentence's states do not depend on what was encoded first.
_CALIBRATION: Final = (
    "We waited 40 minutes for a table, but the grilled fish was fresh and the staff were kind.",
    "Battery life isn't great; the screen, on the other hand, is bright enough to read outdoors.",
    "app keeps crashing since the last update and nobody from support answers my emails",
    "Would I stay at this hotel again? Probably not: thin walls, a tiny bathroom & no parking!",
    "I bought these boots for my son in March and he has worn them every day without a blister.",
    "GREAT value (about $25) and it arrived two days early.",
    "La habitación estaba limpia, aunque el desayuno nos pareció caro.",
)

memory: Final = MemoryCache()
_disk_cache: Final = lru_cache(maxsize=8)(DiskCache)


class FrozenEncoder:
    """Its weights are loaded when the first sentence is missing from the caches."""

    def __init__(
        self,
        source: EncoderFiles,
        layers: Sequence[int],
        device: torch.device,
        precision: torch.dtype | None = None,
    ) -> None:
        self.source, self._device, self._precision = source, device, precision
        self._layers = layer_numbers(source, layers)
        self._identity = blake2b(
            f"{source.revision} {self._layers}".encode(), digest_size=KEY_BYTES
        )

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(self.source)

    @cached_property
    def _run(self) -> Callable[[Sequence[Sequence[int]]], Tensor]:
        source, device = self.source, self._device
        if not can_be_packed(source):
            return Transformer(source, self._layers, device)
        sample = self._splitter.split([Sentence(text) for text in _CALIBRATION]).windows
        precision = self._precision or encoding_precision(source, device)
        return PackedBert(source, self._layers, device, precision, sample)

    def states(
        self,
        sentences: Sequence[Sentence],
        tokens: PackedTokens,
        cache: Path | None,
        progress: Progress = silent,
        *,
        keep: bool = True,
    ) -> Halves:
        """Return (tokens, layers x width). There must be at least one token.

        Without `keep`, what it encodes is not kept in memory.
        """
        keys = self._keys(sentences, tokens)
        found = memory.get(key for key, _ in keys)
        missing = {key: sentence for key, sentence in keys if key not in found}
        disk = None if cache is None else _disk_cache(cache)
        if missing and disk:
            stored = disk.get(missing)
            memory.put(stored)
            found |= stored
        waiting = sorted(missing.keys() - found.keys(), key=lambda k: (len(missing[k].text), k))
        for first in range(0, len(waiting), _SENTENCES_A_FILE):
            progress("Encoding sentences", first / len(waiting))
            chunk = waiting[first : first + _SENTENCES_A_FILE]
            encoded = dict(zip(chunk, self.encode([missing[key] for key in chunk]), strict=True))
            if keep:
                memory.put(encoded)
            if disk and len(encoded) >= _FEWEST_FOR_DISK:
                disk.put(encoded)
            found |= encoded
        return np.concatenate([found[key] for key, _ in keys])

    def unencoded(self, sentences: Sequence[Sentence], cache: Path | None) -> list[int]:
        """Return the indices of the sentences whose states no cache has."""
        keys = [key for key, _ in self._keys(sentences, pack_tokens(sentences))]
        lacking = memory.lacking(keys)
        if lacking and cache:
            lacking = _disk_cache(cache).lacking(lacking)
        indices = [index for index, sentence in enumerate(sentences) if sentence.tokens]
        return [index for index, key in zip(indices, keys, strict=True) if key in lacking]

    @torch.inference_mode()
    def encode(self, sentences: Sequence[Sentence]) -> list[Halves]:
        """Return each sentence's states, past the caches."""
        pieces = self._splitter.split(sentences)
        states: dict[int, Tensor] = {}
        for chosen in _passes(pieces.windows):
            windows = [pieces.windows[index] for index in chosen]
            parts = self._run(windows).split([len(window) for window in windows])
            states.update(zip(chosen, parts, strict=True))
        pooled = pieces.pool(torch.cat([states[index] for index in range(len(states))]))
        bits = pooled.bfloat16().view(torch.int16).cpu().numpy()
        offsets = offsets_of([len(sentence.tokens) for sentence in sentences])
        return [part.copy() for part in np.split(bits, offsets[1:-1])]

    def _keys(
        self, sentences: Sequence[Sentence], tokens: PackedTokens
    ) -> list[tuple[bytes, Sentence]]:
        """Key each sentence that has tokens by the encoder, the text and the token boundaries."""
        extents = np.stack([tokens.starts, tokens.ends], axis=1).astype("<i4").tobytes()
        offsets = (8 * tokens.offsets).tolist()
        keys = []
        for sentence, first, end in zip(sentences, offsets, offsets[1:], strict=False):
            if first < end:
                digest = self._identity.copy()
                text = with_emoji_apart(sentence).text.encode("utf-8", "surrogatepass")
                digest.update(b"%d %b%b" % (len(text), text, extents[first:end]))
                keys.append((digest.digest(), sentence))
        return keys


@lru_cache(maxsize=2)
def frozen_encoder(
    source: EncoderFiles, layers: tuple[int, ...], device: torch.device
) -> FrozenEncoder:
    """Return the one copy that all of a process's models share."""
    return FrozenEncoder(source, layers, device)


def _passes(windows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Yield windows by length, in groups small enough to stay in the processor's cache."""
    chosen: list[int] = []
    size = 0
    for index in sorted(range(len(windows)), key=lambda index: len(windows[index])):
        chosen.append(index)
        size += len(windows[index])
        if size >= _PIECES_A_PASS:
            yield chosen
            chosen, size = [], 0
    if chosen:
        yield chosen
