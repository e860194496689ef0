"""What every backend is asked, answers and raises."""

import json
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

from memvault.errors import MemvaultError
from memvault.text import one_line

MAX_OUTPUT_TOKENS = 12_000
TIMEOUT = 300  # seconds


class ModelError(MemvaultError):
    """The model gave no usable reply.

    `transient` says that asking again soon may work. `billed` says that the call may have been charged all the same.
    """

    def __init__(self, message: str, *, transient: bool = False, billed: bool = False) -> None:
        super().__init__(message)
        self.transient = transient
        self.billed = billed


class TruncatedError(ModelError):
    """The reply was cut off. Less text may fit."""


class TimedOutError(ModelError):
    """No reply came in time. The call may have been charged."""

    def __init__(self, who: str) -> None:
        super().__init__(f"{who} didn't answer within {TIMEOUT} seconds: try again, or a faster `model`", billed=True)


class CapReachedError(ModelError):
    """What is left of today's cap has no room for the call, or had none for all of its reply."""


class Request(NamedTuple):
    """One question. Every object in `schema` must list all its properties as required and allow no others."""

    system: str
    text: str
    schema: dict[str, Any]
    max_tokens: int = MAX_OUTPUT_TOKENS
    max_dollars: float = 0.0  # the most that it can cost, asked once


class Reply(NamedTuple):
    """What came back, and what it used."""

    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    ending: str = ""  # "refused", "truncated", or empty when the reply is whole
    cost: float | None = None  # US dollars, when the backend says


class Backend(Protocol):
    """A way to reach a model."""

    repeats: int  # how many times `max_dollars` one `send` may cost

    @property
    def paid(self) -> bool:
        """Whether calls count towards the daily cap."""

    def check(self) -> None:
        """Raise ModelError if a call couldn't work, without making one."""

    def send(self, request: Request) -> Reply:
        """Make one call, without retrying. Raises ModelError."""


def is_local(url: str) -> bool:
    """Whether an address is on this machine."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def http_error(status: int, detail: str, credentials: str) -> ModelError:
    """The failure that an HTTP status stands for. `credentials` is what to check when access is refused."""
    if status in (401, 403):
        return ModelError(f"the model's server refused the credentials (HTTP {status}): check {credentials}")
    if status == 429:
        return ModelError("the model's rate limit was reached (HTTP 429): try again later", transient=True)
    if status >= 500 or status in (408, 409):
        return ModelError(f"the model's server failed (HTTP {status}): try again later", transient=True)
    return ModelError(f"the request was rejected (HTTP {status}: {one_line(detail, 160)}): check the `model` setting")


def streamed_events(body: str) -> list[dict[str, Any]]:
    """The events of a server that streamed although it wasn't asked to; none for a plain reply."""
    lines = (line.removeprefix("data:").strip() for line in body.split("\n") if line.startswith("data:"))
    return [json.loads(line) for line in lines if line.startswith("{")]
