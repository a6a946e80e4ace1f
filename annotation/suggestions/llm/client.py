"""Requests to the server: capped, retried and timed. Nothing that leaves here holds the key."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from time import sleep
from typing import Any, Final

import httpx2
import orjson

from annotation.suggestions.llm.endpoint import KEY, MAX_TOKENS, MODEL, TIMEOUT, URL, Endpoint
from annotation.suggestions.llm.failures import Failure, without_key
from annotation.suggestions.llm.options import RequestOptions
from rncrf.errors import RncrfError
from rncrf.system.progress import Progress

ATTEMPTS: Final = 3
FIRST_PAUSE = 2.0
LONGEST_PAUSE: Final = 120.0


class NoAnswerError(Exception):
    """This sentence got no usable answer, but the next one may."""


class TimedOutError(NoAnswerError):
    """The answer did not come in time."""


class OutOfTokensError(NoAnswerError):
    """The answer was cut short, so a higher limit may mend it."""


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
        self.options = RequestOptions()
        self._endpoint, self._cap = endpoint, cap
        self._on_request, self._progress = on_request, progress
        # Only a coroutine can be given a deadline; a socket's timeout restarts with every byte.
        self._loop = asyncio.Runner()
        self._http = httpx2.AsyncClient(
            base_url=endpoint.url,
            headers={"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
            timeout=None,
            # The text goes where the screen says: after no redirect, and to a local server
            # through no proxy.
            follow_redirects=False,
            trust_env=not endpoint.is_local,
        )

    def close(self) -> None:
        with self._loop:
            self._loop.run(self._http.aclose())

    def complete(self, messages: Sequence[Mapping[str, str]], schema: Mapping[str, Any]) -> str:
        """Return the answer's text. An `RncrfError` means that no other sentence would get one."""
        request = {"model": self._endpoint.model, "messages": messages}
        options = self.options
        while True:
            reply = self._patiently(request | options.fields(schema, self._endpoint.max_tokens))
            if not isinstance(reply, Failure):
                # Only now, since the fault may have been this sentence's.
                self.options = options
                return self._answer_in(reply)
            if not reply.is_bad_request or (suited := options.suiting(reply.about)) == options:
                raise self._error_for(reply)
            options = suited

    def _patiently(self, request: Mapping[str, Any]) -> bytes | Failure:
        """Send the request, again after a pause if the server is busy or cannot be reached."""
        for attempt in range(1, ATTEMPTS + 1):
            reply = self._once(request)
            pause = FIRST_PAUSE * attempt**2
            if isinstance(reply, bytes) or (isinstance(reply, Failure) and not reply.may_pass):
                return reply
            if isinstance(reply, Failure) and reply.delay is not None:
                pause = reply.delay
            if attempt == ATTEMPTS or pause > LONGEST_PAUSE or self.sent >= self._cap:
                break
            self._progress(f"The server is not ready; trying again in {pause:.0f} s", None)
            sleep(pause)
        if isinstance(reply, Failure):
            return reply
        cause = without_key(str(reply), self._endpoint.key).rstrip(".")
        raise RncrfError(
            f"Cannot connect to {self._endpoint.origin}{f' ({cause})' if cause else ''}. "
            f"Check that its server is running, and {URL}."
        )

    def _once(self, request: Mapping[str, Any]) -> bytes | Failure | httpx2.RequestError:
        if self.sent >= self._cap:
            raise CapReachedError
        # A job may skip a report that has a share, and the first request can be a long one.
        self._progress(
            f"Request {self.sent + 1:,} of at most {self._cap:,}", self.sent / self._cap or None
        )
        self.sent += 1
        self._on_request(self.sent)
        seconds = self._endpoint.timeout
        sending = self._http.post("chat/completions", json=request)
        try:
            response = self._loop.run(asyncio.wait_for(sending, seconds))
        except httpx2.RequestError as error:
            return error
        except TimeoutError:
            raise TimedOutError(f"no answer came in {seconds:g} s; {TIMEOUT} sets that") from None
        return response.content if response.is_success else Failure.of(response)

    def _answer_in(self, reply: bytes) -> str:
        try:
            choice = orjson.loads(reply)["choices"][0]
            ending, message = choice.get("finish_reason"), choice.get("message") or {}
            content, refusal = message.get("content"), message.get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NoAnswerError(f"the reply was not a chat completion; check {URL}") from None
        if ending == "length":
            raise OutOfTokensError(self._out_of_tokens())
        if refusal and isinstance(refusal, str):
            raise NoAnswerError(f'the model refused: "{without_key(refusal, self._endpoint.key)}"')
        if str(ending).startswith("content_filter"):
            raise NoAnswerError("the server's content filter held the answer back")
        if not isinstance(content, str) or not content.strip():
            raise NoAnswerError("the answer was empty")
        return content

    def _out_of_tokens(self) -> str:
        if self.options.limit is None:
            return "the model reached the server's own limit on tokens before it had answered"
        return (
            f"the model used all of its {self._endpoint.max_tokens:,} tokens, thinking included, "
            f"before it had answered; {MAX_TOKENS} raises that limit"
        )

    def _error_for(self, failure: Failure) -> RncrfError | NoAnswerError:
        origin, described = self._endpoint.origin, failure.described(self._endpoint.key)
        if failure.is_bad_key:
            # Such a reply often repeats the key.
            return RncrfError(f"{origin} refused access (HTTP {failure.status}). Check {KEY}.")
        if failure.is_out_of_quota:
            advice = "The key's quota or credit is used up: add to it, or wait until it is renewed"
        elif failure.is_bad_request or failure.status == 500:
            return NoAnswerError(described)
        elif 300 <= failure.status < 400:
            advice = f"Redirects are not followed: put the final address in {URL}"
        elif failure.may_pass:
            advice = "It is busy or limits requests, so try again later"
        else:
            advice = f"Check {MODEL}, and {URL}, which usually ends in /v1"
        return RncrfError(f"{origin} gave no answer: {described}. {advice}.")
