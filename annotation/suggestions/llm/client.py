"""Requests to the server: capped, retried and timed. Nothing that leaves here holds the key."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from time import sleep
from typing import Any, Final, cast

import httpx2
import openai
import orjson

from annotation.suggestions.llm.endpoint import KEY, MODEL, TIMEOUT, URL, Endpoint
from rncrf.errors import RncrfError
from rncrf.system.progress import Progress

ATTEMPTS: Final = 3
FIRST_PAUSE = 2.0
LONGEST_PAUSE: Final = 120.0
ANSWER_TOKENS: Final = 2048
QUOTED_WORDS: Final = 40

_SENT_HEADERS: Final = frozenset(
    {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
    # The library reads this one back, to know that the reply is wanted unparsed.
    | {"x-stainless-raw-response"}
)
_BAD_REQUEST: Final = (400, 413, 422)


class NoAnswerError(Exception):
    """This sentence got no usable answer, but the next one may."""


class TimedOutError(NoAnswerError):
    """The answer did not come in time."""


class CapReachedError(Exception):
    """The run has sent all the requests that it may."""


class Client:
    """`sent` counts every request, retries included. `on_request` is told before each."""

    def __init__(
        self,
        endpoint: Endpoint,
        cap: int,
        sent: int,
        on_request: Callable[[int], None],
        progress: Progress,
    ) -> None:
        self.sent = sent
        self.schema_refused = False
        self._endpoint, self._cap = endpoint, cap
        self._on_request, self._progress = on_request, progress
        # Only a coroutine can be given a deadline; a socket's timeout restarts with every byte.
        self._loop = asyncio.Runner()
        self._openai = openai.AsyncOpenAI(
            base_url=endpoint.url,
            api_key="replaced by _set_headers",
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(
                # The text goes where the screen says: after no redirect, and to a local server
                # through no proxy.
                follow_redirects=False,
                trust_env=not endpoint.is_local,
                event_hooks={"request": [self._set_headers]},
            ),
        )

    def close(self) -> None:
        with self._loop:
            self._loop.run(self._openai.close())

    def complete(self, messages: Sequence[Mapping[str, str]], schema: Mapping[str, Any]) -> str:
        """Return the answer's text. An `RncrfError` means that no other sentence would get one."""
        plain = {"model": self._endpoint.model, "messages": messages}
        format = {"name": "terms", "strict": True, "schema": schema}
        full = plain | {
            "response_format": {"type": "json_schema", "json_schema": format},
            "temperature": 0,
            "max_tokens": ANSWER_TOKENS,
        }
        response = self._patiently(plain if self.schema_refused else full)
        if response.status_code in _BAD_REQUEST and not self.schema_refused:
            # Servers differ in which of those three options they take.
            response = self._patiently(plain)
            self.schema_refused = response.is_success
        if response.status_code in (*_BAD_REQUEST, 500):
            raise NoAnswerError(self._described(response))
        if not response.is_success:
            raise self._refusal(response)
        try:
            content = orjson.loads(response.content)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError):
            raise NoAnswerError(f"the reply was not a chat completion; check {URL}") from None
        if not isinstance(content, str) or not content.strip():
            raise NoAnswerError("the answer was empty")
        return content

    def _patiently(self, request: Mapping[str, Any]) -> httpx2.Response:
        """Send the request, again after a pause if the server is busy or cannot be reached."""
        for attempt in range(1, ATTEMPTS + 1):
            response = self._once(request)
            asked = ""
            if isinstance(response, httpx2.Response):
                if not _may_pass(response):
                    return response
                asked = response.headers.get("retry-after", "")
            pause = int(asked) if re.fullmatch(r"\d{1,9}", asked) else FIRST_PAUSE * attempt**2
            if attempt == ATTEMPTS or pause > LONGEST_PAUSE or self.sent >= self._cap:
                break
            self._progress(f"The server is not ready; trying again in {pause:.0f} s", None)
            sleep(pause)
        if isinstance(response, openai.APIConnectionError):
            cause = without_key(str(response.__cause__ or ""), self._endpoint.key).rstrip(".")
            raise RncrfError(
                f"Cannot connect to {self._endpoint.origin}{f' ({cause})' if cause else ''}. "
                f"Check that its server is running, and {URL}."
            )
        return response

    def _once(self, request: Mapping[str, Any]) -> httpx2.Response | openai.APIConnectionError:
        if self.sent >= self._cap:
            raise CapReachedError
        # A job may skip a report that has a share, and the first request can be a long one.
        self._progress(
            f"Request {self.sent + 1:,} of at most {self._cap:,}", self.sent / self._cap or None
        )
        self.sent += 1
        self._on_request(self.sent)
        seconds = self._endpoint.timeout
        sending = self._openai.chat.completions.with_raw_response.create(**request)
        try:
            return cast(
                httpx2.Response, self._loop.run(asyncio.wait_for(sending, seconds)).http_response
            )
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            return error
        except TimeoutError:
            raise TimedOutError(f"no answer came in {seconds:g} s; {TIMEOUT} sets that") from None

    async def _set_headers(self, request: httpx2.Request) -> None:
        """The library adds keys and account ids from OPENAI_* variables, meant for other hosts."""
        for name in set(request.headers) - _SENT_HEADERS:
            del request.headers[name]
        if self._endpoint.key:
            request.headers["authorization"] = f"Bearer {self._endpoint.key}"

    def _refusal(self, response: httpx2.Response) -> RncrfError:
        origin, status = self._endpoint.origin, response.status_code
        if status in (401, 403):
            # Such a reply often repeats the key.
            return RncrfError(f"{origin} refused access (HTTP {status}). Check {KEY}.")
        if response.is_redirect:
            advice = f"Redirects are not followed: put the final address in {URL}"
        elif _may_pass(response):
            advice = "It is busy or limits requests, so try again later"
        else:
            advice = f"Check {MODEL}, and {URL}, which usually ends in /v1"
        return RncrfError(f"{origin} gave no answer: {self._described(response)}. {advice}.")

    def _described(self, response: httpx2.Response) -> str:
        try:
            body = orjson.loads(response.content)
            error = body.get("error", body)
            message = error["message"] if isinstance(error, dict) else error
        except (ValueError, LookupError, AttributeError):
            message = ""
        said = without_key(message, self._endpoint.key) if isinstance(message, str) else ""
        return f"HTTP {response.status_code}" + (f', "{said}"' if said else "")


def without_key(message: str, key: str) -> str:
    """Shorten a server's message, and hide each word that could be the key, masked or encoded."""
    size = min(len(key), 4)
    pieces = {key[start : start + size].lower() for start in range(len(key) - size + 1)} - {""}

    def is_harmless(word: str) -> bool:
        return len(word) <= 24 and word.isprintable() and not any(p in word.lower() for p in pieces)

    words = message.split(maxsplit=QUOTED_WORDS)[:QUOTED_WORDS]
    return " ".join(word if is_harmless(word) else "…" for word in words)


def _may_pass(response: httpx2.Response) -> bool:
    return response.status_code in (408, 429) or response.is_server_error
