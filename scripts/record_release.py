"""Record what users of a release rely on, for tests/released: `python scripts/record_release.py DOCS OUTPUT`.

Run it with the interpreter of that release, from outside any clone. It uses the release as a person would, and packs
the home, the agents' settings, a backup and `surface.json`: the documented API, the commands, and their JSON output.
"""

import inspect
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

import click

from memvault import Project
from memvault.cli import cli

ROOT = Path(tempfile.gettempdir(), "release")
PLACEHOLDERS = {str(Path(sys.executable).parent): "@BIN@", str(ROOT): "@ROOT@"}
JSON_COMMANDS = [
    *(["list", "--all"], ["search", "money"], ["search", "--dialogue", "Fridays"], ["status"], ["projects"], ["log"]),
    *(["show", "ID"], ["why", "ID"], ["diff"], ["verify", "ID"], ["lint"], ["review"], ["conflicts"], ["scan"]),
    *(["config"], ["doctor"], ["inject"], ["compact", "--dry-run"]),
]
SAID = [
    "Remember that deploys go out on Fridays.",
    "Never use tabs in YAML files.",
    "Remember the ledger is append-only.",
]


def run(*command: object, check: bool = True) -> str:
    environment = {"HOME": str(ROOT), "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "LANG": "C.UTF-8"}
    arguments = {"cwd": ROOT / "shop", "env": environment, "stdin": subprocess.DEVNULL, "text": True}
    return subprocess.run(list(map(str, command)), capture_output=True, check=check, **arguments).stdout


def use() -> str:
    """Leave something of every kind in the home. Returns the id of a memory that cites code."""
    (ROOT / "shop").mkdir(parents=True)
    (ROOT / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    (ROOT / "shop" / "money.py").write_text("def total(cents):\n    return sum(cents)\n")
    for command in ("init -q", "add .", "commit -qm Start", f"init -q --bare {ROOT}/remote.git"):
        run("git", *command.split())
    for key, value in (("embeddings.model", "none"), ("retrieval.top_k", 3), ("privacy.terms", "Bluebird")):
        run("memvault", "config", key, value)
    run("memvault", "init", "--remote", ROOT / "remote.git", "--extractor", "rules")
    run("memvault", "install", "--agent", "codex")

    def add(*arguments: str) -> str:
        return json.loads(run("memvault", "add", "--json", *arguments))["id"]

    old = add("Store money as decimals", "--type", "decision")
    cited = add(
        "Store money as integer cents", "--supersedes", old, "--pin", "--cite", "money.py:1-2", "--tag", "money"
    )
    run("memvault", "done", add("Rotate the certificates", "--type", "todo"))
    add("发票必须连续编号", "--path", "*.py")
    add("Answer briefly", "--type", "preference", "--scope", "global")
    now = datetime.now(UTC).isoformat()
    records = [
        {"type": "user", "uuid": f"turn-{number}", "sessionId": "talk", "cwd": str(ROOT / "shop"), "timestamp": now}
        | {"message": {"role": "user", "content": text}}
        for number, text in enumerate(SAID)
    ]
    (ROOT / "talk.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    run("memvault", "ingest", ROOT / "talk.jsonl")
    tabs = [one["id"] for one in json.loads(run("memvault", "list", "--json")) if one["title"].startswith("Never")]
    run("memvault", "forget", "--yes", *tabs)
    run("memvault", "sync", "--yes")
    add("Refunds need a second approver")
    run("memvault", "backup", ROOT / "backup.tar.gz")
    return cited


def documented_api(page: Path) -> dict[str, list[str]]:
    """The parameters of each name on the API page."""
    found, project = {}, Project.open(ROOT / "shop", home=ROOT / ".memvault")
    for section, text in re.findall(r"(?ms)^## (\S+)\n(.*?)(?=^## |\Z)", page.read_text()):
        owner = import_module(section) if section.startswith("memvault.") else project
        owner = getattr(owner, section.removeprefix("project.")) if section.startswith("project.") else owner
        for name in re.findall(r"(?m)^`(\w+)\(", text):
            found[f"{section}:{name}"] = list(inspect.signature(getattr(owner, name)).parameters)
    return found


def options_of(group: click.Group, start: str = "") -> dict[str, list[str]]:
    context, found = click.Context(group), {}
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        found[start + name] = [
            word for one in command.params for word in (*one.opts, *one.secondary_opts) if "-" in word
        ]
        found |= options_of(command, f"{name} ") if isinstance(command, click.Group) else {}
    return found


def main(docs: Path, output: Path) -> None:
    shutil.rmtree(ROOT, ignore_errors=True)
    cited = use()
    commands = [[cited if word == "ID" else word for word in command] for command in JSON_COMMANDS]
    printed = {" ".join(command): run("memvault", *command, "--json", check=False) for command in commands}
    surface = {"api": documented_api(docs / "api.md"), "options": options_of(cli)}
    surface["json"] = {command: json.loads(text) for command, text in printed.items() if text}
    (ROOT / "surface.json").write_text(json.dumps(surface, ensure_ascii=False, indent=1))
    for file in (file for file in ROOT.rglob("*") if file.is_file()):
        content = file.read_bytes()
        if file.suffix == ".sample":
            file.unlink()
        elif b"\0" not in content and any(path.encode() in content for path in PLACEHOLDERS):
            for path, placeholder in PLACEHOLDERS.items():
                content = content.replace(path.encode(), placeholder.encode())
            file.write_bytes(content)
    with tarfile.open(output, "w:gz") as archive:
        archive.add(ROOT, ".")
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
