"""Time capture and the everyday commands after a year of conversations, beside a project that has had only a few.

    python -m benchmarks.year [--conversations 1500] [--backfill 500] [--runs 5] [--keep DIR]

The conversations are generated, with commands, failures, commits and instructions that return. They are read by
backfills, with the `rules` extractor and search by keywords, and all stay in the archive. A backfill's time is the
CPU time of its processes. The other figures are medians, as in `benchmarks.speed`.
"""

import argparse
import os
import random
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks import vaults
from benchmarks.speed import Bench, table
from memvault import Project
from memvault.capture import queue
from memvault.system import config
from memvault.system.claude.paths import project_dir
from tests.support.transcripts import Transcript

FEW = 10  # the conversations of the new project, and the memories that both begin with
TASKS = ("add", "rename", "remove", "rework", "document", "speed up", "why is there no", "fix")
CHORES = ("commit this", "push and open a PR", "continue", "run the tests", "looks good, thanks", "提交吧")
HABITS = (
    *("open the PR as a draft", "run the linter before you push", "put a line in the changelog", "squash the commits"),
    *("keep the migrations reversible", "use the staging fixtures too", "reply to each comment", "swagger 也同步下"),
)
STATEMENTS = ("Remember that the {} uses {}.", "We decided to keep {} in {}.", "Never mix {} with {}.")
COMMANDS = ("pnpm test", "pytest -q tests/test_{}.py", "make lint", "git status", "grep -rn {} src", "go build ./...")
FAILURES = (  # a command, its error, and the remedy
    ("pnpm test", "Error: connect ECONNREFUSED 127.0.0.1:5432", "docker compose up -d db"),
    ("make deploy", "error: the lock of {} is stale", "make unlock"),
    ("pytest -q", "FAILED tests/test_{}.py::test_total - AssertionError: totals differ", ""),
    ("go build ./...", "src/{}.go:3:7: undefined: strings", ""),
    ("make lint", "src/{}.go:9:2: Error return value is not checked (errcheck)", ""),
)


class Conversations:
    """Writes a project's transcripts where Claude Code would, each on a topic of its own."""

    def __init__(self, checkout: Path) -> None:
        self._checkout = checkout
        self._chance = random.Random(1)
        words = {word for text in vaults.sentences() for word in text.split() if word.isalpha() and len(word) > 4}
        self._words = sorted(filter(str.islower, words))

    def write(self, days_ago: float = 0) -> Path:
        """One conversation of two to twelve exchanges."""
        chance = self._chance
        start = datetime.now(UTC) - timedelta(days_ago) if days_ago else None
        talk = Transcript(self._checkout, f"{chance.getrandbits(64):016x}", start=start)
        topic = chance.sample(self._words, 8)
        for _ in range(chance.randint(2, 12)):
            talk.user(self._prompt(topic))
            for _ in range(chance.randint(1, 3)):
                self._work(talk, chance.choice(topic))
            talk.assistant(next(vaults.texts(chance)))
        talk.bash(f"git commit -m 'Change the {topic[0]}'", "1 file changed").assistant("Committed.")
        return talk.write(project_dir(self._checkout) / f"{talk.session}.jsonl")

    def _prompt(self, topic: list[str]) -> str:
        chance = self._chance
        task = f"{chance.choice(TASKS)} the {' '.join(chance.sample(topic, 3))}"
        statement = chance.choice(STATEMENTS).format(*chance.sample(topic, 2))
        forms = (task, chance.choice(CHORES), f"{task}, and {chance.choice(HABITS)}", statement)
        return chance.choices(forms, (55, 30, 12, 3))[0]

    def _work(self, talk: Transcript, subject: str) -> None:
        chance = self._chance
        talk.assistant(chance.choice(vaults.sentences())).edit(f"src/{subject}.py")
        if chance.random() < 0.9:
            talk.bash(chance.choice(COMMANDS).format(subject), "\n".join(chance.choices(vaults.sentences(), k=5)))
            return
        command, error, remedy = chance.choice(FAILURES)
        talk.bash(command, error.format(subject), is_error=True)
        (talk.bash(remedy, "done") if remedy else talk.edit(f"src/{subject}.py")).bash(command, "ok")


def backfill(bench: Bench, conversations: Conversations, count: int, most: int) -> None:
    """Read a year's conversations, `most` at a time."""
    for first in range(0, count, most):
        last = min(first + most, count)
        for number in range(first, last):
            conversations.write(days_ago=365 * (1 - number / count))
        before = sum(os.times()[:4])
        bench.run("ingest", "--source", "history")
        if count > FEW:
            bench.note(f"Backfill of conversations {first + 1:,} to {last:,}", f"{sum(os.times()[:4]) - before:.1f} s")


def everyday(bench: Bench, conversations: Conversations) -> None:
    """Time what a person meets each day."""
    with Project.open() as project:
        habit = next(memory for memory in reversed(project.memories()) if "habit" in memory.tags)
        written: list[Path] = []

        def queue_turn() -> None:
            """What the Stop hook does after a "remember…", apart from starting the worker."""
            path = conversations.write()
            with path.open("ab") as file:
                request = f"Remember that ticket {path.stem} is blocked."
                file.write(Transcript(bench.checkout, path.stem).user(request).assistant("Noted.").to_bytes())
            for name in (queue.URGENT, queue.ORDINARY):
                queue.add_job(project.store, str(path), name, final=False)

        bench.time(
            "`ingest` of one more conversation",
            lambda: bench.run("ingest", written[-1]),
            before=lambda: written.append(conversations.write()),
        )
        bench.time("The worker after a Stop hook", lambda: bench.run("work"), before=queue_turn)
    bench.run("reindex")
    bench.time("SessionStart hook", lambda: bench.hook("SessionStart", source="startup"), before=bench.settle)
    bench.time("Prompt hook, no server", bench.prompt, before=bench.settle)
    bench.time("`search --dialogue`", lambda: bench.run("search", "--dialogue", bench.query()))
    for arguments in (["ingest", "--source", "history"], ["status"], ["stats"]):
        bench.time(f"`{' '.join(arguments)}`", lambda given=arguments: bench.run(*given))
    bench.time("`why`, of a habit", lambda: bench.run("why", habit.id))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--conversations", type=int, default=1500)
    parser.add_argument("--backfill", type=int, default=500, help="how many conversations one backfill reads")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="build the projects in this folder and leave them, for profiling")
    options = parser.parse_args()
    os.environ.pop("CLAUDE_CONFIG_DIR", None)
    os.environ.pop("CODEX_HOME", None)
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for count in (FEW, options.conversations):
            (folder := Path(options.keep or scratch, str(count)).resolve()).mkdir(parents=True)
            bench = Bench(folder, FEW, options.runs, only="")
            bench.size = count
            config.save(folder / "home", "capture.retention_days", 400)
            conversations = Conversations(bench.checkout)
            backfill(bench, conversations, count, options.backfill)
            everyday(bench, conversations)
            bench.settle()
            results[count] = bench.figures
    print("\n".join(table(results)))


if __name__ == "__main__":
    main()
