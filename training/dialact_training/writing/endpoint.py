"""A client of the Chat Completions API, as OpenAI and the servers that follow it offer it."""

import ipaddress
import logging
import random
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx
import msgspec
from msgspec import Struct

from dialact.errors import DialactError

KEY_VARIABLE = "OPENAI_API_KEY"

_PATH = "/chat/completions"
_TIMEOUT = httpx.Timeout(600, connect=10)  # seconds; nothing arrives until the model has finished
_MOST_BYTES = 2**22
# The pauses add up to over a minute, which is the period of most rate limits.
_PAUSES = (1, 2, 4, 8, 16, 32)
_LONGEST_PAUSE = 120
_PASSING_STATUSES = (408, 409, 429)  # with every 5xx, those that OpenAI's own client retries
_NO_CREDIT = "insufficient_quota"  # a 429 that no pause will mend
_ADVICE = {
    401: f"check {KEY_VARIABLE}",
    404: "check --model, and that --url is the API's base, which usually ends in /v1",
}

_log = logging.getLogger("dialact_training")


class EndpointError(DialactError):
    """The language model's server cannot be reached, refuses, or gives nothing of use."""


class Completion(Struct, frozen=True):
    text: str
    cut_off: bool = False  # so its last line may be incomplete


class _Message(Struct):
    content: str | None = None  # None with a refusal


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Success(Struct):
    choices: list[_Choice]


class _Fault(Struct):
    message: str = ""
    type: str | None = None
    code: str | int | None = None


class _Failure(Struct):
    error: _Fault


class _Setback(NamedTuple):
    """A failure that may pass."""

    cause: str
    pause: float = 0  # the least that the server asks for, in seconds


class Endpoint:
    def __init__(
        self, url: str, model: str, key: str = "", transport: httpx.BaseTransport | None = None
    ) -> None:
        self._url, self._key, self._transport = _completions_url(url), key.strip(), transport
        self.model = model
        # An address may hold a password, or a key in its query.
        self.address = str(self._url.copy_with(userinfo=b"", query=None, fragment=None))
        if not (self._key.isascii() and self._key.isprintable()):
            raise EndpointError(f"{KEY_VARIABLE} has a character that no key has; set it again")
        if self._key and self._url.scheme == "http" and not _is_loopback(self._url.host):
            raise EndpointError(
                f"{KEY_VARIABLE} would go to {self._url.host} unencrypted; "
                "use https, or unset the variable if this server needs no key"
            )

    @property
    def has_key(self) -> bool:
        return bool(self._key)

    def complete(self, system: str, user: str) -> Completion:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        # Nothing optional is sent: reasoning models refuse `temperature` and `max_tokens`.
        body = {"model": self.model, "messages": messages}
        pauses = iter(_PAUSES)
        while isinstance(outcome := self._attempt(body), _Setback):
            if (usual := next(pauses, None)) is None:
                raise EndpointError(f"{outcome.cause}, {len(_PAUSES) + 1} times in a row")
            if outcome.pause > _LONGEST_PAUSE:
                raise EndpointError(f"{outcome.cause}, and asks to wait {outcome.pause:,.0f} s")
            # Jitter keeps clients that share a limit from all coming back at once.
            pause = max(outcome.pause, usual * random.uniform(1, 1.25))
            _log.warning("%s; trying again in %.0f s", outcome.cause, pause)
            time.sleep(pause)
        return outcome

    def _attempt(self, body: object) -> Completion | _Setback:
        try:
            response, content = self._post(body)
        except (httpx.NetworkError, httpx.RemoteProtocolError) as error:
            if isinstance(error, httpx.ConnectError):
                raise EndpointError(f"cannot reach {self.address}: {error}") from None
            return _Setback(f"{self.address} broke off the connection")
        except httpx.HTTPError as error:
            cause = f"{type(error).__name__} {self._quoted(str(error))}"
            raise EndpointError(f"no reply from {self.address}: {cause}") from None
        if response.is_success:
            return self._completion(content)
        status, fault = response.status_code, _fault(content)
        cause = f"{self.address} replied {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if fault.message and status != 401:  # that message quotes a part of the key
            cause += f": {self._quoted(fault.message)}"
        passing = status in _PASSING_STATUSES or response.is_server_error
        if passing and _NO_CREDIT not in (fault.type, fault.code):
            return _Setback(cause, _retry_after(response.headers.get("retry-after", "")))
        raise EndpointError("; ".join(filter(None, (cause, _ADVICE.get(status)))))

    def _post(self, body: object) -> tuple[httpx.Response, bytes]:
        """Redirects are not followed, so the data goes only where the user was told."""
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # A proxy has no business with a server on this machine.
        proxied = not _is_loopback(self._url.host)
        with (
            httpx.Client(timeout=_TIMEOUT, transport=self._transport, trust_env=proxied) as client,
            client.stream("POST", self._url, json=body, headers=headers) as response,
        ):
            content = bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > _MOST_BYTES:
                    raise EndpointError(f"{self.address} sent more than {_MOST_BYTES:,} bytes")
            return response, bytes(content)

    def _completion(self, content: bytes) -> Completion:
        text = content.decode(errors="replace")
        try:
            choice = msgspec.json.decode(text, type=_Success).choices[0]
        except (msgspec.DecodeError, IndexError, RecursionError):
            raise EndpointError(
                f"{self.address} sent no chat completion, but {self._quoted(text)}; check --url"
            ) from None
        cut_off = choice.finish_reason in ("length", "content_filter")
        return Completion(choice.message.content or "", cut_off)

    def _quoted(self, text: str) -> str:
        """A server's words, without the key or any control character."""
        return repr((text.replace(self._key, "***") if self._key else text)[:300])


def _completions_url(base: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(base.strip())
        if url.scheme in ("http", "https") and url.host:
            return url.copy_with(path=url.path.rstrip("/").removesuffix(_PATH) + _PATH)
    raise EndpointError("--url must be an http or https address, such as http://localhost:8080/v1")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _fault(content: bytes) -> _Fault:
    text = content.decode(errors="replace")
    try:
        return msgspec.json.decode(text, type=_Failure).error
    except (msgspec.DecodeError, RecursionError):
        return _Fault(text.strip())


def _retry_after(header: str) -> float:
    """The header has either seconds or a date (RFC 9110, section 10.2.3)."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0.0
