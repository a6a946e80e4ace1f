"""The model folder: `model.json`, `weights.safetensors` and, unless the hub has it, `encoder/`."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Final

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from rncrf.atomic import written_whole
from rncrf.errors import RncrfError
from rncrf.model.devices import device_if_present
from rncrf.model.encoders.frozen import FrozenEncoder, frozen_encoder
from rncrf.model.encoders.source import EncoderFiles, locate
from rncrf.model.encoders.transformer import TunedEncoder
from rncrf.model.examples import Vocabularies
from rncrf.model.network import Network
from rncrf.model.record import (
    FORMAT,
    FORMAT_VERSION,
    RECORD_FILE,
    ModelRecord,
    damaged,
    read_manifest,
)
from rncrf.model.vocabulary import Vocabulary
from rncrf.progress import Progress

Encoder = FrozenEncoder | TunedEncoder | None

_WEIGHTS_FILE: Final = "weights.safetensors"
_ENCODER_FOLDER: Final = "encoder"
_KEYS: Final = "keys."
_WIDTHS: Final = "widths"


def write_folder(
    folder: Path, record: ModelRecord, known: Vocabularies, network: Network, encoder: Encoder
) -> None:
    """Build the folder beside its place, and rename it in. Only an older model is replaced."""
    tensors = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    tensors |= {_KEYS + name: torch.tensor(keys) for name, keys in known.as_arrays().items()}
    tensors[_WIDTHS] = torch.tensor([network.vector_width, network.state_width])
    try:
        _check_replaceable(folder)
        place = folder.resolve()
        place.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(place) as new:
            new.mkdir()
            (new / _WEIGHTS_FILE).write_bytes(save(tensors))
            _write_encoder(encoder, new / _ENCODER_FOLDER)
            _write_manifest(new, record)
    except (OSError, SafetensorError) as error:
        cause = getattr(error, "strerror", None) or error
        raise RncrfError(
            f"The model cannot be saved in {folder}: {cause}. Nothing was changed. "
            "Free some space, or choose another folder."
        ) from error


def read_folder(
    folder: Path, progress: Progress
) -> tuple[ModelRecord, Vocabularies, Network, Encoder]:
    record, checksums = read_manifest(folder)
    for name, checksum in checksums.items():
        if Path(name).parent not in (Path(), Path(_ENCODER_FOLDER)):
            raise damaged(folder, f"{RECORD_FILE} lists {name}, which is outside the folder")
        try:
            if _checksum(folder / name) != checksum:
                raise damaged(folder, f"{name} is not as it was saved")
        except OSError as error:
            raise damaged(folder, f"{name} cannot be read ({error.strerror})") from error
    try:
        tensors = load((folder / _WEIGHTS_FILE).read_bytes())
        known = Vocabularies(
            **{
                name: Vocabulary(tensors.pop(_KEYS + name).numpy())
                for name in Vocabularies().as_arrays()
            }
        )
        with torch.random.fork_rng(devices=[]):
            network = Network(record.settings, known, *tensors.pop(_WIDTHS).tolist())
        network.load_state_dict(tensors)
    except (OSError, SafetensorError, KeyError, RuntimeError, TypeError) as error:
        raise damaged(folder, f"{_WEIGHTS_FILE} does not fit {RECORD_FILE}") from error
    own_encoder = any(Path(name).parent.name == _ENCODER_FOLDER for name in checksums)
    return record, known, network, _read_encoder(folder, record, own_encoder, progress)


def _check_replaceable(folder: Path) -> None:
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if names and names - {_ENCODER_FOLDER} != {RECORD_FILE, _WEIGHTS_FILE}:
        raise RncrfError(f"{folder} holds other files. Save the model in a new or empty folder.")


def _write_encoder(encoder: Encoder, folder: Path) -> None:
    if isinstance(encoder, TunedEncoder):
        encoder.save(folder)
    elif encoder is not None and not encoder.source.on_hub:
        folder.mkdir()
        for path in encoder.source.files():
            shutil.copyfile(path, folder / path.name)


def _read_encoder(folder: Path, record: ModelRecord, own: bool, progress: Progress) -> Encoder:
    if record.encoder is None:
        return None
    settings = record.settings
    if own:
        place = (folder / _ENCODER_FOLDER).resolve()
        source = EncoderFiles(record.encoder, place, str(record.encoder_revision), on_hub=False)
    else:
        source = locate(record.encoder, record.encoder_revision, progress)
    device = device_if_present(settings.device)
    if settings.fine_tune:
        return TunedEncoder(source, settings.encoder_layers, device)
    return frozen_encoder(source, settings.encoder_layers, device)


def _write_manifest(folder: Path, record: ModelRecord) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    manifest = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "record": record.to_json(),
        "files": {path.relative_to(folder).as_posix(): _checksum(path) for path in paths},
    }
    (folder / RECORD_FILE).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
