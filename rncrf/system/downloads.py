"""Download one file: checksummed, whole or not at all, and quick to give up on a silent host."""

import hashlib
import time
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from threading import Thread
from typing import BinaryIO
from urllib.parse import urlsplit

import requests

from rncrf.errors import UnavailableError
from rncrf.system.atomic import written_whole
from rncrf.system.progress import Progress

ANSWER_SECONDS = 8.0
STALL_SECONDS = 30.0
RETRY_PAUSES = (0.5, 2.0)
"""Seconds before each further try. They start again whenever a try gets further than any before."""
_BLOCK_BYTES = 1 << 18
_BUSY_STATUSES = (408, 429, 500, 502, 503, 504)
_CONNECTION_ERRORS = (requests.RequestException, TimeoutError)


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
    """Put the file at `path`. After any failure, `path` is as it was.

    A host that is busy or breaks off is asked again for the rest. One that never answers is not.
    """
    host = urlsplit(url).hostname or url
    progress(stage, None)
    try:
        with _open(url, 0) as first:
            if first.status_code not in _BUSY_STATUSES:
                first.raise_for_status()
            path.parent.mkdir(parents=True, exist_ok=True)
            with written_whole(path) as partial:
                with partial.open("wb") as file:
                    _receive_all(url, first, file, stage, progress)
                if checksum is not None and not checksum.matches(partial):
                    raise DownloadError(f"{path.name} from {host} has the wrong checksum")
    except requests.HTTPError as error:
        status = error.response.status_code
        raise DownloadError(f"{host} answered with HTTP status {status}") from error
    except _CONNECTION_ERRORS as error:
        raise DownloadError(f"the connection to {host} failed") from error
    except OSError as error:
        raise DownloadError(f"{path} cannot be written: {error.strerror}") from error


def _receive_all(
    url: str, response: requests.Response | None, file: BinaryIO, stage: str, progress: Progress
) -> None:
    failures = furthest = 0
    while True:
        try:
            with _open(url, file.tell()) if response is None else response as answer:
                return _receive(answer, file, stage, progress)
        except _CONNECTION_ERRORS as error:
            if file.tell() > furthest:
                failures, furthest = 0, file.tell()
            refused = (
                isinstance(error, requests.HTTPError)
                and error.response.status_code not in _BUSY_STATUSES
            )
            if refused or failures == len(RETRY_PAUSES):
                raise
        progress(stage, None)
        time.sleep(RETRY_PAUSES[failures])
        response, failures = None, failures + 1


def _open(url: str, start: int) -> requests.Response:
    # A range of compressed bytes would not join on to the plain ones that are written.
    headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"} if start else {}
    # A timeout of requests leaves out the name look-up, and starts again for each address of
    # the host, so behind a silent firewall it adds up to minutes.
    answer: Future[requests.Response] = Future()

    def ask() -> None:
        try:
            answer.set_result(
                requests.get(url, headers=headers, stream=True, timeout=STALL_SECONDS)
            )
        except Exception as error:
            answer.set_exception(error)

    Thread(target=ask, daemon=True).start()
    return answer.result(ANSWER_SECONDS)


def _receive(response: requests.Response, file: BinaryIO, stage: str, progress: Progress) -> None:
    response.raise_for_status()
    if response.status_code != HTTPStatus.PARTIAL_CONTENT:
        file.seek(0)
        file.truncate()
    start, size = file.tell(), response.headers.get("Content-Length", "")
    total = start + int(size) if size.isdecimal() else 0
    for block in response.iter_content(_BLOCK_BYTES):
        file.write(block)
        # The length counts bytes as sent, which may be compressed.
        progress(stage, min((start + response.raw.tell()) / total, 1.0) if total else None)
