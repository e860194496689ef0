"""Replay the example vault as half a year of commits that end yesterday.

    python -m examples.example_vault CHECKOUT TEAM_VAULT

The memories are in `vault/`, as they finally stand, and the code that they cite is in `billing/`.
"""

import re
import shutil
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from memvault.memory import codec
from memvault.system import files
from memvault.vault.layout import ID_TRAILER
from memvault.vault.repository import Vault

EXAMPLES = Path(__file__).parent
LAST_DAY = date(2026, 12, 22)

# For each memory that has an `updated` key: some of its text as it is now, and as it was first written.
FIRST_DRAFTS = {
    "mlr5k6gkt1": [("\n\nEvery movement of money ends up in [[mtys2qp7dp|the ledger]].", "")],
    "mky2vanjpn": [("about 90 seconds", "about 40 seconds")],
    "m1kr2rg8r5": [
        ("\n\nFormat an amount only at the edge, in templates and API responses.", ""),
        ("pinned: true\n", ""),
    ],
    "mo4gxqzcb2": [("开票失败不影响订单状态，由值班同事在后台重试。", "")],
    "mlgk8ia2pw": [("status: done\n", "")],
    "mwnsaagokl": [("tried 8 times", "tried 5 times"), ("it pages on-call", "it is logged and dropped")],
}


class Step(NamedTuple):
    """One commit."""

    time: str
    author: str
    message: str
    path: str
    text: str


def write_project(folder: Path) -> None:
    """Copy the code that the memories cite into a checkout."""
    shutil.copytree(EXAMPLES / "billing", folder, dirs_exist_ok=True)


def replay(team_vault: Path, last_day: date | None = None) -> None:
    """Commit the memories to an existing vault, each by its author and on its day. All dates move together."""
    vault = Vault(team_vault)
    shift = (last_day or date.today() - timedelta(days=1)) - LAST_DAY
    with vault.locked():
        for step in sorted(_steps(shift)):
            files.write_atomic(vault.file(step.path), step.text, durable=False)
            stamp = {"GIT_AUTHOR_DATE": step.time, "GIT_COMMITTER_DATE": step.time}
            author = {"GIT_AUTHOR_NAME": step.author, "GIT_AUTHOR_EMAIL": "team@example.com"}
            vault.git.run("add", "--", step.path)
            vault.git.run(*vault.commit_options, "commit", "--quiet", "--message", step.message, env=stamp | author)


def _steps(shift: timedelta) -> Iterator[Step]:
    for file in (EXAMPLES / "vault" / "memories").rglob("*.md"):
        path = file.relative_to(EXAMPLES / "vault").as_posix()
        text = re.sub(r"\d{4}-\d\d-\d\d", lambda day: str(date.fromisoformat(day[0]) + shift), files.read_text(file))
        memory = codec.parse(text, path)
        about = f"{memory.type}: {memory.title}\n\n{ID_TRAILER}: {memory.id}"
        draft = re.sub(r"updated: .*\n", "", text)
        for final, first in FIRST_DRAFTS.get(memory.id, ()):
            draft = draft.replace(final, first)
        yield Step(memory.created, memory.author, f"Add {about}", path, draft)
        if memory.updated:
            yield Step(memory.updated, memory.author, f"Update {about}", path, text)


if __name__ == "__main__":
    checkout, team = map(Path, sys.argv[1:])
    write_project(checkout)
    replay(team)
