"""What every backend is asked, answers and raises."""

import json
import time
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

from memvault.errors import MemvaultError
from memvault.text import one_line

MAX_OUTPUT_TOKENS = 16_000  # thinking counts too
TIMEOUT = 300  # seconds
_NO_CREDIT = ("insufficient_quota", "spend_limit_reached", "credit balance is too low")  # sent with a 429 or a 400


class ModelError(MemvaultError):
    """The model gave no usable reply.

    `transient` says that asking again may work, after `retry_after` seconds if the server named a time. `billed` says
    that the call may have been charged in full all the same; otherwise it cost `dollars`.
    """

    def __init__(self, message: str, *, transient: bool = False, billed: bool = False) -> None:
        super().__init__(message)
        self.transient = transient
        self.billed = billed
        self.retry_after = 0.0
        self.dollars = 0.0


class TruncatedError(ModelError):
    """The reply was cut off. Less text may fit."""


class TimedOutError(ModelError):
    """No reply came in time. The call may have been charged."""

    def __init__(self, who: str) -> None:
        super().__init__(f"{who} didn't answer within {TIMEOUT} seconds: try again, or a faster `model`", billed=True)


class CapReachedError(ModelError):
    """What is left of today's cap has no room for the call, or had none for all of its reply."""


class Request(NamedTuple):
    """One question. Make every object in `schema` with `object_schema`."""

    system: str
    text: str
    schema: dict[str, Any]
    max_tokens: int = MAX_OUTPUT_TOKENS
    max_dollars: float = 0.0  # the most that it can cost, asked once; 0 if the model is free

    @property
    def effort(self) -> str:
        """How hard a model that thinks should do so. Thinking mustn't use up a reply that the cap has shortened."""
        return "medium" if self.max_tokens >= MAX_OUTPUT_TOKENS else "low"


class Reply(NamedTuple):
    """What came back, and what it used."""

    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    ending: str = ""  # "refused", "truncated", "invalid", or empty when the reply is whole
    cost: float | None = None  # US dollars, when the backend says


class Backend(Protocol):
    """A way to reach a model."""

    repeats: int  # how many times `max_dollars` one `send` may cost
    may_be_free: bool  # only the user knows its prices

    def check(self) -> None:
        """Raise ModelError if a call couldn't work, without making one."""

    def send(self, request: Request) -> Reply:
        """Make one call, without retrying. Raises ModelError."""


def object_schema(**properties: Any) -> dict[str, Any]:
    """The JSON schema of an object with just these properties. Servers enforce a schema only if it is this strict."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def is_local(url: str) -> bool:
    """Whether an address is on this machine."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def http_error(status: int, detail: str, credentials: str, retry_after: str | None = None) -> ModelError:
    """The failure that an HTTP status stands for. `credentials` is what to check when access is refused."""
    error = _failure(status, detail, credentials)
    error.retry_after = _seconds(retry_after or "")
    return error


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date."""
    from email.utils import mktime_tz, parsedate_tz

    if retry_after.strip().replace(".", "", 1).isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date else 0


def _failure(status: int, detail: str, credentials: str) -> ModelError:
    if status in (401, 403):
        return ModelError(f"the model's server refused the credentials (HTTP {status}): check {credentials}")
    if status == 402 or any(sign in detail for sign in _NO_CREDIT):
        return ModelError(f"the account has no credit left (HTTP {status}): check its billing with the provider")
    if status == 429:
        return ModelError("the model's rate limit was reached (HTTP 429): try again later", transient=True)
    if status >= 500 or status in (408, 409):
        return ModelError(f"the model's server failed (HTTP {status}): try again later", transient=True)
    return ModelError(f"the request was rejected (HTTP {status}: {one_line(detail, 160)}): check the `model` setting")


def streamed_events(body: str) -> list[dict[str, Any]]:
    """The events of a server that streamed although it wasn't asked to; none for a plain reply."""
    lines = (line.removeprefix("data:").strip() for line in body.split("\n") if line.startswith("data:"))
    return [json.loads(line) for line in lines if line.startswith("{")]
