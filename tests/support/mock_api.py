"""A loopback mock of the Anthropic Messages API and of OpenAI-style chat completions.

A script is a list of replies. Each model request takes the first unused reply that matches it, or else `default`.
Every key of a reply is optional:

    text, thinking   the assistant's text and thinking
    tool, input      one tool call; `tools` is a list of such pairs
    stop_reason      such as "max_tokens" or "refusal"; chat completions get the matching `finish_reason`
    when             answer only if this text is in the messages after the last assistant turn
    repeat           don't use the reply up
    input_tokens     the usage to report (a large value provokes auto-compaction)
    delay            seconds to wait first
    status, error    answer with this HTTP error instead

With `tools_only`, a reply without `when` answers only requests that offer tools, so that Claude Code's side
requests (session titles and the like) don't eat the script.
"""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

MESSAGES = "/v1/messages"
CHAT_COMPLETIONS = "/v1/chat/completions"
OUTPUT_TOKENS = 20
FINISH_REASONS = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict | None
    arrived: float  # by time.perf_counter


class MockApi:
    """A running server at `url`. Use it as a context manager, or call `close`."""

    def __init__(self, script=(), *, default="Done.", tools_only=False):
        self.script = list(script)
        self.default = default
        self.tools_only = tools_only
        self.requests = []
        self._lock = threading.Lock()
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def bodies(self):
        """The body of every request made to a model, oldest first."""
        return [request.body for request in self.requests if request.path in (MESSAGES, CHAT_COMPLETIONS)]

    def pick(self, body):
        """Take the scripted reply that answers this request."""
        tail = _text_after_last_reply(body)
        compacting = "summary of the conversation" in tail and "<summary>" in tail
        is_main_request = not self.tools_only or (body.get("tools") and not compacting)
        with self._lock:
            for position, reply in enumerate(self.script):
                if reply["when"] in tail if "when" in reply else is_main_request:
                    return reply if reply.get("repeat") else self.script.pop(position)
        return {"text": "<summary>Mock summary.</summary>" if compacting else self.default}


def strings_in(value):
    """Every string in a JSON value, a line each. Clients move context between roles, so tests search all of it."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(strings_in(item) for item in value)
    return value if isinstance(value, str) else ""


def _text_after_last_reply(body):
    messages = body.get("messages", [])
    replies = [position for position, message in enumerate(messages) if message["role"] == "assistant"]
    return strings_in(messages[replies[-1] + 1 :] if replies else messages)


def _new_id(prefix):
    return prefix + uuid.uuid4().hex[:24]


def _tool_calls(reply):
    return reply.get("tools") or ([reply] if "tool" in reply else [])


def _stop_reason(reply):
    return reply.get("stop_reason") or ("tool_use" if _tool_calls(reply) else "end_turn")


def _message(reply, model):
    content = []
    if "thinking" in reply:
        content.append({"type": "thinking", "thinking": reply["thinking"], "signature": "bW9jaw=="})
    if "text" in reply:
        content.append({"type": "text", "text": reply["text"]})
    for call in _tool_calls(reply):
        content.append({"type": "tool_use", "id": _new_id("toolu_"), "name": call["tool"], "input": _input(call)})
    return {
        "id": _new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": _stop_reason(reply),
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.get("input_tokens", 100),
            "output_tokens": OUTPUT_TOKENS,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
        },
    }


def _input(call):
    return call.get("input", {})


def _chat_completion(reply, model):
    message = {"role": "assistant", "content": reply.get("text")}
    for call in _tool_calls(reply):
        function = {"name": call["tool"], "arguments": json.dumps(_input(call))}
        message.setdefault("tool_calls", []).append({"id": _new_id("call_"), "type": "function", "function": function})
    reason = _stop_reason(reply)
    sent = reply.get("input_tokens", 100)
    return {
        "id": _new_id("chatcmpl-"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": FINISH_REASONS.get(reason, reason)}],
        "usage": {"prompt_tokens": sent, "completion_tokens": OUTPUT_TOKENS, "total_tokens": sent + OUTPUT_TOKENS},
    }


def _streamed_block(block):
    """The empty block that opens a stream, and the deltas that fill it."""
    if block["type"] == "text":
        return {**block, "text": ""}, [{"type": "text_delta", "text": block["text"]}]
    if block["type"] == "thinking":
        return {**block, "thinking": "", "signature": ""}, [
            {"type": "thinking_delta", "thinking": block["thinking"]},
            {"type": "signature_delta", "signature": block["signature"]},
        ]
    return {**block, "input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]


def _events(message):
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        opening, deltas = _streamed_block(block)
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


class _Server(ThreadingHTTPServer):
    def __init__(self, api):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api = api


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or a reply's body waits 40 ms behind its headers

    def log_message(self, *_):
        """Keep the access log out of test output."""

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # a client that timed out or exited
            self.close_connection = True

    def do_POST(self):
        arrived = time.perf_counter()
        raw = self.rfile.read(int(self.headers.get("content-length") or 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path.partition("?")[0], headers, json.loads(raw) if raw else None, arrived)
        self.server.api.requests.append(request)
        if request.path in (MESSAGES, CHAT_COMPLETIONS):
            self._answer(request)
        elif request.path == MESSAGES + "/count_tokens":
            self._send(200, json.dumps({"input_tokens": len(raw) // 4}))
        else:
            self._fail(404, "not_found_error", request.path)

    do_GET = do_HEAD = do_POST

    def _answer(self, request):
        reply = self.server.api.pick(request.body)
        model = request.body["model"]
        time.sleep(reply.get("delay", 0))
        if "status" in reply:
            self._fail(reply["status"], "api_error", reply.get("error", "mock error"))
        elif request.path == CHAT_COMPLETIONS:
            self._send(200, json.dumps(_chat_completion(reply, model)))
        elif request.body.get("stream"):
            events = (
                f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _events(_message(reply, model))
            )
            self._send(200, "".join(events), "text/event-stream")
        else:
            self._send(200, json.dumps(_message(reply, model)))

    def _fail(self, status, kind, message):
        self._send(status, json.dumps({"type": "error", "error": {"type": kind, "message": message}}))

    def _send(self, status, text, content_type="application/json"):
        raw = text.encode()
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(raw)))
        self.send_header("request-id", _new_id("req_"))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(raw)
