"""Compile team memories into the instruction files that agents read without memvault."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.exchange.escaping import list_item
from memvault.index.filter import Filter
from memvault.memory.header import split
from memvault.memory.record import Memory, derived_id
from memvault.system import files
from memvault.system.checkout import Checkout
from memvault.system.claude import layers
from memvault.system.claude.marked import BEGIN, END, find_block
from memvault.system.files import is_inside
from memvault.text import count_tokens
from memvault.text.globs import for_client
from memvault.vault.curation.team_view import team_alone
from memvault.vault.store import Store

RULES, CLAUDE_MD, AGENTS_MD = "rules", "claude-md", "agents-md"
FORMATS = (RULES, CLAUDE_MD, AGENTS_MD)
_STANDING_TYPES = ("decision", "preference", "gotcha", "fact")
_HEADINGS = {
    "decision": "Decisions",
    "preference": "Preferences",
    "gotcha": "Gotchas",
    "fact": "Facts",
    "todo": "To do",
    "summary": "Summaries",
}


class Compiled(NamedTuple):
    """One instruction file after an export. `outcome` is written, unchanged or removed."""

    path: Path
    outcome: str
    ids: list[str]
    tokens: int
    note: str = ""


class _Target(NamedTuple):
    file: Path
    memories: Sequence[Memory]
    paths: tuple[str, ...] = ()  # a rule's own


def choose(store: Store, format: str, filter: Filter, ids: Sequence[str]) -> list[Memory]:
    """The memories with these ids, or else those that pass the filter and that the export's readers don't have."""
    named = {memory.id: memory.scope for memory in map(store.get, ids)}
    if foreign := next((id for id, scope in named.items() if scope in store.read_only), None):
        raise InvalidInputError(f"{foreign} is in a vault that this project only reads: export it as md or json")
    if {*filter.scopes, *named.values()} - {"team"}:
        raise InvalidInputError("only team memories go into the project's files: run `memvault share` first")
    in_force = [memory for memory in team_alone(store)[0] if memory.status == "active" and not memory.disputed]
    if gone := named.keys() - {memory.id for memory in in_force}:
        raise InvalidInputError(f"{min(gone)} is no longer in force, or is disputed: leave it out")
    if named:
        return [memory for memory in in_force if memory.id in named]
    wanted = filter._replace(types=filter.types or _STANDING_TYPES, statuses=())
    loaded = _loaded_files(format, store.require_checkout())
    return [memory for memory in in_force if wanted.accepts(memory) and memory.origin("file") not in loaded]


def write(format: str, checkout: Checkout, memories: Sequence[Memory], out: Path | None) -> list[Compiled]:
    """Write the memories in place of those of the last export. If one file can't be written, none is."""
    root = checkout.folder
    if checkout.subfolder:
        memories = [_seen_from(checkout.subfolder, memory) for memory in memories]
    if format == RULES:
        targets = _rules(out or root / layers.RULES_FOLDER, memories)
    else:
        targets = [_Target(out or _usual_file(format, root), memories)]
    for target in targets:
        if not out and not is_inside(target.file, root):
            raise InvalidInputError(f"{target.file} is a link that leaves the checkout: remove it, or give --out")
        _refuse_to_stop_agents_md(target.file, root)
    blocks = map(_block, targets)
    planned = [(target, block, *_texts(target, block)) for target, block in zip(targets, blocks, strict=True)]
    return [_save(target, block, old, new, root) for target, block, old, new in planned if old or new]


def _loaded_files(format: str, checkout: Checkout) -> set[str]:
    """The files that the export's readers load anyway."""
    found = layers.find_layers(checkout.folder).files
    if format == AGENTS_MD:
        loaded = [checkout.folder / "AGENTS.md", *(file.file for file in found if file.file.name == "AGENTS.md")]
    else:
        loaded = [file.file for file in found if file.when != layers.NEVER]
    return {file.relative_to(checkout.root).as_posix() for file in loaded if file.is_relative_to(checkout.root)}


def _seen_from(subfolder: str, memory: Memory) -> Memory:
    """A subfolder's rules give their paths and packages from there."""
    *paths, package = (path.removeprefix(f"{subfolder}/") for path in (*memory.paths, memory.origin("package")))
    source = {**memory.source, "package": "" if memory.origin("package") == subfolder else package}
    return memory._replace(paths=tuple(paths), source=source)


def _usual_file(format: str, root: Path) -> Path:
    names = layers.CLAUDE_NAMES if format == CLAUDE_MD else layers.AGENTS_NAMES[:1]
    return next((root / name for name in names if os.path.lexists(root / name)), root / names[0])


