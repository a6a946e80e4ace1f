"""Encoded sentences, kept in memory and on disk. Either may lose anything at any time."""

import os
import shutil
import threading
import uuid
import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Final

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rncrf.model.compiled import Halves
from rncrf.model.features.tokens import offsets_of
from rncrf.system.atomic import written_whole

KEY_BYTES: Final = 16
MEMORY_BYTES: Final = 256 << 20
DISK_BYTES: Final = 2 << 30
_MOST_FILES: Final = 2000
_FOLDER: Final = "encoder-states-1"
_UNREADABLE: Final = (OSError, SafetensorError, ValueError, IndexError)


class MemoryCache:
    """Forgets what was used longest ago."""

    def __init__(self, limit: int = MEMORY_BYTES) -> None:
        self._limit, self._size = limit, 0
        self._entries: OrderedDict[bytes, Halves] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Halves]:
        with self._lock:
            found = {key: self._entries[key] for key in keys if key in self._entries}
            for key in found:
                self._entries.move_to_end(key)
        return found

    def lacking(self, keys: Iterable[bytes]) -> set[bytes]:
        with self._lock:
            return {key for key in keys if key not in self._entries}

    def put(self, entries: Mapping[bytes, Halves]) -> None:
        with self._lock:
            for key, states in entries.items():
                if key not in self._entries:
                    self._entries[key] = states
                    self._size += states.nbytes
            while self._size > self._limit:
                self._size -= self._entries.popitem(last=False)[1].nbytes


class DiskCache:
    """Files that never change once written, so processes share them without locks.

    Each sentence has a checksum, a damaged file is deleted, and the files that were read longest
    ago make room for new ones.
    """

    def __init__(self, root: Path, limit: int = DISK_BYTES) -> None:
        self._folder, self._limit = root / _FOLDER, limit
        self._keys_in: dict[str, list[bytes]] = {}
        self._places: dict[bytes, tuple[str, int]] = {}
        self._lock = threading.Lock()

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Halves]:
        wanted: defaultdict[str, dict[bytes, int]] = defaultdict(dict)
        with self._lock:
            self._index()
            for key in keys:
                if place := self._places.get(key):
                    wanted[place[0]][key] = place[1]
        found: dict[bytes, Halves] = {}
        for name, numbers in wanted.items():
            try:
                found |= self._read(self._folder / name, numbers)
            except _UNREADABLE:
                _remove(self._folder / name)
        return found

    def lacking(self, keys: Iterable[bytes]) -> set[bytes]:
        with self._lock:
            self._index()
            return {key for key in keys if key not in self._places}

    def put(self, entries: Mapping[bytes, Halves]) -> None:
        tensors: dict[str, np.ndarray] = {
            "keys": np.frombuffer(b"".join(entries), np.uint8).reshape(-1, KEY_BYTES),
            "offsets": offsets_of([len(states) for states in entries.values()]),
            "checksums": np.array([_checksum(*entry) for entry in entries.items()], np.int64),
            "states": np.concatenate(list(entries.values())),
        }
        path = self._folder / f"{uuid.uuid4().hex}.safetensors"
        # A full or read-only disk costs only the time to encode again, and so does a power cut.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with written_whole(path, durable=False) as partial:
                partial.write_bytes(save(tensors))
            self._trim()

    def _index(self) -> None:
        names = {path.name for path in self._folder.glob("*.safetensors")}
        for name in self._keys_in.keys() - names:
            for key in self._keys_in.pop(name):
                if self._places.get(key, ("",))[0] == name:
                    del self._places[key]
        for name in names - self._keys_in.keys():
            try:
                with safe_open(self._folder / name, "np") as file:
                    keys = [key.tobytes() for key in file.get_tensor("keys")]
            except _UNREADABLE:
                _remove(self._folder / name)
                continue
            self._keys_in[name] = keys
            self._places.update((key, (name, number)) for number, key in enumerate(keys))

    def _read(self, path: Path, numbers: Mapping[bytes, int]) -> dict[bytes, Halves]:
        found = {}
        with safe_open(path, "np") as file:
            offsets, checksums = (file.get_tensor(n).tolist() for n in ("offsets", "checksums"))
            states = file.get_slice("states")
            for key, number in numbers.items():
                first, end = offsets[number], offsets[number + 1]
                if not 0 <= first < end <= states.get_shape()[0]:
                    raise ValueError("an offset is out of range")
                found[key] = states[first:end]
                if _checksum(key, found[key]) != checksums[number]:
                    raise ValueError("a checksum differs")
        with suppress(OSError):
            os.utime(path)
        return found

    def _trim(self) -> None:
        files = [(path.stat(), path) for path in self._folder.iterdir()]
        files.sort(key=lambda file: file[0].st_mtime_ns, reverse=True)
        size = 0
        for count, (status, path) in enumerate(files):
            size += status.st_size
            if size > self._limit or count >= _MOST_FILES:
                _remove(path)


def _checksum(key: bytes, states: Halves) -> int:
    return zlib.crc32(states.data, zlib.crc32(key + repr(states.shape).encode()))


def _remove(path: Path) -> None:
    """A folder is what a killed writer left."""
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
