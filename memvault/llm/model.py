"""Ask a backend safely: without secrets, within the cap, with a few retries, and for a reply that fits the schema."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from memvault.llm.backend import MAX_OUTPUT_TOKENS, Backend, CapReachedError, ModelError, Reply, Request, TruncatedError
from memvault.llm.budget import Budget, Prices
from memvault.system.config import Settings
from memvault.text import count_tokens

if TYPE_CHECKING:
    from memvault.vault.store import Store

RETRY_WAITS = (1, 4)  # seconds
_LONGEST_WAIT = 60  # a server that asks for more is tried again with the queue
_INPUT_MARGIN = 1.5  # the provider may count more tokens than we do
_SHORTEST_REPLY = 800  # tokens, plus a fifth of the question; with room for less, a call would be wasted


class Model:
    """A language model that gives structured replies."""

    def __init__(
        self, name: str, backend: Backend, budget: Budget, redact: Callable[[str], str], prices: Prices | None = None
    ) -> None:
        self.name = name
        self._prices = prices or Prices.assumed(name)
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
                if not error.transient or error.retry_after > _LONGEST_WAIT:
                    raise
                time.sleep(max(wait, error.retry_after))
        return _parsed(self._send(request), schema)

    def check(self) -> None:
        """Raise ModelError if the key, the client or the address is missing. Makes no call."""
        self._backend.check()

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        """The estimated cost of so many tokens, in US dollars."""
        return self._prices.cost(input_tokens, output_tokens)

    def _send(self, request: Request) -> Reply:
        sent = count_tokens(request.system + request.text + json.dumps(request.schema))
        day, reserved, request = self._reserve(request, sent)
        try:
            reply = self._backend.send(request)
        except ModelError as error:
            self._budget.settle(day, 0 if error.billed else error.dollars - reserved)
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
        lengths = min(_SHORTEST_REPLY + sent // 5, MAX_OUTPUT_TOKENS), MAX_OUTPUT_TOKENS
        least, most = (repeats * (question + self.cost(0, length)) for length in lengths)
        try:
            day, reserved = self._budget.reserve(least, most)
        except CapReachedError as error:
            if self._backend.may_be_free:
                error.args = (f"{error}, or state `capture.input_price` and `capture.output_price` (0 if it is free)",)
            raise
        if reserved < most:
            request = request._replace(max_tokens=int((reserved / repeats - question) / self.cost(0, 1)))
        return day, reserved, request._replace(max_dollars=reserved / repeats)


def for_store(store: "Store") -> Model | None:
    """The model that the user chose for this project, or None when the extractor is `rules`."""
    settings = store.settings
    if settings.extractor == "rules":
        return None
    budget = Budget(store.home, settings.daily_cap)
    return Model(settings.model, _backend(settings), budget, store.scanner.redact, _prices(settings))


def _prices(settings: Settings) -> Prices:
    """Stated prices are those of the server at `base_url`. A 0 left from a local model mustn't lift Anthropic's cap."""
    assumed = Prices.assumed(settings.model)
    if settings.extractor != "openai-compatible":
        return assumed
    return Prices(
        assumed.input if settings.input_price is None else settings.input_price,
        assumed.output if settings.output_price is None else settings.output_price,
    )


def _backend(settings: Settings) -> Backend:
    if settings.extractor == "anthropic":
        from memvault.llm.anthropic_api import AnthropicApi

        return AnthropicApi(settings.model, settings.api_key_env)
    if settings.extractor == "claude-cli":
        from memvault.llm.claude_cli import ClaudeCli

        return ClaudeCli(settings.model)
    from memvault.llm.openai_compatible import OpenAiCompatible

    return OpenAiCompatible(settings.model, settings.api_key_env, settings.base_url)


def _parsed(reply: Reply, schema: dict[str, Any]) -> dict[str, Any]:
    if reply.ending == "refused":
        raise ModelError("the model refused to answer: try another `model`", billed=True)
    if reply.ending == "truncated":
        raise TruncatedError("the model's reply was truncated: try again, or another `model`", billed=True)
    after_thinking = reply.text.partition("</think>")[2]  # a chat template may have written the opening tag itself
    for text in (after_thinking, reply.text) if reply.ending != "invalid" else ():
        with suppress(ValueError, RecursionError):
            data: dict[str, Any] = json.loads(text[text.index("{") : text.rindex("}") + 1])  # without a code fence
            if data.keys() >= set(schema.get("required", ())):
                return data
    raise ModelError("the model's reply is not the JSON that was asked for: try another `model`", billed=True)
