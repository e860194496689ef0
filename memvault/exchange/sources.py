"""Find the Markdown files under a path, and say what each is, what to call it and whose it is."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.exchange import versions
from memvault.exchange.adr import records
from memvault.exchange.stamps import digest
from memvault.system.checkout import Checkout, find_repository
from memvault.system.claude import layers, paths
from memvault.system.files import is_inside
from memvault.system.git import Git

INSTRUCTIONS, INDEX, NOTE = "instructions", "index", "note"
SUFFIXES = (".md", ".markdown", ".mdc")

_HIDDEN_NAMES = (".cursorrules", ".windsurfrules")
_INSTRUCTION_NAMES = (
    *("claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md", "copilot-instructions.md"),
    *_HIDDEN_NAMES,
)
_RULE_FOLDERS = {".claude": "rules", ".cursor": "rules", ".windsurf": "rules", ".github": "instructions"}
_TEMPLATES = ("templates", "_templates")
_USUAL_PLACES = (
    *(f"{tool}/{rules}" for tool, rules in _RULE_FOLDERS.items() if tool != ".claude"),
    *(*_HIDDEN_NAMES, ".github/copilot-instructions.md", "AGENTS.md", "GEMINI.md"),
    *("adr", "doc/adr", "docs/adr", "docs/adrs", "docs/decisions", "docs/architecture/decisions"),
)


class ImportSource(NamedTuple):
    """One file to import."""

    file: Path
    kind: str
    name: str  # for people, and for the memory's `source`: never absolute
    identity: str  # the same on every run, and for a file of the project in every clone
    scope: str  # that its memories go to
    owner: str  # the scope that suits where it lies
    applies_to: str = ""  # the subfolder of the checkout that an instruction file governs

    @property
    def digest(self) -> str:
        """What a stamp holds for it."""
        return digest([self.identity, self.kind == NOTE])


class Sources:
    """The files that importing one path covers. No link or `@` import leads out of the repository or folder."""

    def __init__(self, path: Path, checkout: Checkout | None, scope: str | None) -> None:
        given = Path(os.path.abspath(path.expanduser()))
        if not os.path.exists(given):
            raise InvalidInputError(f"{path} does not exist: give a file or a folder")
        self._checkout, self._scope = checkout, scope
        self._is_users = any(given.is_relative_to(paths.config_dir() / name) for name in ("CLAUDE.md", "rules"))
        self._is_users |= given == paths.config_dir()
        self.path = given if self._is_users else _without_links_out(given, checkout)
        folder = self.path if self.path.is_dir() else self.path.parent.resolve()
        self._limit = None if self._is_users else _checkout_around(self.path, checkout) or folder
        self._names: dict[Path, str | None] = {}
        self.identity = self._identity(self.path)
        self.passed_over: list[Path] = []  # what the last walk left out, other than hidden and vendored folders

    def __iter__(self) -> Iterator[ImportSource]:
        if self.path == paths.config_dir():
            files = [self.path / "CLAUDE.md", *layers.markdown_files(self.path / "rules", None)]
        else:
            files = list(self._walk()) if self.path.is_dir() else [self.path]
        return (self.describe(file, _kind(file, self._is_users)) for file in files if os.path.isfile(file))

    def may_read(self, file: Path) -> bool:
        """Whether a file, with its links followed, is within bounds."""
        return self._limit is None or is_inside(file, self._limit)

    def describe(self, file: Path, kind: str) -> ImportSource:
        """A file that was found under the path, or that an instruction file there imports."""
        name, applies_to = self._relative(file), ""
        if self._is_users:
            top = paths.config_dir() if file.is_relative_to(paths.config_dir()) else file.parent
            name = f"user:{file.relative_to(top).as_posix()}"
        elif name is None:
            top = self.path.parent if file.is_relative_to(self.path) else file.parent
            is_auto = any(map(file.is_relative_to, self._auto_memory_folders))
            name = f"auto-memory:{file.name}" if is_auto else file.relative_to(top).as_posix()
        elif kind == INSTRUCTIONS and self._checkout:
            governed = "/".join(takewhile(lambda folder: folder not in _RULE_FOLDERS, name.split("/")[:-1]))
            applies_to = "" if governed == self._checkout.subfolder else governed
        is_shared = self.is_tracked(file) and file.name.lower() != layers.LOCAL_NAME.lower()
        owner = "global" if self._is_users else "team" if is_shared else "private"
        return ImportSource(file, kind, name, self._identity(file), self._scope or owner, owner, applies_to)

    def is_tracked(self, file: Path) -> bool:
        """Whether the project's git tracks a file."""
        return (name := self._relative(file)) is not None and name in self._tracked

    def in_checkout(self, file: Path) -> bool:
        """Whether a file is one of the project's."""
        return self._relative(file) is not None

    def linked_file(self, note: Path, address: str) -> Path | None:
        """The file or folder within bounds that a link in a note leads to."""
        if not address or ":" in address or address.startswith("//") or not address.isprintable():
            return None
        start = self._limit if address.startswith("/") and self._limit else note.parent
        file = Path(os.path.normpath(start / address.lstrip("/")))
        return file if os.path.exists(file) and self.may_read(file) else None

    def origin(self, source: ImportSource) -> versions.Origin:
        """Who first committed one of the project's files, and when."""
        return (self._origins if source.owner == "team" else {}).get(source.name, versions.Origin())

    def _walk(self) -> Iterator[Path]:
        self.passed_over = []
        for parent, folders, names in os.walk(self.path):
            folder = Path(parent)
            self.passed_over += (folder / name for name in folders if name.lower() in _TEMPLATES)
            if folder.name in _RULE_FOLDERS:
                folders[:] = [name for name in folders if name == _RULE_FOLDERS[folder.name]]
            visible = (name for name in folders if name in _RULE_FOLDERS or name[0] != ".")
            folders[:] = sorted(name for name in visible if name.lower() not in (*layers.VENDORED, *_TEMPLATES))
            for file in (folder / name for name in sorted(names) if name[0] != "." or name in _HIDDEN_NAMES):
                is_note_on_github = folder.name == ".github" and file.name.lower() not in _INSTRUCTION_NAMES
                if is_markdown(file) and not is_note_on_github and not records.is_boilerplate(file):
                    yield file
                else:
                    self.passed_over.append(file)

    def _relative(self, file: Path) -> str | None:
        if file not in self._names:  # a file is asked about again for each link to it
            self._names[file] = self._checkout.relative(file) if self._checkout and not self._is_users else None
        return self._names[file]

    def _identity(self, file: Path) -> str:
        return self._relative(file) or os.path.realpath(file)

    @cached_property
    def _auto_memory_folders(self) -> list[Path]:
        own = [layers.find_layers(self._checkout.folder, on_demand=False).auto_memory_folder] if self._checkout else []
        return [folder.resolve() for folder in (paths.config_dir() / "projects", *own)]

    @cached_property
    def _origins(self) -> dict[str, versions.Origin]:
        return versions.origins(self._checkout) if self._checkout else {}

    @cached_property
    def _tracked(self) -> set[str]:
        return set(Git(self._checkout.root).names("ls-files", "-z", check=False)) if self._checkout else set()


