"""Where the language model is. Only the environment says so, and there is no default."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from typing import Final
from urllib.parse import urlsplit

from annotation.names import clean_name
from rncrf.errors import RncrfError

URL: Final = "RNCRF_LLM_URL"
MODEL: Final = "RNCRF_LLM_MODEL"
KEY: Final = "RNCRF_LLM_KEY"
TIMEOUT: Final = "RNCRF_LLM_TIMEOUT"
MAX_REQUESTS: Final = "RNCRF_LLM_MAX_REQUESTS"
MAX_TOKENS: Final = "RNCRF_LLM_MAX_TOKENS"
HOW_TO_TURN_ON: Final = (
    f"Set {URL} and {MODEL}, and {KEY} if the server needs one, before starting rncrf."
)


@dataclass(frozen=True, slots=True)
class Endpoint:
    """`origin` is the part of the address that may be shown: a path can hold a token."""

    origin: str
    model: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    timeout: float
    max_requests: int
    """The most that one run may send."""
    max_tokens: int
    """The most in one answer, with whatever the model thinks first."""

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.origin).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def notice(self) -> str:
        """Say where the text goes."""
        where = ", on the machine that runs rncrf" if self.is_local else ""
        unencrypted = not self.is_local and self.origin.startswith("http:")
        return (
            "Training sentences, some of their labels and the guidelines are sent to "
            f"{self.model} at {self.origin}{where}{', unencrypted' if unencrypted else ''}. "
            "Test sentences are never sent."
        )


def configured_endpoint() -> Endpoint | None:
    """Return `None` if it is off. No message repeats a value, which could be a misplaced key."""
    url, model, key = (os.environ.get(name, "").strip() for name in (URL, MODEL, KEY))
    if not (url or model):
        return None
    if not (url and model):
        raise RncrfError(f"{MODEL if url else URL} is not set. {HOW_TO_TURN_ON}")
    if not re.fullmatch(r"[!-~]*", key):
        raise RncrfError(f"{KEY} holds a space or a character that cannot be sent in a header.")
    if model == key:
        raise RncrfError(f"{MODEL} is the same as {KEY}. It is shown, so it cannot be the key.")
    return Endpoint(
        _origin(url),
        clean_name(model, MODEL),
        url,
        key,
        timeout=_number(TIMEOUT, 120, most=600),
        max_requests=int(_number(MAX_REQUESTS, 1000, most=1_000_000, least=1)),
        max_tokens=int(_number(MAX_TOKENS, 4096, most=1_000_000, least=1)),
    )


def required_endpoint() -> Endpoint:
    if endpoint := configured_endpoint():
        return endpoint
    raise RncrfError(f"No language model is set up. {HOW_TO_TURN_ON}")


def _origin(url: str) -> str:
    if re.search(r"[@?#]", url):
        raise RncrfError(
            f"{URL} holds a user name, a password or a query. Give the plain address, and put "
            f"the key in {KEY}."
        )
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not re.fullmatch(r"[!-\[\]-~]+", url):
        raise RncrfError(f"{URL} is not an address such as http://127.0.0.1:11434/v1.")
    return f"{parts.scheme}://{parts.netloc}"


def _number(name: str, default: int, most: int, least: float = 0.1) -> float:
    text = os.environ.get(name, "").strip() or str(default)
    if not re.fullmatch(r"\d+(\.\d+)?", text) or not least <= float(text) <= most:
        raise RncrfError(f"{name} must be a number from {least} to {most:,}.")
    return float(text)
