"""Time triggers, branches, review and the other features that need more than a vault of plain notes.

    make bench-features ARGS="--sizes 1000 10000"

Beside the team's memories, a fifth as many were captured on 20 unmerged branches. A fifth of those are Chinese, and a
tenth name a command and an error. The checkout has a CLAUDE.md of 200 rules, and the project reads a further vault.
"""

import itertools
import json
import os
import random
import time

from benchmarks import speed, vaults
from memvault import Filter, Project
from memvault.memory import codec
from memvault.memory.record import TYPES, Memory, derived_id
from memvault.system import config, files
from memvault.system.git import Git
from memvault.text.clock import now
from memvault.vault.repository import Vault
from tests.support.mcp_client import McpClient

BRANCHES = 20
FAILURE = "error E0007: the lock of shard 10 was lost\n" + "  at worker.py:12\n" * 40
_CHINESE = "订单 发票 退款 队列 缓存 部署 迁移 索引 日志 权限 超时 重试 必须 不要 改用 之后 检查 删除 接口".split()


def chinese(chance: random.Random) -> str:
    return "，".join("".join(chance.choices(_CHINESE, k=5)) for _ in range(4)) + "。"


def furnish(bench: speed.Bench) -> None:
    chance, git = random.Random(2), Git(bench.checkout)
    commit = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "-m", "Work")
    rules = (f"- {rule}\n" for rule in chance.sample(vaults.sentences(), 200))
    files.write_atomic(bench.checkout / "CLAUDE.md", "# Rules\n\n" + "".join(rules))
    git.run("add", ".")
    git.run(*commit)
    git.run("branch", "-M", "main")
    for number in range(BRANCHES):
        git.run("checkout", "--quiet", "-b", f"feature/work-{number}", "main")
        files.write_atomic(bench.checkout / f"src/module_{number}.py", f"VALUE = {number}\n")
        git.run("add", ".")
        git.run(*commit)
    (other := Vault(bench.folder / "conventions")).create()
    vaults.fill(other, 100)
    config.save(bench.folder / "home", "vaults.read", [str(other.path)])
    with Project.open() as project:
        private = project.store.vault("private")
        for number, english in zip(range(bench.size // 5), vaults.texts(chance), strict=False):
            text, keyed = chinese(chance) if number % 5 == 1 else english, number % 10 == 0
            memory = Memory(
                *(derived_id(f"captured {number}"), chance.choice(TYPES[:5]), codec.title_from(text), text),
                commands=(f"make target-{number}",) * keyed,
                errors=(f"the lock of shard {number} was lost",) * keyed,
                created=now(),
                source={"agent": "claude-code", "turn": "1", "branch": f"feature/work-{number % BRANCHES}"},
            )
            files.write_atomic(private.path / codec.file_name(memory), codec.render(memory), durable=False)
        private.commit_hand_edits()
    bench.run("reindex")


def hooks(bench: speed.Bench, server: str) -> None:
    chance = random.Random(3)

    def shell(event: str, command: str, **fields: object) -> speed.Action:
        return lambda: bench.hook(event, tool_name="Bash", tool_input={"command": command}, **fields)

    def long_prompt() -> None:
        bench.hook("UserPromptSubmit", prompt=" ".join(chance.sample(vaults.sentences(), 8)) + "\n" + FAILURE * 20)

    for name, action in {
        "Command hook, nothing to say": shell("PreToolUse", "ls -l | sort"),
        "Command hook, with a memory": shell("PreToolUse", "cd src && make target-10"),
        "Failure hook, with a memory": shell("PostToolUseFailure", "make", error=FAILURE),
        "Output hook, 1 MB": shell("PostToolUse", "make", tool_response={"stdout": "compiled a file\n" * 65_000}),
        "Subagent hook": lambda: bench.hook("SubagentStart", agent_id="one"),
        "Prompt hook, Chinese": lambda: bench.hook("UserPromptSubmit", prompt=chinese(chance)),
        "Prompt hook, eight sentences and a paste": long_prompt,
    }.items():
        bench.time(f"{name}, {server}", action)


def alone(bench: speed.Bench) -> None:
    hooks(bench, "no server")
    bench.time("SessionStart hook, on a branch", lambda: bench.hook("SessionStart", source="startup"))
    session = json.dumps({"cwd": str(bench.checkout), "session_id": "1"})
    bench.time("`status-line`", lambda: bench.run("status-line", stdin=session))
    with Project.open() as project:
        captured = (memory.id for memory in project.memories(Filter(scopes=("private",))))
        for name, arguments in {
            "stats": lambda: ["stats"],
            "review --json": lambda: ["review", "--json"],
            "share ID": lambda: ["share", "--force", next(captured)],
            "keep ID": lambda: ["keep", next(captured)],
            "conflicts": lambda: ["conflicts"],
            "list --branch": lambda: ["list", "--branch", "feature/work-3"],
            "import --dry-run CLAUDE.md": lambda: ["import", "--dry-run", "CLAUDE.md"],
            "doctor": lambda: ["doctor"],
        }.items():
            bench.time(f"`{name}`", lambda given=arguments: bench.run(*given()), runs=5)
        bench.time("Python `briefing`", project.recall.briefing)
        bench.time("Python `for_command`", lambda: project.recall.for_command("make target-10"))
        bench.time("Python `branch_notes`", project.branch_notes, runs=5)
        bench.time("Python `similar_pairs`", project.similar_pairs, runs=1)


def served(bench: speed.Bench) -> None:
    bench.use_model()
    bench.run("reindex")
    with Project.open() as project:
        ids = itertools.cycle([memory.id for memory in project.memories(Filter(scopes=("private",)))])
    with McpClient(dict(os.environ)) as mcp:
        mcp.call("search", query=bench.query())
        hooks(bench, "server warm")
        save = lambda: (bench.run("add", "--", bench.text()), time.sleep(1))  # noqa: E731
        bench.time("Prompt hook, a second after a save, server warm", bench.prompt, before=save, runs=5)
        bench.time("MCP `get`", lambda: mcp.call("get", id=next(ids)))
        bench.time("MCP `status`", lambda: mcp.call("status"), runs=5)
        bench.time("MCP `update`", lambda: mcp.call("update", id=next(ids), tags=["edited"]), runs=5)
        bench.time("MCP `forget`", lambda: mcp.call("forget", id=next(ids)), runs=5)


if __name__ == "__main__":
    speed.main(__doc__, alone, served, prepare=furnish)
