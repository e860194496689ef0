"""Edit an agent's JSON or TOML settings in place, keeping its layout, comments, links and permissions."""

import codecs
import contextlib
import json
import os
import time
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from memvault.agents.setup import json_text, toml_text
from memvault.errors import BusyError, InvalidInputError
from memvault.system.files import write_atomic

Document = dict[str, Any]
Keys = list[str]  # the way to a value in a document

_BOM = codecs.BOM_UTF8.decode()
_STALE_LOCK_SECONDS = 10


class SettingsFile:
    """One reading of a settings file. Change `document`, then `save`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_toml = path.suffix == ".toml"
        try:
            saved = path.read_bytes().decode() if path.exists() else ""
            self._bom = _BOM if saved.startswith(_BOM) else ""
            self._text = saved.removeprefix(_BOM)
            self.original: Document = self._parse()
        except (OSError, ValueError) as error:
            kind = "TOML" if self._is_toml else "JSON"
            raise self.refusal(f"can't be read as {kind} ({error})") from error
        if not isinstance(self.original, dict):
            raise self.refusal("does not hold a JSON object")
        self.document: Document = self._parse()

    @property
    def is_changed(self) -> bool:
        """Whether `document` differs from the file."""
        return self.document != self.original

    def empty_places(self) -> list[Keys]:
        """The lists and tables that are in the file, empty. The document itself is `[]`."""
        return list(_empty_places(self.original, [])) if self.path.exists() else []

    def refusal(self, cause: str) -> InvalidInputError:
        """The error for a file that we won't touch."""
        return InvalidInputError(f"{self.path} {cause}, so nothing was changed: correct it and run the command again")

    def new_text(self) -> str:
        """The file's text with the changes. Raises InvalidInputError if it couldn't be saved."""
        if self.path.exists() and not os.access(self.path, os.W_OK):  # a rename would replace it all the same
            raise self.refusal("is read-only")
        if not self._is_toml:
            is_empty = not json_text.without_comments(self._text).strip()
            return self._bom + json_text.rewrite(self._text + "{}\n" * is_empty, self.document)
        try:
            return self._bom + toml_text.rewrite(self._text, self.document)
        except ValueError:
            raise self.refusal("should give each MCP server a [table] of its own") from None

    def save(self, keep: Sequence[Keys]) -> None:
        """Write the changes, without the lists and tables that they emptied, except for those at `keep`.

        A linked file, as in a dotfiles repository, stays linked.
        """
        _prune(self.original, self.document, keep, [])
        if not (self.document or [] in keep or self.path.is_symlink()):
            self.path.unlink()
            return
        target = self.path.resolve()
        is_new = not target.exists()
        write_atomic(target, self.new_text())
        if is_new:
            target.chmod(0o600)  # the agent will keep account details in it

    def _parse(self) -> Any:
        if self._is_toml:
            return tomllib.loads(self._text)
        takes_comments = self.path.parent.name in (".gemini", ".cursor")
        return json.loads((json_text.without_comments(self._text) if takes_comments else self._text).rstrip() or "{}")


def _empty_places(value: Any, keys: Keys) -> Iterator[Keys]:
    if value in ([], {}):
        yield keys
    elif isinstance(value, dict) and len(keys) < 2:  # we add none deeper
        for key, child in value.items():
            yield from _empty_places(child, [*keys, key])


def _prune(before: Document, after: Document, keep: Sequence[Keys], keys: Keys) -> None:
    for key in [key for key in after if key in before and after[key] != before[key]]:
        if isinstance(after[key], dict):
            _prune(before[key], after[key], keep, [*keys, key])
        if after[key] in ([], {}) and [*keys, key] not in keep:
            del after[key]


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the lock that a running Claude Code takes to rewrite its own files: a folder named `FILE.lock`."""
    lock = path.with_name(path.name + ".lock")
    lock.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + _STALE_LOCK_SECONDS + 2
    while not _take(lock):
        if time.monotonic() > deadline:
            raise BusyError(f"another program is holding {lock}: quit your agent and run the command again")
        time.sleep(0.05)
    try:
        yield
    finally:
        lock.rmdir()


def _take(lock: Path) -> bool:
    try:
        lock.mkdir()
    except FileExistsError:
        with contextlib.suppress(OSError):  # its holder may let go at any moment
            if time.time() - lock.stat().st_mtime > _STALE_LOCK_SECONDS:
                lock.rmdir()
        return False
    return True
