"""Finding a project's past Claude Code conversations."""

import os
from collections.abc import Iterator
from pathlib import Path

from memvault import projects
from memvault.capture.dialogue import Conversation
from memvault.claude.paths import transcript_folders
from memvault.git import Git
from memvault.store import Store


def roots(store: Store) -> list[Path]:
    """The project's checkouts and all their worktrees."""
    found = []
    for checkout in projects.checkouts(store.require_project()):
        found.append(checkout.root)
        if checkout.git_dir:
            lines = Git(checkout.root).run("worktree", "list", "--porcelain", check=False).splitlines()
            found += [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]
    return list(dict.fromkeys(root.resolve() for root in found))


def transcripts(folders: list[Path]) -> Iterator[Path]:
    """The files that may hold conversations launched in these folders or below. Subagents' are left out."""
    for folder in dict.fromkeys(found for root in folders for found in transcript_folders(root)):
        yield from sorted(file for file in folder.glob("*.jsonl") if not file.name.startswith("agent-"))


def belongs(store: Store, conversation: Conversation, folders: list[Path]) -> bool:
    """Whether a conversation began in this project. Namesakes share a transcript folder, and projects can nest."""
    began_in = next((Path(turn.cwd) for turn in conversation.turns if turn.cwd), None)
    if began_in is None or not any(began_in.resolve().is_relative_to(root) for root in folders):
        return False
    record = projects.locate(store.home, began_in)[0]
    return record.name == store.name if record else not began_in.exists()  # a worktree that has been removed


def signature(file: Path) -> str:
    """What changes whenever a file does."""
    status = os.stat(file)
    return f"{status.st_size} {status.st_mtime_ns}"