def layer_paths(root: Path) -> list[Path]:
    """The project's and the user's instruction files and Auto Memory: what `import` takes when given no path."""
    found = layers.find_layers(root)
    chosen = []
    for file in found.files:
        if file.text.strip() and file.layer != layers.POLICY and not file.imported_by:
            rules = (folder for folder in file.file.parents if _is_rules_folder(folder))
            chosen.append(found.auto_memory_folder if file.layer == layers.AUTO else next(rules, file.file))
    return list(dict.fromkeys(chosen))


def other_paths(folder: Path) -> list[str]:
    """The usual places of other agents' rules and of decision records that exist in a project's top folder."""
    return [name for name in _USUAL_PLACES if (folder / name).exists()]


def is_markdown(file: Path) -> bool:
    """Whether a file's name says that it can be imported as text."""
    return file.name.lower().endswith(SUFFIXES) or file.name in _HIDDEN_NAMES


def is_conversation(file: Path) -> bool:
    """Whether a file is named as a transcript or as a chat service's export is."""
    return file.name in ("chat.html", "conversations.json") or file.name.endswith((".jsonl", ".jsonl.zst"))


def is_rule(file: Path) -> bool:
    """Whether this is one of a set of rule files, whose front matter says when each applies."""
    return file.name.lower().endswith((".mdc", ".instructions.md")) or any(map(_is_rules_folder, file.parents))


def _is_rules_folder(folder: Path) -> bool:
    return _RULE_FOLDERS.get(folder.parent.name) == folder.name or folder == paths.config_dir() / "rules"


def _kind(file: Path, is_users: bool) -> str:
    if is_users or file.name.lower() in _INSTRUCTION_NAMES or is_rule(file):
        return INSTRUCTIONS
    return INDEX if file.name == layers.AUTO_INDEX else NOTE


def _checkout_around(path: Path, checkout: Checkout | None) -> Path | None:
    if checkout and path.is_relative_to(checkout.root):
        return checkout.root
    repository = find_repository(path if path.is_dir() and not path.is_symlink() else path.parent)
    return repository.root if repository else None


def _without_links_out(path: Path, checkout: Checkout | None) -> Path:
    """The path with its folders resolved. A link that came with a clone can point anywhere, so it must stay in it."""
    real = Path(path.anchor)
    for name in path.parts[1:]:
        step = real / name
        if step.is_symlink() and (root := _checkout_around(step, checkout)) and not is_inside(step, root):
            raise InvalidInputError(f"{step} is a link that leaves its checkout: if you mean its target, give that")
        real = step.resolve() if step.is_dir() else step
    return real
