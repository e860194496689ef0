"""The Anthropic API, through its SDK."""

import json
import os
from typing import Any

from memvault.llm.backend import TIMEOUT, ModelError, Reply, Request, TimedOutError, http_error, streamed_events

_ANTHROPIC = "https://api.anthropic.com"
_ENDINGS = {
    "refusal": "refused",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "schema_enforcement_failed": "invalid",
}


class AnthropicApi:
    """Calls with the key in the variable `key_variable`, and with no other credential that the SDK could find."""

    may_be_free = False
    repeats = 1

    def __init__(self, model: str, key_variable: str) -> None:
        self._model = model
        self._key_variable = key_variable
        self._takes_effort = True

    def check(self) -> None:
        """Raise ModelError if there is no key, or it isn't clear whose it is."""
        self.address()

    def address(self) -> str:
        """The server that the key was given for. Raises ModelError.

        ANTHROPIC_BASE_URL is Claude Code's gateway, and gets only the key that Claude Code uses there.
        """
        if not self._key():
            raise ModelError(f"{self._key_variable} is not set: export it, or choose another `capture.extractor`")
        gateway = _gateway()
        is_gateways = self._key_variable == "ANTHROPIC_API_KEY" and not os.environ.get("ANTHROPIC_AUTH_TOKEN")
        if is_gateways or gateway == _ANTHROPIC:
            return gateway
        if self._key().startswith("sk-ant-"):
            return _ANTHROPIC
        raise ModelError(
            f"the key in {self._key_variable} is not Anthropic's, and ANTHROPIC_BASE_URL has its own: "
            "name an Anthropic key in `api_key_env`, or reach the gateway with the `claude-cli` extractor"
        )

    def send(self, request: Request) -> Reply:
        """Make one call."""
        address = self.address()
        import anthropic

        try:
            body = self._post(address, request)
        except anthropic.APIStatusError as error:
            if self._takes_effort and error.status_code == 400 and "effort" in error.message:  # an older model
                self._takes_effort = False
                return self.send(request)
            retry_after = error.response.headers.get("retry-after")
            raise http_error(error.status_code, error.message, self._key_variable, retry_after) from None
        except anthropic.APITimeoutError:
            raise TimedOutError("the Anthropic API") from None
        except anthropic.APIConnectionError:
            raise ModelError("the Anthropic API can't be reached: check the network", transient=True) from None
        events = streamed_events(body)
        return _reply(_joined(events) if events else json.loads(body))

    def _post(self, address: str, request: Request) -> str:
        import anthropic

        output: Any = {"format": {"type": "json_schema", "schema": request.schema}}
        http = anthropic.DefaultHttpxClient(follow_redirects=False)  # a redirect would take the key along
        with anthropic.Anthropic(
            api_key=self._key(), base_url=address, max_retries=0, timeout=TIMEOUT, http_client=http
        ) as client:
            response = client.messages.with_raw_response.create(
                model=self._model,
                max_tokens=request.max_tokens,
                system=request.system,
                messages=[{"role": "user", "content": request.text}],
                output_config=output | ({"effort": request.effort} if self._takes_effort else {}),
                extra_headers=dict.fromkeys(_headers_for_another(address), anthropic.omit),
            )
            return response.http_response.text

    def _key(self) -> str:
        return os.environ.get(self._key_variable, "").strip()


def _gateway() -> str:
    return os.environ.get("ANTHROPIC_BASE_URL", "").strip().rstrip("/") or _ANTHROPIC


def _headers_for_another(address: str) -> list[str]:
    """The SDK adds ANTHROPIC_CUSTOM_HEADERS, which may hold a gateway's token, to a call to any server."""
    if address == _gateway():
        return []
    return [line.partition(":")[0].strip() for line in os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()]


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
