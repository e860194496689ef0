"""memvault from end to end, with the real command, in a scratch home and without a key.

python -m examples.demo FOLDER
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from examples import example_vault
from memvault.system import files

MARK = ".memvault-demo"


class Demo:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.checkout = folder / "billing"
        kept = {
            name: value for name, value in os.environ.items() if not name.startswith(("CLAUDE", "MEMVAULT", "GIT_"))
        }
        self.environment = kept | {"HOME": str(folder), "MEMVAULT_HOME": str(folder / "home"), "USER": "demo"}

    def quietly(self, *command: object, stdin: str = "") -> str:
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.checkout,
            env=self.environment,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        if done.returncode:
            sys.exit(done.stdout)
        return done.stdout

    def memvault(self, *arguments: str) -> None:
        print(f"$ memvault {shlex.join(arguments)}")
        print(self.quietly(*files.COMMAND, *arguments).replace(f"{self.folder}{os.sep}", f"{self.folder.name}{os.sep}"))

    def hook(self, event: str, session: str, **fields: str) -> None:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.checkout), **fields}
        output = self.quietly(*files.COMMAND, "hook", stdin=json.dumps(payload))
        print(json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else "(nothing)", end="\n\n")


def heading(text: str) -> None:
    print(f"\033[1m{text}\033[0m\n" if sys.stdout.isatty() else f"## {text}\n")


def main(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / MARK).exists():
        sys.exit(f"{folder} holds other things: give the demo a folder of its own")
    shutil.rmtree(folder, ignore_errors=True)
    demo = Demo(folder)
    example_vault.write_project(demo.checkout)
    (folder / MARK).touch()
    shutil.copy(example_vault.EXAMPLES / "conversation.jsonl", folder)
    demo.quietly("git", "init", "--quiet", "--initial-branch=main")
    demo.quietly(*files.COMMAND, "config", "embeddings.model", "none")

    heading("1. Set a project up")
    demo.memvault("init", "--no-install")
    heading("2. A conversation becomes memories, each a Markdown file and a commit")
    demo.memvault("ingest", "../conversation.jsonl")
    demo.memvault("log")
    heading("3. Search finds them")
    demo.memvault("search", "how is money stored?", "--limit", "2")
    heading("4. The next conversation starts with this")
    demo.hook("SessionStart", "next", source="startup")

    example_vault.replay(folder / "home" / "projects" / "billing" / "team")
    heading("5. Now add half a year of a team's memories. A prompt brings those that fit it, and usually none")
    for prompt in ("how often are failed webhooks retried?", "commit this"):
        print(f"> {prompt}")
        demo.hook("UserPromptSubmit", "later", prompt=prompt)
    heading("6. The team's memories are also its documentation")
    demo.memvault("site", "build", "--out", "../site")
    print(f"Open {(folder / 'site' / 'index.html').as_uri()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
