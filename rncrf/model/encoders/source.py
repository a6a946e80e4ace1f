"""Finding an encoder's files: in a folder, in Hugging Face's cache, or on its hub."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Any, Final

from rncrf.errors import RncrfError, UnavailableError
from rncrf.system.progress import Progress, silent

_TOKENIZERS: Final = ("tokenizer.json", "vocab.*", "*.model")
_SMALL_FILES: Final = (
    *_TOKENIZERS,
    *("config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("merges.txt", "model.safetensors.index.json"),
)
_WEIGHTS: Final = ("model*.safetensors", "pytorch_model.bin")


@dataclass(frozen=True, slots=True)
class EncoderFiles:
    """An encoder on disk. `revision` is the hub's commit, or a digest of a folder's files."""

    name: str
    folder: Path
    revision: str
    on_hub: bool

    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise self.unreadable(error) from error

    def files(self) -> list[Path]:
        return _files_in(self.folder)

    def unreadable(self, error: Exception) -> UnavailableError:
        cause = str(error).partition("\n")[0]
        remedy = "Delete that folder to fetch it again" if self.on_hub else "Check its files"
        return UnavailableError(
            f"The encoder in {self.folder} cannot be loaded: {cause}. {remedy}."
        )


def locate(name: str, revision: str | None = None, progress: Progress = silent) -> EncoderFiles:
    """Return the encoder, and use the network only if it is not on this machine yet."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not _is_complete(folder):
            raise UnavailableError(
                f"{folder} is not an encoder: it needs config.json, weights and a tokenizer, "
                "as save_pretrained() writes them."
            )
        stamps = tuple((p, p.stat().st_size, p.stat().st_mtime_ns) for p in _files_in(folder))
        return EncoderFiles(name, folder, _digest(stamps), on_hub=False)
    folder = cached_folder(name, revision) or _download(name, revision, progress)
    return EncoderFiles(name, folder, folder.name, on_hub=True)


def cached_folder(name: str, revision: str | None = None) -> Path | None:
    """Return a hub model's folder in Hugging Face's cache, if all of it is there."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except HFValidationError:
        raise UnavailableError(
            f'The encoder "{name}" is neither a folder nor a Hugging Face name such as owner/model.'
        ) from None
    if isinstance(config, str) and _is_complete(Path(config).parent):
        return Path(config).parent
    return None


def _matching(names: list[str], patterns: tuple[str, ...]) -> list[str]:
    return [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]


def _needed(names: list[str]) -> list[str]:
    """Put the weights last, so that their presence shows that a download was finished."""
    weights = _matching(names, _WEIGHTS[:1]) or _matching(names, _WEIGHTS[1:])
    return _matching(names, _SMALL_FILES) + weights


def _files_in(folder: Path) -> list[Path]:
    return [
        folder / name for name in _needed(sorted(p.name for p in folder.iterdir() if p.is_file()))
    ]


def _has_all_parts(names: list[str]) -> bool:
    return all(_matching(names, part) for part in (("config.json",), _TOKENIZERS, _WEIGHTS))


def _is_complete(folder: Path) -> bool:
    return _has_all_parts([path.name for path in _files_in(folder)])


@lru_cache(maxsize=8)
def _digest(stamps: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, _, _ in stamps:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


@contextmanager
def _without_xet() -> Iterator[None]:
    """Download by plain HTTP, which resumes and times out. Xet can wait without end."""
    from huggingface_hub import constants

    before, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_XET = before


def _download(name: str, revision: str | None, progress: Progress) -> Path:
    import httpx2
    from huggingface_hub import (
        constants,
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        model_info,
    )
    from huggingface_hub.errors import (
        GatedRepoError,
        RepositoryNotFoundError,
        RevisionNotFoundError,
    )
    from tqdm import tqdm

    stage = f"Downloading {name}"

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), disable=True)
            self.n = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(stage, min(self.n / self.total, 1.0) if self.total else None)

    progress(stage, None)
    remedy = 'Connect to the internet, give the encoder as a folder, or use the "offline" preset.'
    try:
        seconds = constants.HF_HUB_ETAG_TIMEOUT
        siblings = model_info(name, revision=revision, timeout=seconds).siblings or []
        names = _needed([file.rfilename for file in siblings if "/" not in file.rfilename])
        if not _has_all_parts(names):
            raise RncrfError(f'"{name}" is not a text encoder: it lacks weights or a tokenizer.')
        with _without_xet():
            # Asked once, since a download would go on asking a silent host for six minutes.
            weights = hf_hub_url(name, names[-1], revision=revision)
            get_hf_file_metadata(weights, timeout=seconds)
            paths = [
                hf_hub_download(name, file, revision=revision, tqdm_class=Reporter)
                for file in names
            ]
    except GatedRepoError as error:
        raise UnavailableError(
            f'The encoder "{name}" is gated. Ask for access on its page at Hugging Face, and set '
            "HF_TOKEN to a token of that account."
        ) from error
    except (RepositoryNotFoundError, RevisionNotFoundError) as error:
        raise UnavailableError(
            f'The encoder "{name}" is not a folder, and Hugging Face has no such public model. '
            "Check its spelling, or set HF_TOKEN if it is private."
        ) from error
    # The last three come from a page that is not the hub's, such as a hotel's login.
    except (httpx2.HTTPError, OSError, ValueError, LookupError, TypeError) as error:
        cause = getattr(error, "strerror", None) or "Hugging Face cannot be reached or refuses it"
        raise UnavailableError(
            f'The encoder "{name}" cannot be downloaded: {cause}. {remedy}'
        ) from error
    return Path(paths[-1]).parent
