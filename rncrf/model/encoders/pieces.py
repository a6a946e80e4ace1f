"""Word pieces, and how their states become those of our tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Final

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from rncrf.model.compiled import Indices
from rncrf.model.encoders.source import EncoderFiles
from rncrf.model.features.tokens import offsets_of
from rncrf.text.emoji import with_emoji_apart
from rncrf.text.sentences import Sentence

_LONGEST_WINDOW: Final = 256
# Beside the special pieces, RoBERTa keeps two of its positions for padding.
_RESERVED_POSITIONS: Final = 2


@dataclass(frozen=True, slots=True)
class Pieces:
    """What the encoder reads. With the windows end to end, a token owns some of their rows."""

    windows: list[list[int]]
    rows: Indices
    offsets: Indices
    """Token `t` owns `rows[offsets[t]:offsets[t + 1]]`."""

    def pool(self, states: Tensor) -> Tensor:
        """Return the mean of each token's pieces, or zero if the tokenizer dropped all of it."""
        rows, offsets = (torch.from_numpy(a).to(states.device) for a in (self.rows, self.offsets))
        return torch.nn.functional.embedding_bag(rows, states, offsets, include_last_offset=True)


class Splitter:
    """Splits the text as the encoder was trained to, and matches pieces to tokens by offsets."""

    def __init__(self, source: EncoderFiles) -> None:
        try:
            self.tokenizer = _load_tokenizer(source)
        except Exception as error:  # The tokenizers library raises nothing narrower.
            raise source.unreadable(error) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        # A review that says "[SEP]" is only text.
        self.tokenizer.encode_special_tokens = True
        sample = self.tokenizer.encode("a")
        plain = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self._opening, self._closing = sample.ids[: plain[0]], sample.ids[plain[-1] + 1 :]
        positions = source.config().get("max_position_embeddings") or _LONGEST_WINDOW
        positions = min(positions, _LONGEST_WINDOW) if positions > 0 else _LONGEST_WINDOW
        self._room = positions - _RESERVED_POSITIONS - len(self._opening) - len(self._closing)

    def split(self, sentences: Sequence[Sentence]) -> Pieces:
        windows: list[list[int]] = []
        rows: list[int] = []
        extents: list[Indices] = []
        token_extents: list[tuple[int, int]] = []
        row = shift = 0
        # To many tokenizers, a word with no space before it is the end of another word.
        for sentence in map(with_emoji_apart, sentences):
            # The tokenizer refuses lone surrogates. Each becomes one "?", so offsets hold.
            text = sentence.text.encode("utf-8", "replace").decode()
            encoding = self.tokenizer.encode(text, add_special_tokens=False)
            ids = encoding.ids
            for start, first, last, end in self._cuts(len(ids)):
                windows.append(self._opening + ids[start:end] + self._closing)
                origin = row + len(self._opening) - start
                rows.extend(range(origin + first, origin + last))
                row += len(windows[-1])
            extents.append(np.fromiter(chain.from_iterable(encoding.offsets), np.int64) + shift)
            token_extents += [(t.start + shift, t.end + shift) for t in sentence.tokens]
            shift += len(text) + 1

        pieces = np.concatenate(extents).reshape(-1, 2)
        tokens = np.array(token_extents, np.int64).reshape(-1, 2)
        firsts = np.searchsorted(pieces[:, 1], tokens[:, 0], "right")
        counts = np.maximum(np.searchsorted(pieces[:, 0], tokens[:, 1], "left") - firsts, 0)
        offsets = offsets_of(counts)
        overlapping = np.arange(offsets[-1]) + (firsts - offsets[:-1]).repeat(counts)
        return Pieces(windows, np.array(rows, np.int64)[overlapping], offsets)

    def _cuts(self, count: int) -> list[tuple[int, int, int, int]]:
        """Return (start, first, last, end): a window reads start:end and answers for first:last."""
        if count <= self._room:
            return [(0, 0, count, count)]
        context = self._room // 8
        step = self._room - 2 * context
        return [
            (max(first - context, 0), first, min(first + step, count), first + step + context)
            for first in range(0, count, step)
        ]


def _load_tokenizer(source: EncoderFiles) -> Tokenizer:
    if (path := source.folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(path))
    from transformers import AutoTokenizer

    wrapper = AutoTokenizer.from_pretrained(source.folder, local_files_only=True)
    tokenizer: Tokenizer = wrapper.backend_tokenizer
    return tokenizer
