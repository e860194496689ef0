"""What Claude Code loads by itself in a folder, and when: its six layers of instructions and memory."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memvault.system.checkout import Checkout, find_repository
from memvault.system.claude import paths
from memvault.system.claude.settings import ClientSettings, policy_dir
from memvault.system.files import is_inside
from memvault.text import count_tokens

if TYPE_CHECKING:
    from memvault.system.claude.instructions import Instructions

POLICY, USER, PROJECT, RULES, LOCAL, AUTO = "policy", "user", "project", "rules", "local", "auto-memory"
START, BY_PATHS, ON_DEMAND, NEVER = "start", "paths", "demand", "never"
CLAUDE_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md")
AGENTS_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
LOCAL_NAME = "CLAUDE.local.md"
RULES_FOLDER = ".claude/rules"
AUTO_INDEX = "MEMORY.md"
MAX_HOPS = 4
VENDORED = ("node_modules", "venv", "site-packages", "__pycache__")
AUTO_LINES, AUTO_CHARACTERS = 200, 25_000  # the client says bytes, but counts characters

_TOP_NAMES = (".claude", "CLAUDE.md", "AGENTS.md", LOCAL_NAME)
_MAX_BYTES = 4_000_000
_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".gz")
_OUTSIDE = "outside the checkout, so memvault doesn't read it"


class LayerFile(NamedTuple):
    """One file that the client loads, or that someone might expect it to."""

    layer: str
    file: Path
    when: str
    text: str = ""  # what the model gets, at the file's own line numbers
    paths: tuple[str, ...] = ()
    imported_by: Path | None = None
    note: str = ""
    below: Path | None = None  # the subfolder whose files bring it in

    @property
    def tokens(self) -> int:
        """An estimate of what it costs once loaded."""
        return count_tokens(self.text.strip())

    def to_json(self) -> dict[str, Any]:
        """The file as `--json` prints it."""
        return {
            "layer": self.layer,
            "path": str(self.file),
            "when": self.when,
            "paths": list(self.paths),
            "tokens": self.tokens,
            "imported_by": str(self.imported_by) if self.imported_by else None,
            "note": self.note or None,
        }


class Layers(NamedTuple):
    """Every layer's files in the order that they load, and the state of Auto Memory."""

    files: list[LayerFile]
    auto_memory_on: bool
    auto_memory_folder: Path
    auto_memory_over_limit: bool

    @property
    def tokens_at_start(self) -> int:
        """What every conversation begins with."""
        return sum(file.tokens for file in self.files if file.when == START)

    def to_json(self) -> dict[str, Any]:
        """What `status --layers --json` prints."""
        return {
            "files": [file.to_json() for file in self.files],
            "tokens_at_start": self.tokens_at_start,
            "auto_memory": {
                "enabled": self.auto_memory_on,
                "path": str(self.auto_memory_folder),
                "over_limit": self.auto_memory_over_limit,
            },
        }


def text_loaded_at_start(folder: Path) -> str:
    """All that a conversation launched in this folder is told by the layers before its first prompt."""
    return "\n\n".join(file.text for file in find_layers(folder, on_demand=False).files if file.when == START)


def text_loaded_with(folder: Path, read: Path) -> str:
    """The same, with what the layers add once the conversation reads a file: rules for it, and its folders' own."""
    finder, read = _Finder(folder.resolve()), read.resolve()
    finder.add_instructions()
    finder.add_auto_memory(topics=False)
    for parent in reversed(read.parents):
        if finder.folder in parent.parents and _has_instructions(parent):
            finder.add_subfolder(parent)
    return "\n\n".join(file.text for file in finder.files if _loads_with(file, read, finder.folder))


def _loads_with(file: LayerFile, read: Path, launched_in: Path) -> bool:
    """A project's rule gives its `paths` from the folder that holds its `.claude`; another, from the launch folder."""
    if file.when != BY_PATHS:
        return file.when != NEVER
    from memvault.text.globs import for_client, matches

    own = (parent.parent for parent in file.file.parents if parent.name == ".claude" and file.layer == RULES)
    base = next(own, launched_in)
    understood = (glob for glob in file.paths if glob == for_client(glob))
    return base in read.parents and any(matches(glob, read.relative_to(base).as_posix()) for glob in understood)


