"""Replay a project's first conversations with a model as the extractor, from that model's recorded replies.

    python -m benchmarks.recorded_replies SET --record DIR
    python -m benchmarks.recorded_replies SET --replies DIR --replay TOOLS/replay.py [--models DIR] [--keep DIR]

SET holds `labels.json` and the transcripts that it lists. `--record` ingests one conversation after another, and stops
at the first call that has no reply: it writes the request to DIR/NN.prompt.txt and prints that path. Have a model that
sees nothing else answer it in DIR/NN.reply.json, and run it again. `--replies` plays the conversations through the
hooks with `replay.py`, while a loopback server gives those replies, and prints the scores and the cost.

Either way each conversation is extracted when it ends. Tokens are counted by memvault's estimate, without thinking.
"""

import argparse
import gzip
import json
import os
import re
import runpy
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from memvault import Project
from memvault.llm.budget import Prices
from memvault.system import config
from memvault.text import count_tokens
from tests.support.mock_api import MockApi

SETTINGS = {"capture.extractor": "anthropic", "capture.daily_cap": 1000, "capture.min_turns": 10_000}


class Recording(MockApi):
    """Answers each call with the reply that was recorded for the current conversation."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.without_reply: dict[str, Any] = {"status": 400, "error": "no reply is recorded"}
        self.folder = folder
        self.conversation = 0
        self.calls: Counter[int] = Counter()
        self.missing: dict[str, str] = {}  # the request, by the name of its reply
        self.sent = self.received = self.lost_targets = 0
        self.environment = {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "recorded"}

    def pick(self, body: dict[str, Any]) -> dict[str, Any]:
        self.calls[self.conversation] += 1
        call = self.calls[self.conversation]
        name = f"{self.conversation:02}" + (f"-{call}" if call > 1 else "")
        message, schema = body["messages"][0]["content"], json.dumps(body["output_config"]["format"]["schema"])
        request = (
            f"{body['system']}\n# The reply\nOne JSON object of this schema:\n{schema}\n\n# The record\n{message}\n"
        )
        path = self.folder / f"{name}.reply.json"
        if not path.exists():
            self.missing[name] = request
            return self.without_reply
        reply = json.loads(path.read_text())
        text = json.dumps(reply, ensure_ascii=False)
        self.sent += count_tokens(request)
        self.received += count_tokens(text)
        self.lost_targets += sum(id not in message for memory in reply["memories"] for id in memory["targets"])
        return {"text": text}


def transcript(folder: Path, conversation: dict[str, str]) -> str:
    return gzip.decompress((folder / conversation["path"]).read_bytes()).decode()


def record(folder: Path, conversations: list[dict[str, str]], api: Recording) -> str:
    """Ingest until a reply is missing. The vault stays in the recording's folder, so that the next run resumes."""
    work = api.folder / "work"
    home, checkout = work / "home", work / "project"
    os.environ.update(api.environment)
    if not (api.folder / "00.reply.json").exists():
        shutil.rmtree(work, ignore_errors=True)
    if not work.exists():
        checkout.mkdir(parents=True)
        for key, value in {**SETTINGS, "embeddings.model": "none"}.items():
            config.save(home, key, value)
    with Project.init(checkout, extractor="anthropic", home=home) as project:
        for api.conversation, conversation in enumerate(conversations):
            path, done = work / f"{conversation['session']}.jsonl", work / f"{api.conversation:02}.done"
            if done.exists():
                continue
            text = transcript(folder, conversation)
            origin = re.findall(r'"cwd": ?"([^"]+)"', text)[0]
            path.write_text(re.sub(re.escape(origin) + r"(?![\w-])", str(checkout), text))
            answered = done.with_suffix(".answered")  # how many parts of a long conversation are already extracted
            api.calls[api.conversation] = int(answered.read_text()) if answered.exists() else 0
            report = project.capture.ingest(path)
            for name, request in api.missing.items():
                answered.write_text(str(api.calls[api.conversation] - 1))
                (api.folder / f"{name}.prompt.txt").write_text(request)
                return str(api.folder / f"{name}.prompt.txt")
            if report.pending:
                sys.exit(f"conversation {api.conversation:02}: {'; '.join(report.problems)}")
            done.touch()
    return "every reply is recorded"


def restricted(labels: dict[str, Any], count: int) -> dict[str, Any]:
    """The labels of the first conversations."""
    sessions = {conversation["session"] for conversation in labels["conversations"][:count]}
    keys = ("conversations", "facts", "needs", "quiet")
    return {key: [item for item in labels[key] if item["session"] in sessions] for key in keys}


def play(arguments: argparse.Namespace, labels: dict[str, Any], api: Recording) -> str:
    """Replay through the hooks, and describe the scores and the cost."""
    tool = runpy.run_path(str(arguments.replay))
    api.without_reply = {"text": json.dumps({"memories": [], "handoff": None})}  # the replay waits for a failed job

    def read(conversation: dict[str, str]) -> str:
        api.conversation = labels["conversations"].index(conversation)
        return transcript(arguments.set, conversation)

    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        stage = tool["Stage"](folder, Path(sys.executable).parent)
        stage.env |= api.environment
        settings = [f"{key}={value}" for key, value in SETTINGS.items()]
        memories = tool["replay"](stage, labels, read, models=arguments.models, settings=settings)
        (folder / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in stage.events))
        (folder / "memories.json").write_text(json.dumps(memories, ensure_ascii=False, indent=1))
    count, model = len(labels["conversations"]), config.Settings().model
    dollars = Prices.assumed(model).cost(api.sent, api.received)
    return (
        f"{tool['describe'](tool['score'](labels, stage.events, memories))}\n"
        f"a conversation: {api.calls.total() / count:.2f} calls, {api.sent / count:,.0f} tokens in, "
        f"{api.received / count:,.0f} out, ${dollars / count:.3f} with {model}\n"
        f"calls without a recorded reply: {len(api.missing)}; targets that this run didn't show: {api.lost_targets}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--record", type=Path, metavar="DIR")
    mode.add_argument("--replies", type=Path, metavar="DIR")
    parser.add_argument("--replay", type=Path, help="replay.py, which plays and scores a set")
    parser.add_argument("--models", type=Path, help="a home's models folder; without it, search is by keywords")
    parser.add_argument("--keep", type=Path, help="leave the home, the events and the memories here")
    parser.add_argument("--conversations", type=int, default=20)
    arguments = parser.parse_args()
    if arguments.replies and not arguments.replay:
        parser.error("--replies needs --replay")
    labels = restricted(json.loads((arguments.set / "labels.json").read_text()), arguments.conversations)
    with Recording((arguments.record or arguments.replies).resolve()) as api:
        print(record(arguments.set, labels["conversations"], api) if arguments.record else play(arguments, labels, api))


if __name__ == "__main__":
    main()
