"""Finding a project's past conversations with Claude Code and Codex."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from memvault.capture.dialogue import Dialogue
from memvault.capture.ledger import Ledger
from memvault.capture.sources import first_record
from memvault.capture.sources.fields import child, string
from memvault.system import projects
from memvault.system.claude.paths import transcript_folders
from memvault.system.git import Git
from memvault.vault.store import Store


def roots(store: Store) -> list[Path]:
    """The project's checkouts and all their worktrees."""
    found = []
    for checkout in projects.checkouts(store.require_project()):
        found.append(checkout.root)
        if checkout.git_dir:
            lines = Git(checkout.root).run("worktree", "list", "--porcelain", check=False).splitlines()
            found += [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]
    return list(dict.fromkeys(root.resolve() for root in found))


def unread(store: Store, folders: list[Path], agents: Iterable[str]) -> dict[Path, str]:
    """The transcripts that may be the project's and have changed since the last backfill, each with its signature."""
    finders = {"claude-code": _transcripts, "codex": _rollouts}
    signatures = {}
    for file in (file for agent in agents for file in finders[agent](folders)):
        with suppress(OSError):  # the client may be cleaning up
            status = file.stat()
            signatures[file] = f"{status.st_size} {status.st_mtime_ns}"
    with closing(Ledger(store.state)) as ledger:
        return {file: now for file, now in signatures.items() if ledger.stamp("backfill", str(file)) != now}


def belongs(store: Store, conversation: Dialogue, folders: list[Path]) -> bool:
    """Whether a conversation began in this project. Namesakes share a transcript folder, and projects can nest."""
    began_in = next((Path(turn.cwd) for turn in conversation.turns if turn.cwd), None)
    if began_in is None or not any(began_in.resolve().is_relative_to(root) for root in folders):
        return False
    record = projects.locate(store.home, began_in)[0]
    return record.name == store.name if record else not began_in.exists()  # a worktree that has been removed


def _transcripts(folders: list[Path]) -> Iterator[Path]:
    """Claude Code's files that may hold conversations launched in these folders or below. Subagents' are left out."""
    for folder in dict.fromkeys(found for root in folders for found in transcript_folders(root)):
        yield from sorted(file for file in folder.glob("*.jsonl") if not file.name.startswith("agent-"))


def _rollouts(folders: list[Path]) -> Iterator[Path]:
    """Codex files all projects' conversations together by date, so the first line of each is read for its folder."""
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()
    for file in sorted(file for part in ("sessions", "archived_sessions") for file in (home / part).rglob("*.jsonl*")):
        header = child(first_record(file), "payload")
        began_in = string(header, "cwd")
        is_own = began_in and any(Path(os.path.realpath(began_in)).is_relative_to(root) for root in folders)
        if is_own and "subagent" not in child(header, "source"):
            yield file
