"""Download one file: checksummed, whole or not at all, and quick to give up."""

import hashlib
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import requests

from rncrf.atomic import written_whole
from rncrf.errors import UnavailableError
from rncrf.progress import Progress

ANSWER_SECONDS = 8.0
_STALL_SECONDS = 30.0
_BLOCK_BYTES = 1 << 18


class DownloadError(UnavailableError):
    """Its message is only the cause. The caller adds what was wanted, and the remedy."""


@dataclass(frozen=True, slots=True)
class Checksum:
    algorithm: str
    accepted: Collection[str]

    def matches(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            digest = hashlib.file_digest(
                file, lambda: hashlib.new(self.algorithm, usedforsecurity=False)
            )
        return digest.hexdigest() in self.accepted


def download(
    url: str, path: Path, checksum: Checksum | None, stage: str, progress: Progress
) -> None:
    """Put the file at `path`. After any failure, `path` is as it was."""
    host = urlsplit(url).hostname or url
    progress(stage, None)
    try:
        with _open(url) as response:
            if not response.ok:
                raise DownloadError(f"{host} answered with HTTP status {response.status_code}")
            path.parent.mkdir(parents=True, exist_ok=True)
            with written_whole(path) as partial:
                _receive(response, partial, stage, progress)
                if checksum is not None and not checksum.matches(partial):
                    raise DownloadError(f"{path.name} from {host} has the wrong checksum")
    except (requests.RequestException, TimeoutError) as error:
        raise DownloadError(f"the connection to {host} failed") from error
    except OSError as error:
        raise DownloadError(f"{path} cannot be written: {error.strerror}") from error


def _open(url: str) -> requests.Response:
    # A timeout of requests leaves out the name look-up, and starts again for each address of
    # the host, so behind a silent firewall it adds up to minutes.
    answer: Future[requests.Response] = Future()

    def ask() -> None:
        try:
            answer.set_result(requests.get(url, stream=True, timeout=_STALL_SECONDS))
        except Exception as error:
            answer.set_exception(error)

    Thread(target=ask, daemon=True).start()
    return answer.result(ANSWER_SECONDS)


def _receive(response: requests.Response, path: Path, stage: str, progress: Progress) -> None:
    size = response.headers.get("Content-Length", "")
    total = int(size) if size.isdecimal() else 0
    with path.open("wb") as file:
        for block in response.iter_content(_BLOCK_BYTES):
            file.write(block)
            # The length counts bytes as sent, which may be compressed.
            progress(stage, min(response.raw.tell() / total, 1.0) if total else None)
