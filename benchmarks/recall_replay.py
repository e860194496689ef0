"""What recall does for a real project's conversations when it is given every labelled fact, in one process.

    python -m benchmarks.recall_replay REPLAY_PY SET [--home DIR] [--model NAME]

REPLAY_PY is the replay tool, which reads and scores the labelled history SET. The rows:

    memvault       as the tool's --given, but without starting a process for each hook
    newest         the simple baseline: the newest facts up to 1,000 tokens, and nothing after the start
    padded, older  with 2,000 more memories, all older than the project's own
    padded, mixed  with 2,000 more memories that arrive between the conversations

The padding is made up from word lists, of every type, and is never needed.
"""

import argparse
import random
import runpy
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from json import loads
from pathlib import Path
from typing import Any

from benchmarks.retrieval import arguments
from memvault import Project
from memvault.agents.hook import events
from memvault.memory import codec
from memvault.memory.record import Memory, derived_id
from memvault.system import config, files
from memvault.system.git import Git
from memvault.text import count_tokens
from memvault.text.clock import now

Json = dict[str, Any]
PADDING = 2000
_TYPES = {"fact": 35, "decision": 30, "gotcha": 20, "todo": 10, "preference": 5}
_SUBJECTS = "billing search export upload session avatar invoice report queue cache audit login webhook branch".split()
_PARTS = "worker table endpoint client job index template test config handler schema script hook command".split()
_CLAIMS = (
    "retries {n} times before it gives up, because the {other} is often slow in the morning",
    "was moved out of the {other} in release {n}, so that each can be changed alone",
    "fails when the {other} has more than {n} entries; split the work into batches first",
    "should be reviewed together with the {other}, as the two share {n} fields",
    "keeps its results for {n} minutes, and the {other} must clear them after a change",
)


def recorded(tool: Json, labels: Json, read: Any, folder: Path) -> list[tuple[str, list[Json]]]:
    """Each conversation's branch and hook events, with the line from which the model would see an answer."""
    conversations: list[tuple[str, list[Json]]] = []

    class Recorder(tool["Stage"]):  # type: ignore[misc]
        def run(self, *argv: str, **_: Any) -> None:
            if argv[1] == "checkout":
                conversations.append((argv[-1], []))

        def fire(self, session: str, line: int, event: str, subject: str = "", **fields: Any) -> None:
            if event == "SessionStart" or event in events.RECALL_EVENTS:
                conversations[-1][1].append({"session_id": session, "hook_event_name": event, "line": line, **fields})

    stage = Recorder(folder, folder)
    for conversation in labels["conversations"]:
        stage.play(conversation["session"], read(conversation))
    return conversations


def padding() -> Iterator[tuple[str, str]]:
    """Types and texts without end."""
    chance = random.Random(0)
    while True:
        one, other = (f"{chance.choice(_SUBJECTS)} {chance.choice(_PARTS)}" for _ in range(2))
        claim = chance.choice(_CLAIMS).format(n=chance.randrange(2, 999), other=other)
        yield chance.choices(list(_TYPES), list(_TYPES.values()))[0], f"The {one} {claim}."


class Run:
    """One pass over a history."""

    def __init__(self, scratch: Path, options: argparse.Namespace) -> None:
        self.root = Path(tempfile.mkdtemp(dir=scratch)).resolve() / "project"
        self.root.mkdir()
        Git(self.root).run("init", "-q")
        home = self.root.with_name("home")
        config.save(home, "embeddings.model", options.model)
        (home / "models").symlink_to(options.home.resolve() / "models")
        self.project = Project.init(self.root, "replay", home=home)
        self.store = self.project.store
        self.told: list[Json] = []
        self._clock = map(now, count(int(time.time()) - 100_000))

    def add(self, type: str, text: str) -> None:
        """Save a memory, or note that it was said again, a second after the last."""
        memory = Memory(derived_id(text), type, codec.title_from(text), text, created=next(self._clock))
        file = self.store.paths["private"] / codec.file_name(memory)
        if file.exists():
            self.store.usage.seen([memory.id], memory.created)
        else:
            files.write_atomic(file, codec.render(memory), durable=False)

    def converse(self, branch: str, conversation: list[Json]) -> None:
        """Answer each event as the server would, and the start as the hook would."""
        (self.root / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")
        time.sleep(0.03)  # until the files count as settled
        with self.project.at_once():
            self.project.catch_up()
            for event in conversation:
                answers: list[bytes] = []
                event = event | {"cwd": str(self.root)}  # noqa: PLW2901
                semantic = event["hook_event_name"] != "SessionStart"
                events.recall(self.project, event, str(self.root), answers.append, semantic=semantic)
                if text := loads(answers[0] or "{}").get("hookSpecificOutput", {}).get("additionalContext"):
                    self.told.append(_told(event, text))


def _told(event: Json, text: str) -> Json:
    line, given = event.get("seen_at") or event["line"], event.get("prompt") or event.get("tool_input")
    told = {"session": event["session_id"], "event": event["hook_event_name"], "line": line, "input": given}
    return told | {"text": text, "stopped": False}


def replay(run: Run, labels: Json, conversations: list[tuple[str, list[Json]]], older: int, mixed: int) -> list[Json]:
    """All that the conversations are told."""
    pads = padding()
    for _ in range(older):
        run.add(*next(pads))
    for branch, conversation in conversations:
        run.converse(branch, conversation)
        session = conversation[0]["session_id"]
        needs = [need for need in labels["needs"] if need["session"] == session and need["kind"] != "would help"]
        again = {id for need in needs for id in need["facts"]}
        new = [
            (fact["type"], fact["text"])
            for fact in labels["facts"]
            if fact["session"] == session or fact["id"] in again
        ]
        extra = [next(pads) for _ in range(mixed // len(conversations))]
        for memory in sorted(new + extra, key=lambda memory: derived_id(memory[1])) if extra else new:
            run.add(*memory)
    return run.told


def newest(labels: Json, budget: int = 1000) -> Iterator[Json]:
    """What the simple baseline tells each conversation."""
    earlier: list[str] = []
    for conversation in labels["conversations"]:
        text = ""
        for fact in reversed(earlier):
            if count_tokens(longer := f"{text}\n- {fact}") <= budget:
                text = longer
        yield _told({"session_id": conversation["session"], "hook_event_name": "SessionStart", "line": 0}, text)
        earlier += [fact["text"] for fact in labels["facts"] if fact["session"] == conversation["session"]]


def main() -> None:
    options = arguments(__doc__, "tool", "data")
    tool = runpy.run_path(str(options.tool))
    labels, read = tool["read_set"](options.data)

    def report(name: str, told: list[Json]) -> None:
        figures = tool["score"](labels, told, [])
        print(
            f"{name:15}",
            tool["describe"]({key: figures[key] for key in ("needs", "apt", "quiet", "tokens")}),
            flush=True,
        )

    with tempfile.TemporaryDirectory() as folder:
        conversations = recorded(tool, labels, read, Path(folder))
        report("newest", list(newest(labels)))
        for name, older, mixed in (("memvault", 0, 0), ("padded, older", PADDING, 0), ("padded, mixed", 0, PADDING)):
            report(name, replay(Run(Path(folder), options), labels, conversations, older, mixed))


if __name__ == "__main__":
    main()
