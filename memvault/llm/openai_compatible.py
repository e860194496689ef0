"""Any server that speaks OpenAI's chat completions: Ollama, llama.cpp, vLLM and hosted ones."""

import http.client
import json
import os
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from memvault.llm.backend import (
    MAX_OUTPUT_TOKENS,
    TIMEOUT,
    ModelError,
    Reply,
    Request,
    TimedOutError,
    http_error,
    is_local,
    streamed_events,
)

_ENDINGS = {"content_filter": "refused", "length": "truncated"}
_MODEST_REPLY = 4096  # tokens that any server allows
_ANTHROPIC_CREDENTIALS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")


class OpenAiCompatible:
    """Calls the server at `base_url`. Servers differ, so a rejected request is adapted to its error."""

    may_be_free = True
    repeats = 1

    def __init__(self, model: str, key_variable: str, base_url: str) -> None:
        self._model = model
        self._key_variable = key_variable
        self._base_url = base_url.rstrip("/").removesuffix("/chat/completions")
        self._takes_schema = True
        self._limit_name = "max_tokens"
        self._most_tokens = MAX_OUTPUT_TOKENS

    def check(self) -> None:
        """Raise ModelError if there is no usable address."""
        if not self._base_url.lower().startswith(("http://", "https://")):
            raise ModelError("`capture.base_url` is not an http(s) address: set one, such as http://localhost:11434/v1")

    def send(self, request: Request) -> Reply:
        """Make one call."""
        self.check()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_local(self._base_url) else None))
        try:
            with opener.open(self._http_request(request), timeout=TIMEOUT) as response:
                body = response.read().decode(errors="replace")
        except urllib.error.HTTPError as error:
            with error:
                detail = error.read(2000).decode(errors="replace")
            if error.code in (400, 422) and self._adapt(detail):
                return self.send(request)
            retry_after = error.headers.get("Retry-After")
            raise http_error(error.code, detail, "the key that `api_key_env` names", retry_after) from None
        except TimeoutError:
            raise TimedOutError("the model's server") from None
        except (OSError, http.client.HTTPException):
            message = "the model's server can't be reached: start it, or check `capture.base_url`"
            raise ModelError(message, transient=True) from None
        return _reply(streamed_events(body) or [json.loads(body)])

    def _adapt(self, complaint: str) -> bool:
        """Change what the server complains of, for this call and later ones. False if nothing is left to change."""
        if self._takes_schema and ("response_format" in complaint or "json_schema" in complaint):  # DeepSeek
            self._takes_schema = False
        elif self._limit_name == "max_tokens" and "max_completion_tokens" in complaint:  # OpenAI's newer models
            self._limit_name = "max_completion_tokens"
        elif self._most_tokens > _MODEST_REPLY and (self._limit_name in complaint or "context length" in complaint):
            self._most_tokens = _MODEST_REPLY
        else:
            return False
        return True

    def _http_request(self, request: Request) -> urllib.request.Request:
        # Some servers enforce the schema without showing it to the model.
        system = f"{request.system}\n\nReply with one JSON object of this schema:\n{json.dumps(request.schema)}"
        schema = {"name": "reply", "strict": True, "schema": request.schema}
        form = {"type": "json_schema", "json_schema": schema} if self._takes_schema else {"type": "json_object"}
        body = {
            "model": self._model,
            **({self._limit_name: min(request.max_tokens, self._most_tokens)} if request.max_dollars else {}),
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": request.text}],
            "response_format": form,
        }
        url = f"{self._base_url}{'' if urlsplit(self._base_url).path else '/v1'}/chat/completions"
        post = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        if key := self._key():
            post.add_unredirected_header("Authorization", f"Bearer {key}")
        return post

    def _key(self) -> str:
        """The named key, unless it is Anthropic's: `api_key_env` names that one by default."""
        key = os.environ.get(self._key_variable, "").strip()
        anthropic_keys = [os.environ.get(name, "").strip() for name in _ANTHROPIC_CREDENTIALS]
        return "" if key in anthropic_keys or key.startswith("sk-ant-") else key


def _reply(chunks: list[dict[str, Any]]) -> Reply:
    choices = [choice for chunk in chunks for choice in chunk["choices"]]
    parts = [choice.get("message") or choice.get("delta") or {} for choice in choices]
    refused = any(part.get("refusal") for part in parts)
    usage = chunks[-1].get("usage") or {}
    return Reply(
        "".join(part.get("content") or "" for part in parts),
        usage.get("prompt_tokens", 0),
        usage.get("completion_tokens", 0),
        "refused" if refused else _ENDINGS.get(choices[-1].get("finish_reason") or "", ""),
    )
