"""Ask a backend safely: without secrets, within the cap, with a few retries, and for a reply that fits the schema."""

import json
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from memvault.config import Settings
from memvault.model.backend import (
    MAX_OUTPUT_TOKENS,
    Backend,
    CapReachedError,
    ModelError,
    Reply,
    Request,
    TruncatedError,
)
from memvault.model.budget import Budget, price
from memvault.text import count_tokens

if TYPE_CHECKING:
    from memvault.store import Store

RETRY_WAITS = (1, 4)  # seconds
_INPUT_MARGIN = 1.5  # the provider may count more tokens than we do
_SHORTEST_REPLY = 800  # tokens, plus a tenth of the question; with room for less, a call would be wasted


class Model:
    """A language model that gives structured replies."""

    def __init__(self, name: str, backend: Backend, budget: Budget, redact: Callable[[str], str]) -> None:
        self.name = name
        self._backend = backend
        self._budget = budget
        self._redact = redact

    def ask(self, system: str, text: str, schema: dict[str, Any]) -> dict[str, Any]:
        """The JSON object that the model answers with. Raises ModelError.

        It has the schema's required keys. Not every server enforces a schema, so check the values before using them.
        """
        request = Request(system, self._redact(text), schema)
        for wait in RETRY_WAITS:
            try:
                return _parsed(self._send(request), schema)
            except ModelError as error:
                if not error.transient:
                    raise
            time.sleep(wait)
        return _parsed(self._send(request), schema)

    def check(self) -> None:
        """Raise ModelError if the key, the client or the address is missing. Makes no call."""
        self._backend.check()

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        """The estimated cost of so many tokens, in US dollars."""
        return price(self.name, input_tokens, output_tokens) if self._backend.paid else 0.0

    def _send(self, request: Request) -> Reply:
        sent = count_tokens(request.system + request.text + json.dumps(request.schema))
        day, reserved, request = self._reserve(request, sent)
        try:
            reply = self._backend.send(request)
        except ModelError as error:
            self._budget.settle(day, 0 if error.billed else -reserved)
            error.args = (self._redact(str(error)),)  # a server may echo the key
            raise
        except (ValueError, LookupError, TypeError, AttributeError):
            self._budget.settle(day, -reserved)
            raise ModelError("the server's answer is not a model's reply: check its address and the key") from None
        used = reply.input_tokens or sent, reply.output_tokens or count_tokens(reply.text)
        self._budget.settle(day, (reply.cost or self.cost(*used)) - reserved, *used)
        if reply.ending == "truncated" and request.max_tokens < MAX_OUTPUT_TOKENS:
            message = "the reply was truncated at the daily cap: wait for tomorrow, or raise `capture.daily_cap`"
            raise CapReachedError(message, billed=True)
        return reply

    def _reserve(self, request: Request, sent: int) -> tuple[str, float, Request]:
        """Set the call's worst case aside, having limited its reply to what the cap can still pay for."""
        question, repeats = self.cost(round(sent * _INPUT_MARGIN), 0), self._backend.repeats
        lengths = min(_SHORTEST_REPLY + sent // 10, MAX_OUTPUT_TOKENS), MAX_OUTPUT_TOKENS
        least, most = (repeats * (question + self.cost(0, length)) for length in lengths)
        day, reserved = self._budget.reserve(least, most)
        if reserved < most:
            request = request._replace(max_tokens=int((reserved / repeats - question) / self.cost(0, 1)))
        return day, reserved, request._replace(max_dollars=reserved / repeats)


def for_store(store: "Store") -> Model | None:
    """The model that the user chose for this project, or None when the extractor is `rules`."""
    settings = store.settings
    if settings.extractor == "rules":
        return None
    return Model(settings.model, _backend(settings), Budget(store.home, settings.daily_cap), store.scanner.redact)


def _backend(settings: Settings) -> Backend:
    if settings.extractor == "anthropic":
        from memvault.model.anthropic_api import AnthropicApi

        return AnthropicApi(settings.model, settings.api_key_env)
    if settings.extractor == "claude-cli":
        from memvault.model.claude_cli import ClaudeCli

        return ClaudeCli(settings.model)
    from memvault.model.openai_compatible import OpenAiCompatible

    return OpenAiCompatible(settings.model, settings.api_key_env, settings.base_url)


def _parsed(reply: Reply, schema: dict[str, Any]) -> dict[str, Any]:
    if reply.ending == "refused":
        raise ModelError("the model refused to answer: try another `model`", billed=True)
    if reply.ending == "truncated":
        raise TruncatedError("the model's reply was truncated: try again, or another `model`", billed=True)
    text = reply.text.rpartition("</think>")[2] if reply.text.lstrip().startswith("<think>") else reply.text
    try:
        data = json.loads(text[text.index("{") : text.rindex("}") + 1])  # local models add a code fence
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or not data.keys() >= set(schema.get("required", ())):
        raise ModelError("the model's reply is not the JSON that was asked for: try another `model`", billed=True)
    return data
