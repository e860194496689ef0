"""The Anthropic API, through its SDK."""

import json
import os
from typing import Any

from memvault.model.backend import TIMEOUT, ModelError, Reply, Request, TimedOutError, http_error, streamed_events

_ENDINGS = {"refusal": "refused", "max_tokens": "truncated", "model_context_window_exceeded": "truncated"}


class AnthropicApi:
    """Calls with the key in the variable `key_variable`, and with no other credential that the SDK could find."""

    paid = True
    repeats = 1

    def __init__(self, model: str, key_variable: str) -> None:
        self._model = model
        self._key_variable = key_variable

    def check(self) -> None:
        """Raise ModelError if there is no key."""
        if not self._key():
            raise ModelError(f"{self._key_variable} is not set: export it, or choose another `capture.extractor`")

    def send(self, request: Request) -> Reply:
        """Make one call."""
        self.check()
        import anthropic

        try:
            with anthropic.Anthropic(api_key=self._key(), max_retries=0, timeout=TIMEOUT) as client:
                response = client.messages.with_raw_response.create(
                    model=self._model,
                    max_tokens=request.max_tokens,
                    system=request.system,
                    messages=[{"role": "user", "content": request.text}],
                    output_config={"format": {"type": "json_schema", "schema": request.schema}},
                )
                body = response.http_response.text
        except anthropic.APIStatusError as error:
            raise http_error(error.status_code, error.message, self._key_variable) from None
        except anthropic.APITimeoutError:
            raise TimedOutError("the Anthropic API") from None
        except anthropic.APIConnectionError:
            raise ModelError("the Anthropic API can't be reached: check the network", transient=True) from None
        events = streamed_events(body)
        return _reply(_joined(events) if events else json.loads(body))

    def _key(self) -> str:
        return os.environ.get(self._key_variable, "").strip()


def _reply(message: dict[str, Any]) -> Reply:
    usage = message.get("usage") or {}
    text = "".join(block["text"] for block in message["content"] if block["type"] == "text")
    ending = _ENDINGS.get(message.get("stop_reason") or "", "")
    return Reply(text, usage.get("input_tokens", 0), usage.get("output_tokens", 0), ending)


def _joined(events: list[dict[str, Any]]) -> dict[str, Any]:
    """The message that a stream adds up to."""
    deltas = [event["delta"] for event in events if "delta" in event]
    usages = [event.get("message", event).get("usage") or {} for event in events]
    return {
        "content": [{"type": "text", "text": delta.get("text", "")} for delta in deltas],
        "stop_reason": deltas[-1].get("stop_reason") if deltas else None,
        "usage": {name: count for usage in usages for name, count in usage.items() if count},
    }
