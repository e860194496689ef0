import json
import random

import pytest

from memvault.index import triggers
from memvault.memory.record import Memory
from tests.support.people import imported_by


def bash(command, **fields):
    return {"tool_name": "Bash", "tool_input": {"command": command}, **fields}


def called_up(line, **keys):
    links = triggers.links(Memory(**keys))
    named = triggers.run_by(line, links.get(triggers.NAMED_COMMAND, ()))
    return bool(named or triggers.run_by(line, links[triggers.COMMAND]))


@pytest.mark.parametrize(
    ("key", "runs", "others"),
    [
        (
            "git push",
            ["git push", "git add . && git push -u origin x", "(cd web; CI=1 git -C a push)", "/usr/bin/git push"],
            ["git stash push", "echo git push", "git commit -m 'git push'", "cat <<E\ngit push\nE", "git pushed"],
        ),
        ("git push --force", ["git push origin main --force"], ["git push", "git push --force-with-lease"]),
        ("rm -rf", ["rm -fr x", "sudo rm -r -f x"], ["rm -r x"]),
        ("pnpm test", ["pnpm run test", "pnpm --filter api test:unit | tail"], ["pnpm testing", "npm test"]),
        ("pytest", ["uv run pytest -x", "python -m pytest"], ["pip install pytest"]),
        ("./deploy.sh prod", ["scripts/deploy.sh prod"], ["./deploy.sh staging"]),
        ("deploy.sh", ["bash -x scripts/deploy.sh"], ["bash -n deploy.sh", "cat deploy.sh"]),
        (
            "kubectl delete",
            ["kubectl -n prod delete po x", "kubectl --context=a delete x", "ls | xargs -n 1 -I {} kubectl delete {}"],
            ["kubectl -n prod get delete", "kubectl delete --help", "kubectl delete -h", "xargs echo kubectl delete"],
        ),
        ("kubectl delete -n prod", ["kubectl -n prod delete x", "kubectl delete x -n prod"], ["kubectl delete -n dev"]),
        ("kubectl apply --force", ["kubectl apply --force -f a.yml"], ["kubectl apply -f a.yml"]),
        (
            "docker compose down -v",
            ["docker compose -f dev.yml down -v", "docker-compose down --volumes"],
            ["docker compose -f dev.yml down", "docker compose down --verbose"],
        ),
        ("docker compose rm --force", ["docker compose rm -f"], ["docker compose -f dev.yml rm"]),
        ("git push -f origin main", ["git push origin main --force"], ["git push -f origin x", "git push origin main"]),
        ("git push", ["git -c a=b push", "sudo -u ci git push"], ["git --no-pager stash push", "git branch -d push"]),
        ("git commit --amend", ["git commit -a --amend"], ["git commit -a"]),
        (
            "cargo publish",
            ["cargo +nightly publish", "bash -lc 'cd a && cargo publish'", "find . -exec cargo publish \\;"],
            ["cargo help publish", "bash -c 'echo cargo publish'"],
        ),
        ("mvn deploy", ["mvn clean deploy -DskipTests", "./mvnw deploy"], ["mvn clean install"]),
        ("./gradlew test", ["gradle clean :app:test"], ["./gradlew build -x test"]),
        ("xcodebuild archive", ["xcodebuild -scheme App clean archive"], ["xcodebuild -scheme App build"]),
    ],
)
def test_which_lines_run_a_command(key, runs, others):
    assert [line for line in runs + others if called_up(line, commands=(key,))] == runs


@pytest.mark.parametrize(
    ("text", "runs", "other"),
    [
        ("Run the linter before `git push`.", "git push origin x", "git status"),
        ("Always use pnpm test --run, since watch mode hangs", "pnpm test", "pnpm build"),
        ("跑xcodebuild之前要先關掉模擬器", "xcodebuild -scheme App", "swift build"),
        ("Release so:\n```sh\n$ make dist VERSION=<n>\n```", "make dist", "make"),
        ("`git commit --amend` drops the trailer", "git commit -m x --amend", "git commit -m x"),
        ("Don't ever run `git push --force`", "git push --force", "git push"),
        ("We parse `git status --porcelain`, as `git` is slow", "git status --porcelain -z", "git status"),
    ],
)
def test_commands_are_read_from_the_text(text, runs, other):
    assert called_up(runs, body=text)
    assert not called_up(other, body=text)
    assert not called_up(runs, body=text, commands=("terraform apply",))


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("If git dies with 'fatal: unable to read <hash>', it's the index", "fatal: unable to read 4f2a"),
        ("ECONNREFUSED in tests means that the database is down", "Error: connect ECONNREFUSED 127.0.0.1"),
        ("The noctx linter applies to tests too", "a_test.go:3:7: use CommandContext (noctx)"),
        ("no-floating-promises wants a void", "  3:7  error  Must be awaited  @typescript-eslint/no-floating-promises"),
        ("openLedger takes a tenant now", "a.ts(3,7): error TS2554: openLedger expected 2 arguments"),
        ("出現「找不到簽署憑證」就重新登入", "error: 找不到簽署憑證"),
    ],
)
def test_errors_are_read_from_the_text_and_need_a_failure(project, say, text, output):
    project.add(text)
    assert say("PostToolUse", **bash("cat log", tool_response={"stdout": f"seen once: {output[16:]}"})) == ""
    assert say("PostToolUseFailure", **bash("x", error="Exit code 1\nsomething else")) == ""
    assert text in say("PostToolUseFailure", **bash("x", error=f"Exit code 1\n{output}"))


