"""The sentence encoder that groups terms and clauses by meaning, whichever model tags them."""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from db.records import Project
from rncrf.errors import UnavailableError
from rncrf.model.encoders.source import cached_folder, locate
from rncrf.model.settings import MINILM
from rncrf.parsers.plain import PlainParser
from rncrf.system.progress import Progress, silent
from rncrf.text.languages import ENGLISH, MULTILINGUAL_MINILM
from rncrf.text.sentences import Sentence

Vectors = NDArray[np.float32]

_ENCODED_AT_ONCE: Final = 512


def encoder_name(project: Project) -> str | None:
    """Return `None` for a project that is to download nothing."""
    if project.settings.preset == "offline":
        return None
    return sentence_encoder_name(project.settings.language)


def sentence_encoder_name(language: str) -> str:
    return MINILM if language == ENGLISH else MULTILINGUAL_MINILM


def is_at_hand(project: Project) -> bool:
    name = encoder_name(project)
    return bool(name and cached_folder(name))


def load_encoder(project: Project, cache: Path, progress: Progress) -> "SentenceEncoder | None":
    name = encoder_name(project)
    try:
        return SentenceEncoder(name, cache, progress) if name else None
    except UnavailableError:
        return None


class SentenceEncoder:
    """Making one imports torch."""

    def __init__(self, name: str, cache: Path, progress: Progress = silent) -> None:
        self.name, self._source = name, locate(name, progress=progress)

        import torch

        from rncrf.model.encoders.cache import DiskCache
        from rncrf.model.encoders.frozen import FrozenEncoder

        self._encoder = FrozenEncoder(self._source, (-1,), torch.device("cpu"))
        # A folder of its own, so that it pushes none of labelling's states out.
        self._cache = DiskCache(cache / "sentence-vectors")
        self._progress = progress

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """Return the mean of each text's states, at length one. No text may be blank."""
        keys = [self._key(text) for text in texts]
        found = self._cache.get(set(keys))
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        waiting = list(missing)
        for first in range(0, len(waiting), _ENCODED_AT_ONCE):
            self._progress("Reading for meaning", first / len(waiting))
            chunk = waiting[first : first + _ENCODED_AT_ONCE]
            encoded = dict(zip(chunk, self._encode([missing[key] for key in chunk]), strict=True))
            self._cache.put(encoded)
            found |= encoded
        return np.concatenate([found[key] for key in keys]).view(np.float16).astype(np.float32)

    def _encode(self, texts: Sequence[str]) -> list[NDArray[np.int16]]:
        """Return each vector as the cache keeps it: one row of 16-bit floats, as integers."""
        import torch

        states = self._encoder.encode(PlainParser().parse([Sentence(text) for text in texts]))
        means = [torch.from_numpy(one).view(torch.bfloat16).float().mean(0) for one in states]
        vectors = torch.nn.functional.normalize(torch.stack(means)).nan_to_num()
        return list(vectors.half().view(torch.int16).numpy()[:, None])

    def _key(self, text: str) -> bytes:
        from rncrf.model.encoders.cache import KEY_BYTES

        named = f"{self._source.revision} {text}".encode("utf-8", "surrogatepass")
        return blake2b(named, digest_size=KEY_BYTES).digest()
