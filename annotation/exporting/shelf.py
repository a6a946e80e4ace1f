"""A project's releases: numbered zip files that never change."""

import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import orjson

from annotation.workspace import PROJECTS_FOLDER, Workspace
from rncrf.errors import RncrfError
from rncrf.formats.bundle.partition import SPLITS

FOLDER: Final = "releases"
RECORD: Final = "release.json"


@dataclass(frozen=True, slots=True)
class Release:
    path: Path
    number: int
    date: str
    sentences: Mapping[str, int]
    """By split."""
    changes: str
    fingerprint: str
    """Of all that it was made from."""

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each sentence's split and its row."""
        with zipfile.ZipFile(self.path) as archive:
            for split in filter(self.sentences.get, SPLITS):
                with archive.open(f"{split}.jsonl") as lines:
                    yield from ((split, orjson.loads(line)) for line in lines)


def releases(workspace: Workspace, project_id: int) -> list[Release]:
    """Return them oldest first."""
    folder = workspace.folder / PROJECTS_FOLDER / str(project_id) / FOLDER
    return sorted(map(_read, folder.glob("*.zip")), key=lambda release: release.number)


def released_splits(workspace: Workspace, project_id: int) -> dict[str, str]:
    """Return the split that each released text had when it first came out."""
    newest_first = reversed(releases(workspace, project_id))
    return {row["text"]: split for release in newest_first for split, row in release.rows()}


def _read(path: Path) -> Release:
    try:
        with zipfile.ZipFile(path) as archive:
            return Release(path, **orjson.loads(archive.read(RECORD)))
    except (zipfile.BadZipFile, KeyError) as error:
        raise RncrfError(
            f"The release {path} is damaged. Put a copy from a backup or a download in its place."
        ) from error