def find_layers(folder: Path, *, on_demand: bool = True) -> Layers:
    """The layers of a conversation launched in `folder`. Finding the on-demand files walks all of its subfolders."""
    finder = _Finder(folder.resolve())
    finder.add_instructions()
    over_limit = finder.add_auto_memory(topics=on_demand)
    if on_demand:
        finder.add_subfolders()
    return Layers(finder.files, finder.auto_memory.enabled, finder.auto_memory.folder, over_limit)


def markdown_files(folder: Path, limit: Path | None) -> Iterator[Path]:
    """The `.md` files under a folder, following links but never out of `limit`."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited or (limit and not is_inside(Path(real), limit)):
            folders.clear()
            continue
        visited.add(real)
        folders.sort()
        yield from (Path(parent, name) for name in sorted(names) if name.endswith(".md"))


def resolve_import(name: str, importer: Path) -> Path | None:
    """The file that `@name` means. Punctuation that ends a sentence is not part of it."""
    for candidate in (name, name.rstrip(".,;:!?)\"'_")):
        file = Path(os.path.normpath(importer.parent / os.path.expanduser(candidate)))
        if os.path.isfile(file) and file.suffix.lower() not in _NOT_TEXT:
            return file
    return None


class _Finder:
    """Collects files in the client's order. `limit` is the folder that a project's file can't lead us out of."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.checkout = find_repository(folder) or Checkout(folder, folder)
        self.settings = ClientSettings(folder, self.checkout)
        self.auto_memory = self.settings.auto_memory()
        self.files: list[LayerFile] = []
        self._excludes = self.settings.excludes()
        self._seen: set[str] = set()
        self._agents_stopped_by: Path | None = None

    def add_instructions(self) -> None:
        self._add(LayerFile(POLICY, policy_dir() / "CLAUDE.md", START), None)
        self._add_rules(POLICY, policy_dir() / RULES_FOLDER, START, None)
        self._add(LayerFile(USER, paths.config_dir() / "CLAUDE.md", START), None)
        self._add_rules(USER, paths.config_dir() / "rules", START, None)
        chain = list(filter(_has_instructions, [*reversed(self.folder.parents), self.folder]))
        self._agents_stopped_by = next(filter(None, map(self._claude_file_in, chain)), None)
        root, main_root = self.checkout.root, self.checkout.main_root
        for folder in chain:
            in_checkout = folder.is_relative_to(root)
            if not in_checkout and folder.is_relative_to(main_root):  # the checkout around a nested worktree
                self._add(LayerFile(LOCAL, folder / LOCAL_NAME, START), main_root)
            else:
                self._add_folder(folder, START, root if in_checkout else folder)

    def add_subfolders(self) -> None:
        for parent, folders, names in os.walk(self.folder):
            if parent != str(self.folder) and {*folders, *names}.intersection(_TOP_NAMES):
                self.add_subfolder(Path(parent))
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in VENDORED)

    def add_subfolder(self, folder: Path) -> None:
        known = len(self.files)
        self._add_folder(folder, ON_DEMAND, self.checkout.root)
        self.files[known:] = [file._replace(below=folder) for file in self.files[known:]]

    def add_auto_memory(self, *, topics: bool) -> bool:
        """Add the index, and the topic files if asked. Returns whether the index is past what the client loads."""
        enabled, folder, readable = self.auto_memory
        index = LayerFile(AUTO, folder / AUTO_INDEX, START if enabled else NEVER)
        if not readable:
            self.files.append(index._replace(note=_OUTSIDE))
            return False
        root = self.checkout.root
        limit = root if folder.is_relative_to(root) or is_inside(folder, root) else None
        over_limit = False
        if os.path.isfile(index.file) and (not limit or is_inside(index.file, limit)):
            whole = _read(index.file).text.rstrip()
            loaded = _within_auto_limit(whole)
            over_limit = loaded != whole
            lost = whole.count("\n") - loaded.count("\n")
            note = f"past its limit: the last {lost} lines are not loaded" if over_limit else ""
            self.files.append(index._replace(text=loaded, note=note if enabled else "Auto Memory is off"))
        for file in markdown_files(folder, limit) if topics and enabled else ():
            if file != index.file and os.path.isfile(file) and (not limit or is_inside(file, limit)):
                self.files.append(LayerFile(AUTO, file, ON_DEMAND, _read(file).text))
        return over_limit

    def _add_folder(self, folder: Path, when: str, limit: Path) -> None:
        for name in CLAUDE_NAMES:
            self._add(LayerFile(PROJECT, folder / name, when), limit)
        stopped_by = self._agents_stopped_by or (self._claude_file_in(folder) if when == ON_DEMAND else None)
        self._add_rules(RULES, folder / RULES_FOLDER, when, limit)
        for name in () if stopped_by else AGENTS_NAMES:
            self._add(LayerFile(PROJECT, folder / name, when), limit)
        self._add(LayerFile(LOCAL, folder / LOCAL_NAME, when), limit)
        if stopped_by:
            note = f"{stopped_by.name} stops it loading: add the line @AGENTS.md to a CLAUDE.md beside it"
            for name in AGENTS_NAMES:
                self._add(LayerFile(PROJECT, folder / name, NEVER, note=note), limit)

    def _claude_file_in(self, folder: Path) -> Path | None:
        """AGENTS.md is only a fallback for a project with no CLAUDE.md. The user's own, or an empty one, is none."""
        files = [folder / name for name in (*CLAUDE_NAMES, LOCAL_NAME)]
        own = paths.config_dir() / "CLAUDE.md"
        return next((file for file in files if os.path.isfile(file) and file != own and file.stat().st_size), None)

    def _add_rules(self, layer: str, folder: Path, when: str, limit: Path | None) -> None:
        for file in markdown_files(folder, limit):
            self._add(LayerFile(layer, file, when), limit, is_rule=True)

    def _add(self, entry: LayerFile, limit: Path | None, *, is_rule: bool = False, hops: int = 0) -> None:
        if not os.path.isfile(entry.file) or (real := os.path.realpath(entry.file)) in self._seen:
            return
        leaves = limit is not None and not is_inside(entry.file, limit)
        if entry.layer != POLICY and self._is_excluded(entry.file):
            entry = entry._replace(when=NEVER, note="excluded by the claudeMdExcludes setting")
        elif limit and (hops or (is_rule and leaves)) and not self._may_import(entry.file):
            entry = entry._replace(when=NEVER, note="outside the launch folder: loads once you approve such imports")
        if entry.when != NEVER:
            self._seen.add(real)
        if leaves:
            self.files.append(entry._replace(note=entry.note or _OUTSIDE))
            return
        text, globs, imports = _read(entry.file)
        waits = is_rule and globs and entry.when != NEVER
        self.files.append(entry._replace(text=text, when=BY_PATHS, paths=globs) if waits else entry._replace(text=text))
        for name in imports if hops < MAX_HOPS and entry.when != NEVER else ():
            if file := resolve_import(name, Path(real)):
                imported = LayerFile(entry.layer, file, entry.when, imported_by=entry.file)
                self._add(imported, limit, is_rule=is_rule, hops=hops + 1)

    def _may_import(self, file: Path) -> bool:
        return is_inside(file, self.folder) or self.settings.outside_imports_approved()

    def _is_excluded(self, file: Path) -> bool:
        if not self._excludes:
            return False
        from memvault.text.globs import matches

        return any("/" in glob and matches(glob, file.as_posix()) for glob in self._excludes)


def _has_instructions(folder: Path) -> bool:
    return any(os.access(os.path.join(folder, name), os.F_OK) for name in _TOP_NAMES)


def _read(file: Path) -> "Instructions":
    from memvault.system.claude.instructions import parse_instructions

    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            return parse_instructions(stream.read(_MAX_BYTES))
    except OSError:
        return parse_instructions("")


def _within_auto_limit(text: str) -> str:
    body = text.lstrip("\n")
    lines = "\n".join(body.split("\n")[:AUTO_LINES])
    if len(lines) > AUTO_CHARACTERS:
        lines = lines[: AUTO_CHARACTERS + 1].rpartition("\n")[0] or lines[:AUTO_CHARACTERS]
    return text[: len(text) - len(body)] + lines
