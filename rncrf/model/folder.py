"""The model folder: `model.json`, `weights.safetensors` and, unless the hub has it, `encoder/`."""

import json
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Final

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from rncrf.errors import RncrfError
from rncrf.model.blend import Blend
from rncrf.model.devices import device_if_present
from rncrf.model.encoders.frozen import FrozenEncoder, frozen_encoder
from rncrf.model.encoders.source import EncoderFiles, locate
from rncrf.model.encoders.transformer import TunedEncoder
from rncrf.model.features.examples import Vocabularies
from rncrf.model.features.vocabulary import Vocabulary
from rncrf.model.network.network import Network
from rncrf.model.quads.head import Head
from rncrf.model.record import (
    ENCODER_FOLDER,
    FORMAT,
    FORMAT_VERSION,
    RECORD_FILE,
    WEIGHTS_FILE,
    ModelRecord,
    checksum_of,
    damaged,
    verified_manifest,
)
from rncrf.system.atomic import written_whole
from rncrf.system.progress import Progress
from rncrf.text.labels import Part

Encoder = FrozenEncoder | TunedEncoder | None

_KEYS: Final = "keys."
_BLEND: Final = "blend."
_WIDTHS: Final = "widths"


def write_folder(
    folder: Path,
    record: ModelRecord,
    known: Vocabularies,
    network: Network,
    encoder: Encoder,
    heads: Mapping[Part, Head],
    blend: Blend,
    half: bool,
) -> None:
    """Build the folder beside its place, and rename it in. Only an older model is replaced."""
    tensors = network.state_dict()
    tensors |= {_BLEND + name: tensor for name, tensor in blend.to_tensors().items()}
    for part, head in heads.items():
        tensors |= head.state_dict(prefix=f"{part}.")
    tensors = {
        name: (tensor.half() if half and tensor.is_floating_point() else tensor).cpu().contiguous()
        for name, tensor in tensors.items()
    }
    tensors |= {_KEYS + name: torch.tensor(keys) for name, keys in known.as_arrays().items()}
    tensors[_WIDTHS] = torch.tensor([network.vector_width, network.state_width])
    try:
        _check_replaceable(folder)
        place = folder.resolve()
        place.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(place) as new:
            new.mkdir()
            (new / WEIGHTS_FILE).write_bytes(save(tensors))
            _write_encoder(encoder, new / ENCODER_FOLDER)
            _write_manifest(new, record)
    except (OSError, SafetensorError) as error:
        cause = getattr(error, "strerror", None) or error
        raise RncrfError(
            f"The model cannot be saved in {folder}: {cause}. Nothing was changed. "
            "Free some space, or choose another folder."
        ) from error


def read_folder(
    folder: Path, progress: Progress
) -> tuple[ModelRecord, Vocabularies, Network, Encoder, dict[Part, Head], Blend]:
    record, checksums = verified_manifest(folder)
    try:
        tensors = load((folder / WEIGHTS_FILE).read_bytes())
        keys = _take(tensors, _KEYS)
        known = Vocabularies(**{name: Vocabulary(keys[name].numpy()) for name in keys})
        with torch.random.fork_rng(devices=[]):
            new_network = partial(Network, record.settings, known, *tensors.pop(_WIDTHS).tolist())
            network = new_network()
            blend = Blend.from_tensors(_take(tensors, _BLEND), network, new_network)
            heads = {
                part: Head.from_tensors(part, classes, _take(tensors, f"{part}."))
                for part, classes in record.classes.items()
            }
        network.load_state_dict(tensors)
    except (OSError, SafetensorError, KeyError, RuntimeError, TypeError) as error:
        raise damaged(folder, f"{WEIGHTS_FILE} does not fit {RECORD_FILE}") from error
    own_encoder = any(Path(name).parent.name == ENCODER_FOLDER for name in checksums)
    encoder = _read_encoder(folder, record, own_encoder, progress)
    return record, known, network, encoder, heads, blend


def _take(tensors: dict[str, torch.Tensor], prefix: str) -> dict[str, torch.Tensor]:
    names = [name for name in tensors if name.startswith(prefix)]
    return {name.removeprefix(prefix): tensors.pop(name) for name in names}


def _check_replaceable(folder: Path) -> None:
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if names and names - {ENCODER_FOLDER} != {RECORD_FILE, WEIGHTS_FILE}:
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
        place = (folder / ENCODER_FOLDER).resolve()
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
        "files": {path.relative_to(folder).as_posix(): checksum_of(path) for path in paths},
    }
    (folder / RECORD_FILE).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
