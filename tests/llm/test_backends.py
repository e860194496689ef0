"""One contract for the three backends, then what is particular to each."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memvault import Project
from memvault.llm import Budget, CapReachedError, Model, ModelError, TruncatedError, for_store
from memvault.llm.anthropic_api import AnthropicApi
from memvault.llm.backend import http_error
from memvault.llm.budget import Prices
from memvault.llm.claude_cli import ClaudeCli
from memvault.llm.openai_compatible import OpenAiCompatible
from memvault.secrets import Scanner
from memvault.system import config
from tests.support import mock_api
from tests.support.client import API_KEY, find_client

NAME = "claude-sonnet-5-6"
SCHEMA = {
    "type": "object",
    "properties": {"answer": {"type": "string"}},
    "required": ["answer"],
    "additionalProperties": False,
}
ANSWER = {"answer": "是的"}
every_backend = pytest.mark.parametrize("kind", ["anthropic", "openai", "cli"])


@pytest.fixture
def api(monkeypatch, tmp_path):
    with mock_api.MockApi() as api:
        for name in [name for name in os.environ if name.startswith(("ANTHROPIC", "CLAUDE"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / ".claude"))
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", API_KEY)
        monkeypatch.setattr("memvault.llm.model.RETRY_WAITS", (0, 0))
        yield api


@pytest.fixture
def make(api, tmp_path, monkeypatch):
    def make(kind, cap=1.0, key_variable="ANTHROPIC_API_KEY"):
        if kind == "cli":
            monkeypatch.setenv("PATH", f"{find_client().parent}{os.pathsep}{os.environ['PATH']}")
        backend = {
            "anthropic": AnthropicApi(NAME, key_variable),
            "openai": OpenAiCompatible(NAME, key_variable, api.url),
            "cli": ClaudeCli(NAME),
        }[kind]
        return Model(NAME, backend, Budget(tmp_path, cap), Scanner(terms=("Bluebird",)).redact)

    return make


def answer(kind):
    return {"tool": "StructuredOutput", "input": ANSWER} if kind == "cli" else {"text": json.dumps(ANSWER)}


@every_backend
def test_a_reply_is_parsed_and_counted_and_no_secret_is_sent(kind, api, make, tmp_path):
    api.script = [answer(kind)]
    assert make(kind).ask("Be brief.", "/clear 问题 about Bluebird", SCHEMA) == ANSWER
    sent = mock_api.strings_in(api.bodies[0])
    assert "Be brief." in sent
    assert "/clear 问题 about" in sent
    assert "Bluebird" not in sent
    usage = Budget(tmp_path, 1).today()
    assert usage["calls"] == 1
    assert usage["input_tokens"] >= 100
    assert usage["dollars"] < 0.01


@every_backend
@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"status": 401}, "credentials"),
        ({"status": 402}, "no credit"),
        ({"status": 429}, "rate limit"),
        ({"text": "No.", "stop_reason": "refusal"}, "refused"),
        ({"text": '{"answer": "', "stop_reason": "max_tokens"}, "truncated"),
        ({"text": "You have hit your limit."}, "not the JSON"),
    ],
)
def test_each_failure_names_its_reason_after_a_bounded_number_of_calls(kind, reply, reason, api, make):
    api.script = [reply | {"repeat": True}]
    with pytest.raises(ModelError, match=reason) as failure:
        make(kind).ask("Be brief.", "text", SCHEMA)
    assert isinstance(failure.value, TruncatedError) == (reason == "truncated")
    assert 1 <= len(api.bodies) <= 6


@pytest.mark.parametrize("kind", ["anthropic", "openai"])
def test_a_passing_failure_is_retried_and_costs_nothing(kind, api, make, tmp_path):
    api.script = [{"status": 529}, answer(kind)]
    assert make(kind).ask("Be brief.", "text", SCHEMA) == ANSWER
    assert Budget(tmp_path, 1).today()["dollars"] < 0.01


def test_a_server_that_streams_unasked_is_understood(api, make, monkeypatch):
    pick = api.pick
    monkeypatch.setattr(api, "pick", lambda body: body.update(stream=True) or pick(body))
    api.script = [answer("anthropic")]
    assert make("anthropic").ask("Be brief.", "text", SCHEMA) == ANSWER


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_a_local_model_may_think_aloud_and_fence_its_reply(opening, api, make):
    api.script = [{"text": f'{opening}{{"answer": "hm"}}</think>\n```json\n{json.dumps(ANSWER)}\n```'}]
    assert make("openai").ask("Be brief.", "text", SCHEMA) == ANSWER


def test_a_reply_may_quote_the_thinking_tag(api, make):
    api.script = [{"text": '{"answer": "strip </think> first"}'}]
    assert make("openai").ask("Be brief.", "text", SCHEMA) == {"answer": "strip </think> first"}


def test_a_reply_that_failed_its_schema_is_discarded(api, make):
    api.script = [answer("anthropic") | {"stop_reason": "schema_enforcement_failed"}]
    with pytest.raises(ModelError, match="not the JSON"):
        make("anthropic").ask("Be brief.", "text", SCHEMA)


@pytest.mark.parametrize("kind", ["anthropic", "cli"])
@pytest.mark.parametrize(("cap", "effort"), [(1, "medium"), (0.05, "low")])
def test_the_effort_suits_the_room_for_a_reply(kind, cap, effort, api, make):
    api.script = [answer(kind)]
    make(kind, cap).ask("Be brief.", "text", SCHEMA)
    assert api.bodies[0]["output_config"]["effort"] == effort


@pytest.mark.parametrize(
    ("kind", "complaint", "key", "value"),
    [
        ("anthropic", "This model does not support the effort parameter.", "output_config", "{'format'"),
        ("openai", "This response_format type is unavailable now", "response_format", "{'type': 'json_object'}"),
        ("openai", "'max_tokens' is not supported. Use 'max_completion_tokens'.", "max_completion_tokens", "16000"),
        ("openai", "Invalid max_tokens value, the valid range is [1, 8192]", "max_tokens", "4096"),
    ],
)
def test_a_request_is_adapted_to_what_the_server_takes(kind, complaint, key, value, api, make):
    api.script = [{"status": 400, "error": complaint}, answer(kind) | {"repeat": True}]
    model = make(kind)
    assert [model.ask("Be brief.", "text", SCHEMA) for _ in range(2)] == [ANSWER, ANSWER]
    assert api.bodies[0] != api.bodies[1] == api.bodies[2]
    assert str(api.bodies[1][key]).startswith(value)

    api.script = [{"status": 400, "error": complaint, "repeat": True}]
    with pytest.raises(ModelError, match="rejected"):
        model.ask("Be brief.", "text", SCHEMA)


def add_header(monkeypatch, name, value):
    end = mock_api._Handler.end_headers
    monkeypatch.setattr(mock_api._Handler, "end_headers", lambda self: (self.send_header(name, value), end(self)))


@pytest.mark.parametrize("kind", ["anthropic", "openai"])
@pytest.mark.parametrize(("seconds", "waits"), [("7", [7, 7]), ("soon", []), ("3600", [])])
def test_a_server_is_given_the_time_that_it_asks_for(kind, seconds, waits, api, make, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    add_header(monkeypatch, "Retry-After", seconds)
    api.script = [{"status": 429, "repeat": True}]
    with pytest.raises(ModelError, match="rate limit"):
        make(kind).ask("Be brief.", "text", SCHEMA)
    assert list(filter(None, slept)) == waits
    assert len(api.bodies) == (1 if seconds == "3600" else 3)


def test_the_time_to_try_again_may_be_a_date():
    in_an_hour = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(time.time() + 3600))
    assert 3000 < http_error(429, "", "", in_an_hour).retry_after <= 3600


def test_the_key_follows_no_redirect(api, make, monkeypatch):
    with mock_api.MockApi() as other:
        add_header(monkeypatch, "Location", other.url + mock_api.MESSAGES)
        api.script = [{"status": 307}]
        with pytest.raises(ModelError, match="307"):
            make("anthropic").ask("Be brief.", "text", SCHEMA)
        assert not other.requests


@pytest.mark.parametrize(("variable", "gateways_token"), [("MY_KEY", ""), ("ANTHROPIC_API_KEY", "its-own")])
def test_a_gateway_gets_only_its_own_key(variable, gateways_token, api, make, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", gateways_token)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway-Token: also-its-own")
    with mock_api.MockApi([answer("anthropic")]) as anthropic:
        monkeypatch.setattr("memvault.llm.anthropic_api._ANTHROPIC", anthropic.url)
        monkeypatch.setenv(variable, "whose-is-this")
        with pytest.raises(ModelError, match="not Anthropic's"):
            make("anthropic", key_variable=variable).ask("Be brief.", "text", SCHEMA)
        monkeypatch.setenv(variable, "sk-ant-dummy")
        make("anthropic", key_variable=variable).ask("Be brief.", "text", SCHEMA)
    (request,) = anthropic.requests
    assert "sk-ant-dummy" in json.dumps(request.headers)
    assert "its-own" not in json.dumps(request.headers)
    assert not api.requests


@pytest.mark.parametrize("named_in", ["environment", "settings"])
def test_the_client_gives_a_gateway_its_key_and_not_the_login(named_in, api, make, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-login")
    if named_in == "settings":
        monkeypatch.delenv("ANTHROPIC_BASE_URL")
        (tmp_path / ".claude").mkdir()
        (tmp_path / ".claude" / "settings.json").write_text(json.dumps({"env": {"ANTHROPIC_BASE_URL": api.url}}))
    api.script = [answer("cli")]
    make("cli").ask("Be brief.", "text", SCHEMA)
    assert api.requests[-1].headers["x-api-key"] == API_KEY
    assert "dummy-login" not in json.dumps([request.headers for request in api.requests])


def test_a_login_that_hooks_would_not_get_is_no_login(api, make, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(ModelError, match="hooks don't get CLAUDE_CODE_OAUTH_TOKEN"):
        make("cli").ask("Be brief.", "text", SCHEMA)
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-login")
    with pytest.raises(ModelError, match="hooks don't get CLAUDE_CODE_OAUTH_TOKEN"):
        make("cli").check()


def test_a_failure_on_the_clients_second_turn_is_retried_and_its_first_is_counted(api, make, tmp_path):
    api.script = [{"text": "Hm.", "input_tokens": 10_000}, {"status": 529}, answer("cli")]
    assert make("cli").ask("Be brief.", "text", SCHEMA) == ANSWER
    spent = Budget(tmp_path, 1).today()
    assert spent["calls"] == 2
    assert 0.02 < spent["dollars"] < 0.03


@every_backend
def test_a_refused_connection_is_retried(kind, api, make, tmp_path):
    api.close()
    with pytest.raises(ModelError, match="reach"):
        make(kind).ask("Be brief.", "text", SCHEMA)
    assert Budget(tmp_path, 1).today()["calls"] == 3


def test_a_server_is_free_only_if_the_user_says_so(api, checkout):
    home = Project.init(checkout, extractor="openai-compatible").store.home
    config.save(home, "capture.base_url", api.url)
    config.save(home, "capture.daily_cap", 0)
    api.script = [answer("openai")]
    with pytest.raises(CapReachedError, match="input_price"):
        for_store(Project.open(checkout).store).ask("Be brief.", "text", SCHEMA)
    for key in ("capture.input_price", "capture.output_price"):
        config.save(home, key, 0)
    project = Project.open(checkout)
    assert for_store(project.store).ask("Be brief.", "text", SCHEMA) == ANSWER
    assert "max_tokens" not in api.bodies[0]
    config.save(home, "capture.extractor", "anthropic", project.name)
    assert for_store(Project.open(checkout).store).cost(1_000_000, 1_000_000) == 12


@pytest.mark.parametrize(("value", "sent"), [(API_KEY, None), ("their-own", "Bearer their-own")])
def test_the_anthropic_key_never_goes_to_another_server(value, sent, api, make, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", value)
    api.script = [answer("openai") | {"repeat": True}]
    make("openai").ask("Be brief.", "text", SCHEMA)
    make("openai", key_variable="OTHER_KEY").ask("Be brief.", "text", SCHEMA)
    assert [request.headers.get("authorization") for request in api.requests] == [None, sent]


@pytest.mark.parametrize(("kind", "reason"), [("anthropic", "is not set"), ("cli", "not logged in")])
def test_a_check_finds_missing_credentials_without_a_call(kind, reason, api, make, monkeypatch):
    make(kind).check()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(ModelError, match=reason):
        make(kind).check()
    assert not api.bodies


def test_without_its_key_the_api_is_not_called(api, make):
    with pytest.raises(ModelError, match="MY_KEY is not set"):
        make("anthropic", key_variable="MY_KEY").ask("Be brief.", "text", SCHEMA)
    assert not api.requests


def test_the_client_keeps_its_login_reads_no_file_and_leaves_no_trace(api, make, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-login")
    monkeypatch.setattr("memvault.llm.claude_cli._has_gateway", lambda: False)  # the mock plays Anthropic itself
    (tmp_path / "notes.txt").write_text("CONTENT OF THE FILE")
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude" / "CLAUDE.md").write_text("OWN INSTRUCTIONS")
    hook = {"type": "command", "command": f"touch {tmp_path / 'hook-ran'}"}
    (tmp_path / ".claude" / "settings.json").write_text(json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    api.script = [answer("cli")]

    make("cli").ask("Be brief.", f"look at @{tmp_path / 'notes.txt'} please", SCHEMA)

    request = next(request for request in api.requests if request.path == mock_api.MESSAGES)
    assert request.headers["authorization"] == "Bearer dummy-login"
    assert API_KEY not in json.dumps(request.headers)
    assert "CONTENT OF THE FILE" not in json.dumps(request.body)
    assert "OWN INSTRUCTIONS" not in json.dumps(request.body)
    assert [tool["name"] for tool in request.body["tools"]] == ["StructuredOutput"]
    assert not (tmp_path / "hook-ran").exists()
    assert not list(tmp_path.glob(".claude/projects/**/*.jsonl"))


def test_the_cap_is_checked_before_the_call(api, make):
    api.script = [answer("anthropic") | {"input_tokens": 499_000}]
    make("anthropic").ask("Be brief.", "text", SCHEMA)
    with pytest.raises(CapReachedError, match=r"\$1\.00"):
        make("anthropic").ask("Be brief.", "text", SCHEMA)
    assert len(api.bodies) == 1


def test_a_small_cap_shortens_the_reply_and_is_never_passed(api, make, tmp_path):
    api.script = [answer("anthropic") | {"input_tokens": 3000, "repeat": True}]
    with pytest.raises(CapReachedError):
        for calls in range(20):
            spent = Budget(tmp_path, 0.1).today()["dollars"]
            make("anthropic", cap=0.1).ask("Be brief.", "word " * 2000, SCHEMA)
            assert spent + Prices.assumed(NAME).cost(3000, api.bodies[calls]["max_tokens"]) <= 0.1
    assert calls > 5


@pytest.mark.parametrize("kind", ["anthropic", "cli"])
def test_a_reply_cut_short_by_the_cap_says_so(kind, api, make, tmp_path):
    api.script = [{"text": "{", "stop_reason": "max_tokens", "input_tokens": 7000, "repeat": True}]
    with pytest.raises(CapReachedError, match="daily_cap"):
        make(kind, cap=0.05).ask("Be brief.", "text", SCHEMA)
    assert api.bodies[0]["max_tokens"] < 5000
    assert Budget(tmp_path, 1).today()["dollars"] <= 0.05


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
@pytest.mark.parametrize(
    ("on_help", "otherwise", "reason"),
    [
        (None, None, "not on PATH"),
        ("echo ' -p, --print'", "echo 'error: unknown option' >&2; exit 1", "too old"),
        ("exec /bin/sleep 60", "", "hangs"),
        (":", "exec /bin/sleep 60", "didn't answer"),
        (":", ":", "exit code 0"),
        (":", "echo Hello", "Hello"),
    ],
)
def test_a_client_that_is_missing_old_or_hangs_is_named(on_help, otherwise, reason, api, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for limit in ("TIMEOUT", "_PROBE_TIMEOUT"):
        if "sleep" in ((otherwise if limit == "TIMEOUT" else on_help) or ""):
            monkeypatch.setattr(f"memvault.llm.claude_cli.{limit}", 0.2)
    if on_help:
        cases = f"--help) {on_help};; auth) : >{tmp_path}/prompted;; *) {otherwise};;"
        (tmp_path / "claude").write_text(f"#!/bin/sh\ncase $1 in {cases} esac\n")
        (tmp_path / "claude").chmod(0o755)
    with pytest.raises(ModelError, match=reason):
        Model(NAME, ClaudeCli(NAME), Budget(tmp_path, 1), str).ask("Be brief.", "text", SCHEMA)
    assert not (tmp_path / "prompted").exists()


def test_calls_made_at_once_cannot_pass_the_cap(tmp_path):
    def reserve(_):
        try:
            return bool(Budget(tmp_path, 1).reserve(0.3, 0.3))
        except CapReachedError:
            return False

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(reserve, range(8))) == 3