def _refuse_to_stop_agents_md(file: Path, root: Path) -> None:
    """Claude Code ignores AGENTS.md once there is a CLAUDE.md, so none is made. A personal one doesn't count."""
    if file.name != "CLAUDE.md" or not is_inside(file.parent, root) or (file.exists() and file.stat().st_size):
        return
    found = layers.find_layers(root).files
    has_one = any(other.text and other.file in [root / name for name in layers.CLAUDE_NAMES] for other in found)
    agents = [other.file for other in found if other.file.name == "AGENTS.md" and not other.imported_by]
    if agents and not has_one:
        raise InvalidInputError(
            f"a new CLAUDE.md would stop Claude Code loading {os.path.relpath(agents[0], root)}: "
            "use --format agents-md or --format rules"
        )


def _rules(folder: Path, memories: Sequence[Memory]) -> list[_Target]:
    """One rule for the memories without `paths` and one for each set of paths, then our rules that are left over."""
    groups: dict[tuple[str, ...], list[Memory]] = defaultdict(list)
    for memory in memories:
        groups[tuple(sorted(set(map(for_client, memory.paths))))].append(memory)
    targets = {}
    for paths, group in sorted(groups.items()):
        words = "-".join(re.findall(r"[a-z0-9]+", " ".join(paths).lower()))[:40].strip("-")
        name = "-".join(filter(None, ("memvault", words, derived_id(repr(paths))[1:7] if paths else "")))
        targets[folder / f"{name}.md"] = _Target(folder / f"{name}.md", group, paths)
    left_over = (_Target(file, ()) for file in sorted(folder.glob("memvault*.md")) if file not in targets)
    return [*targets.values(), *left_over]


def _texts(target: _Target, block: str) -> tuple[str, str]:
    """The file's text as it is and as it should be. Its line ends, and all that is outside the block, stay."""
    try:
        old = target.file.read_bytes().decode() if target.file.exists() else ""
        span = find_block(old)
    except UnicodeDecodeError:
        raise InvalidInputError(f"{target.file} is not UTF-8 text: save it as UTF-8") from None
    except InvalidInputError as error:
        raise InvalidInputError(f"{target.file} can't be updated, since {error}") from None
    newline = "\r\n" if "\r\n" in old else "\n"
    block = block.replace("\n", newline)
    if span and block:
        return old, old[: span[0]] + block + old[span[1] :]
    if span:
        rest = old[: span[0]].removesuffix(newline) + old[span[1] :].removeprefix(newline)
        is_all_ours = not (split(rest)[1] if target.file.name.startswith("memvault") else rest.strip())
        return old, "" if is_all_ours else rest
    if not block:
        return "", ""
    before = old or _front_matter(target.paths)
    return old, (before.removesuffix(newline) + newline * 2 if before else "") + block + newline


def _front_matter(paths: tuple[str, ...]) -> str:
    lines = "".join(f"  - {json.dumps(path, ensure_ascii=False)}\n" for path in paths)
    return f"---\npaths:\n{lines}---\n" if paths else ""


def _block(target: _Target) -> str:
    if not target.memories:
        return ""
    ordered = sorted(target.memories, key=lambda each: (not each.pinned, -each.priority, each.created, each.id))
    sections = []
    for type, heading in _HEADINGS.items():
        if items := [_item(memory, target) for memory in ordered if memory.type == type]:
            sections.append(f"### {heading}\n\n" + "\n".join(items))
    return "\n\n".join([BEGIN, "## Team memory", *sections, END])


def _item(memory: Memory, target: _Target) -> str:
    places = [", ".join(f"`{path}`" for path in memory.paths)] if memory.paths and not target.paths else []
    package = memory.origin("package")
    if package and not (memory.paths and all(path.startswith(f"{package}/") for path in memory.paths)):
        places.append(f"`{package}/`")
    return list_item((f"In {' of '.join(places)}: " if places else "") + memory.text)


def _save(target: _Target, block: str, old: str, new: str, root: Path) -> Compiled:
    if not new and not target.file.is_symlink():
        target.file.unlink()
    elif new != old:
        files.write_atomic(target.file.resolve(), new)
    outcome = "unchanged" if new == old else "written" if target.memories else "removed"
    found = layers.find_layers(root, on_demand=False).files if target.file.name == "AGENTS.md" else []
    reason = next((file.note for file in found if file.file == target.file and file.when == layers.NEVER), "")
    note = f"Claude Code won't read it, because {reason}" if reason else ""
    return Compiled(target.file, outcome, [memory.id for memory in target.memories], count_tokens(block), note)
