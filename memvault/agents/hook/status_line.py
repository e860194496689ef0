"""Claude Code's status line: the user's own, with a count of what memvault has told the conversation."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

from memvault.recall.conversation import Conversation
from memvault.system import config, projects


def compose(raw: bytes, theirs: str | None, home: str | None) -> bytes:
    """The line for the session that `raw` describes. Whatever goes wrong with our part, theirs is shown."""
    own = subprocess.run(theirs, shell=True, input=raw, stdout=subprocess.PIPE, check=False).stdout if theirs else b""
    ours = ""
    with suppress(Exception):
        ours = _ours(json.loads(raw), Path(home) if home else config.default_home())
    return b"  ".join(filter(None, (own.rstrip(), ours.encode()))) + b"\n"


def _ours(session: dict[str, str], home: Path) -> str:
    record, _ = projects.locate(home, Path(session["cwd"]))
    if record is None:
        return ""
    told = Conversation(projects.folder_of(home, record.name) / "state", session["session_id"]).told()
    paused = [f", {kind} paused" for kind in projects.SWITCHES if not projects.is_on(home, record.name, kind)]
    return f"memvault: {len({entry.id for entry in told})} recalled{''.join(paused)}"