def test_a_command_brings_its_memory_once_and_grants_nothing(project, fire, say):
    project.add("The remote rejects unsigned tags", commands=["git push"])
    assert say("SessionStart") == say("PreToolUse", **bash("git status")) == ""
    answer = fire("PreToolUse", **bash("make && git push"))
    assert "unsigned tags" in answer["additionalContext"]
    assert "permissionDecision" not in answer
    assert fire("PreToolUse", **bash("git push")) == {}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("PostToolUseFailure", bash("x", error="Exit code 1\nDatabase  is \x1b[1mlocked")),
        ("PostToolUse", bash("x | tail", tool_response={"stdout": "", "stderr": "database is locked"})),
        ("PostToolUse", bash("x", tool_response="database is locked\n")),
        ("UserPromptSubmit", {"prompt": "ugh\n" + "noise\n" * 9000 + "OperationalError: database is locked"}),
    ],
)
def test_an_error_brings_its_memory_once(project, say, name, fields):
    project.add("Stop the dev server first", errors=["database is locked"])
    assert "dev server" in say(name, **fields)
    assert say(name, **fields) == ""


def test_a_file_that_is_only_shown_brings_no_error_unless_it_is_a_log(project, say):
    project.add("Stop the dev server first", errors=["database is locked"])
    shown = {"stdout": "Error: database is locked", "stderr": ""}
    assert say("PostToolUse", **bash("cd docs && cat notes.md | head", tool_response=shown)) == ""
    assert "dev server" in say("PostToolUse", **bash("tail build.log", tool_response=shown))


def test_a_memory_whose_error_appeared_is_briefed_from_then_on(project, say):
    project.add("Stop the dev server first", errors=["database is locked"])
    assert say("SessionStart") == ""
    say("PostToolUseFailure", **bash("x", error="database is locked"))
    assert "dev server" in say("SessionStart", session_id="two")


def test_a_stop_refuses_once_whatever_the_briefing_said(project, fire, say):
    project.add("Others build on main", commands=["git push --force"], stop=True, pinned=True)
    assert "Others build on main" in say("SessionStart")
    assert fire("PreToolUse", **bash("git push")) == {}
    answer = fire("PreToolUse", **bash("git fetch && git push --force"))
    assert answer["permissionDecision"] == "deny"
    assert "Others build on main" in answer["permissionDecisionReason"]
    assert fire("PreToolUse", **bash("git fetch && git push --force")) == {}
    assert fire("PreToolUse", **bash("git push --force", agent_id="helper"))["permissionDecision"] == "deny"


def test_a_stop_that_cannot_be_noted_does_not_refuse_for_ever(project, store, fire):
    project.add("Others build on main", commands=["git push"], stop=True)
    assert "permissionDecision" not in fire("PreToolUse", **bash("git push", session_id=""))
    store.state.mkdir(exist_ok=True)
    (store.state / "conversations").write_text("in the way")
    assert "permissionDecision" not in fire("PreToolUse", **bash("git push"))


def test_a_silent_command_opens_no_project(cli, person, project, checkout):
    project.add("Tags are signed", commands=["git push"], errors=["unsigned tag"])
    assert cli.hook("PreToolUse", **bash("ls")) == cli.hook("PreToolUse", **bash("ls")) == ""
    for name in ("PreToolUse", "PostToolUseFailure"):
        event = {"hook_event_name": name, "cwd": str(checkout), **bash("git status", error="no")}
        assert "memvault.vault.store" not in imported_by(person, "hook", stdin=json.dumps(event))
    assert "Tags are signed" in cli.hook("PreToolUse", **bash("git push"))
    assert "Tags are signed" in cli.hook("PostToolUseFailure", session="two", **bash("x", error="Unsigned tag"))


def test_any_text_gives_keys_that_match_themselves():
    chance = random.Random(0)
    pieces = [*"`'\"\n;|-<>$\\(「」 ", " ", "```", "git", "push", "-C", "--x=", "run", "npx", "错", "''", "E123"]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 14)))
        links = triggers.links(Memory(body=text))
        assert all(key.strip() for keys in links.values() for key in keys)
        triggers.run_by(text, links[triggers.NAMED_COMMAND] + triggers.links(Memory(commands=(text,)))["command"])
        assert triggers.shown_in(text, links[triggers.QUOTED_ERROR]) == links[triggers.QUOTED_ERROR]


def test_a_memory_about_a_routine_command_moves_into_the_briefing(project, say):
    project.add("`go test` skips the integration tests", type="fact")
    project.add("Newer trivia", type="fact", priority=2)
    for session in ("one", "two"):
        assert "skips" not in project.recall.briefing(limit=1).text
        assert "skips" in say("PreToolUse", **bash("go test ./...", session_id=session))
    assert project.recall.briefing(limit=1).reasons == ("about a routine command",)
