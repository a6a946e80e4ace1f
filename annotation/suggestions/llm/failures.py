"""What a server means by an error, in the shapes that servers give them."""

import re
from dataclasses import dataclass
from typing import Any, Final

import httpx2
import orjson

QUOTED_WORDS: Final = 40
_BAD_REQUEST: Final = (400, 413, 422)
_PAYMENT_REQUIRED: Final = 402


@dataclass(frozen=True, slots=True)
class Failure:
    """Its words are the server's, and may hold the key."""

    status: int
    message: str
    about: str
    """The message, and the parameter and the codes that came with it."""
    delay: float | None
    """The seconds that the server asks to be left alone for."""

    @classmethod
    def of(cls, response: httpx2.Response) -> "Failure":
        error = _error_in(response.content)
        message = next(filter(None, (_strings(error, key) for key in ("message", "msg"))), [""])[0]
        # Not the whole body, which can repeat the request.
        named = _strings(error, "param", "loc", "code", "type", "reason", "quotaId")
        delays = [response.headers.get("retry-after", ""), *_strings(error, "retryDelay")]
        seconds = (re.fullmatch(r"(\d{1,9}(?:\.\d+)?)s?", delay) for delay in delays)
        delay = next((float(match[1]) for match in seconds if match), None)
        return cls(response.status_code, message, " ".join([message, *named]), delay)

    @property
    def is_bad_request(self) -> bool:
        return self.status in _BAD_REQUEST

    @property
    def is_bad_key(self) -> bool:
        """Gemini answers a wrong key with 400."""
        return self.status in (401, 403) or bool(
            self.is_bad_request and re.search(r"\bAPI[ _]key", self.about, re.IGNORECASE)
        )

    @property
    def is_out_of_quota(self) -> bool:
        """By its code, since Gemini words the limit of a minute as others do an empty account."""
        return self.status == _PAYMENT_REQUIRED or bool(
            re.search(r"insufficient_quota|PerDay|per day|credit balance", self.about)
        )

    @property
    def may_pass(self) -> bool:
        return (self.status in (408, 429) or self.status >= 500) and not self.is_out_of_quota

    def described(self, key: str) -> str:
        said = without_key(self.message, key)
        return f"HTTP {self.status}" + (f', "{said}"' if said else "")


def without_key(message: str, key: str) -> str:
    """Shorten a server's message, and hide each word that could be the key, masked or encoded."""
    size = min(len(key), 4)
    pieces = {key[start : start + size].lower() for start in range(len(key) - size + 1)} - {""}

    def is_harmless(word: str) -> bool:
        return len(word) <= 24 and word.isprintable() and not any(p in word.lower() for p in pieces)

    words = message.split(maxsplit=QUOTED_WORDS)[:QUOTED_WORDS]
    return " ".join(word if is_harmless(word) else "…" for word in words)


def _error_in(content: bytes) -> Any:
    try:
        body = orjson.loads(content)
    except ValueError:
        return {}
    if isinstance(body, list) and body:  # As Gemini sends it.
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body.get("detail") or body
    return {"message": body} if isinstance(body, str) else body


def _strings(error: Any, *keys: str) -> list[str]:
    """Return the strings under any of the keys, the outermost first."""
    found: list[str] = []
    waiting = [("", error)]
    for key, value in waiting:
        if isinstance(value, dict):
            waiting += (item for item in value.items() if item[0] != "input")
        elif isinstance(value, list):
            waiting += ((key, item) for item in value)
        elif isinstance(value, str) and key in keys:
            found.append(value)
    return found
