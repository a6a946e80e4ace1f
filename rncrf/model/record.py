"""What a model says about itself. Reading it needs no torch."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Final

from rncrf.errors import RncrfError
from rncrf.model.settings import Settings
from rncrf.text.labels import LABELS, Label, Part

RECORD_FILE: Final = "model.json"
WEIGHTS_FILE: Final = "weights.safetensors"
ENCODER_FOLDER: Final = "encoder"
FORMAT: Final = "rncrf-model"
FORMAT_VERSION: Final = 3
FINE_TUNING: Final = "fine_tuning"
"""The key in a record's provenance that says how fine-tuning went."""
CHECKPOINTS_FOLDER: Final = "checkpoints"
"""Where, in a cache folder, unfinished fine-tuning is kept."""


@dataclass(frozen=True, slots=True)
class ModelRecord:
    """How a model was made."""

    settings: Settings
    seed: int
    parser: str
    encoder: str | None = None
    encoder_revision: str | None = None
    labels: tuple[Label, ...] = LABELS
    """The labels that it saw examples of. It never predicts another."""
    sentences: int = 0
    losses: tuple[float, ...] = ()
    """The mean loss of a sentence in each epoch of the latest fit."""
    warm_rounds: int = 0
    """How many warm retrains have followed the last cold fit."""
    temperature: float = 1.0
    provenance: dict[str, Any] = field(default_factory=dict)
    temperatures: dict[Label, float] = field(default_factory=dict)
    """For the labels that have one of their own, in place of `temperature`."""
    classes: dict[Part, list[str]] = field(default_factory=dict)
    """The parts of quads that it predicts, each with the answers that it can give."""

    def to_json(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)} | {
            "settings": self.settings.to_json(),
            "labels": list(self.labels),
            "losses": list(self.losses),
        }

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "ModelRecord":
        converted: dict[str, Any] = {
            **values,
            "settings": Settings.from_json(values["settings"]),
            "labels": tuple(values["labels"]),
            "losses": tuple(values["losses"]),
        }
        return cls(**converted)


def damaged(folder: Path, cause: str) -> RncrfError:
    return RncrfError(f"The model in {folder} is damaged: {cause}. Copy it again, or retrain.")


def read_manifest(folder: Path) -> tuple[ModelRecord, dict[str, str]]:
    """Return a model folder's record, and the SHA-256 of each of its other files."""
    try:
        manifest = json.loads((folder / RECORD_FILE).read_bytes())
        if manifest["format"] != FORMAT:
            raise RncrfError(f"{folder} is not a model folder: its {RECORD_FILE} is not ours.")
        if manifest["version"] > FORMAT_VERSION:
            raise RncrfError(
                f"The model in {folder} has format {manifest['version']}, and this version of "
                f"rncrf reads up to {FORMAT_VERSION}. Upgrade rncrf."
            )
        return ModelRecord.from_json(manifest["record"]), dict(manifest["files"])
    except (FileNotFoundError, NotADirectoryError):
        remedy = " Unpack it first." if folder.suffix == ".zip" else ""
        raise RncrfError(
            f"{folder} is not a model folder: it has no {RECORD_FILE}.{remedy}"
        ) from None
    except OSError as error:
        raise RncrfError(f"The model in {folder} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"{RECORD_FILE} cannot be understood") from error


def verified_manifest(folder: Path) -> tuple[ModelRecord, dict[str, str]]:
    """The same, once every file has been found to be as it was saved."""
    record, checksums = read_manifest(folder)
    for name, checksum in checksums.items():
        if Path(name).parent not in (Path(), Path(ENCODER_FOLDER)):
            raise damaged(folder, f"{RECORD_FILE} lists {name}, which is outside the folder")
        try:
            if checksum_of(folder / name) != checksum:
                raise damaged(folder, f"{name} is not as it was saved")
        except OSError as error:
            raise damaged(folder, f"{name} cannot be read ({error.strerror})") from error
    return record, checksums


def checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
