"""Find memories that repeat or contradict each other, or contradict what Claude Code loads by itself."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memvault.claude.layers import NEVER, find_layers
from memvault.keep.changes import chain
from memvault.memory.record import Memory
from memvault.similarity import Relation, overlap, words
from memvault.store import Store
from memvault.text import one_line
from memvault.upkeep.lint import disagreement
from memvault.upkeep.lint.choices import NOT
from memvault.upkeep.lint.finding import Finding, about, extend
from memvault.upkeep.lint.pairing import likely_pairs
from memvault.upkeep.prose import sentences
from memvault.vault import Change

_ALIKE = 0.8  # the overlap from which two memories are worth a look
_SAME_SUBJECT = 0.5  # the overlap of two titles
_OPENING_SENTENCES = 3
_LONGEST_COMPARED = 1000  # characters


class _Statement(NamedTuple):
    """A memory's text, title or an opening sentence; or else a sentence of an instruction file, with its place."""

    text: str
    memory: Memory | None
    part: str
    paths: tuple[str, ...]
    heading: str
    place: str = ""


def find(store: Store, active: Sequence[Memory]) -> Iterator[Finding]:
    """At most one finding for each pair, the gravest."""
    copies = defaultdict(list)
    for memory in sorted(active, key=lambda memory: (not memory.pinned, -memory.priority, memory.created, memory.id)):
        text = one_line(memory.text).rstrip(".。")
        copies[memory.scope, memory.type, memory.expires, memory.due, text[:1].lower() + text[1:]].append(memory)
    yield from (_identical(group) for group in copies.values() if len(group) > 1)
    distinct = [group[0] for group in copies.values() if group[0].type != "summary"]  # a hand-off is history
    statements = [statement for memory in distinct for statement in _statements(memory)]
    statements += _instructions(store.checkout.root, active) if store.checkout else ()
    found: dict[frozenset[str], Finding] = {}
    for one, other in likely_pairs([disagreement.claim(statement.text) for statement in statements]):
        if finding := _judge(store, statements[one], statements[other]):
            pair = frozenset([*(memory.id for memory in finding.memories), statements[other].place])
            if pair not in found or not found[pair].fails:
                found[pair] = finding
    yield from _without_repeats(list(found.values()))


def _identical(group: Sequence[Memory]) -> Finding:
    """The copies are superseded, not deleted, and the first gains whatever else they had."""
    kept, *others = group

    def merge(change: Change) -> None:
        lists = {
            key: [item for m in others for item in getattr(m, key)] for key in ("tags", "keywords", "paths", "cites")
        }
        extend(change, kept, supersedes=chain(others), **lists)

    is_safe = not any(memory.disputed for memory in group)
    return about("duplicate", group, "these have the same text: keep the first", merge if is_safe else None)


def _statements(memory: Memory) -> Iterator[_Statement]:
    section = str(memory.source.get("section", ""))  # an imported rule starts with the headings above it
    heading = section.rpartition(" / ")[2]
    text, body = (whole.removeprefix(f"{section}: ")[:_LONGEST_COMPARED] for whole in (memory.text, memory.body))
    parts = {text: "text"}
    opening = [sentence.text for sentence in islice(sentences(body), _OPENING_SENTENCES)]
    if memory.text != memory.body:
        parts.setdefault(memory.title, "title")
    for sentence in opening:
        parts.setdefault(sentence, "sentence")
    return (_Statement(_under(heading, said), memory, part, memory.paths, heading) for said, part in parts.items())


def _instructions(root: Path, active: Sequence[Memory]) -> Iterator[_Statement]:
    """What a memory says too, as after an export, is judged as that memory, whose title tells what it is about."""
    loaded = [file for file in find_layers(root).files if file.when != NEVER]
    remembered = {sentence.text for memory in active for sentence in sentences(memory.text)} if loaded else set()
    for file in loaded:
        paths = file.paths or ((f"{file.below.relative_to(root).as_posix()}/**",) if file.below else ())
        for text, line, heading in sentences(file.text):
            if (said := _under(heading, text[:_LONGEST_COMPARED])) not in remembered:
                yield _Statement(said, None, "sentence", paths, heading, f"{file.file}:{line}")


def _under(heading: str, text: str) -> str:
    """A heading such as "Never" reverses what stands under it."""
    return f"Never {text}" if heading and NOT in words(heading) and NOT not in words(text) else text


def _judge(store: Store, one: _Statement, other: _Statement) -> Finding | None:
    """Instructions come after all memories, so only `other` can be one."""
    if one.memory is None or one.memory is other.memory:
        return None
    if one.heading and other.heading and one.heading != other.heading:  # such as Backend and Frontend
        return None
    if other.memory is None:
        if not _may_clash(one, other) or disagreement.relation(one.text, other.text) != Relation.CORRECTION:
            return None
        said = one_line(store.scanner.redact(other.text), 160)
        return about("layer-contradiction", [one.memory], f'{other.place} says "{said}": correct one of the two')
    pair = older, newer = sorted((one.memory, other.memory), key=lambda memory: (memory.created, memory.id))
    is_whole = one.part == other.part == "text"
    # "The port is 5432" means little apart from its title.
    if "sentence" in (one.part, other.part) and overlap(older.title, newer.title) < _SAME_SUBJECT:
        return None
    relation = disagreement.relation(one.text, other.text)
    if relation == Relation.CORRECTION and _may_clash(one, other):
        cure = "resolve" if older.disputed and newer.disputed else f"edit {newer.id} --supersedes {older.id}"
        return about("contradiction", pair, f"these seem to disagree: if the second is right, run `memvault {cure}`")
    if is_whole and relation == Relation.SAME and older.text[_LONGEST_COMPARED:] == newer.text[_LONGEST_COMPARED:]:
        return about("duplicate", pair, "these say the same: forget one")
    if is_whole and overlap(one.text, other.text) >= _ALIKE:
        return about("similar", pair, "these are much alike: see whether one should supersede the other")
    return None


def _may_clash(one: _Statement, other: _Statement) -> bool:
    """Rules for different files can differ, and a to-do may well ask for what isn't yet so."""
    if any(statement.memory and statement.memory.type == "todo" for statement in (one, other)):
        return False
    return not one.paths or not other.paths or not set(one.paths).isdisjoint(other.paths)


def _without_repeats(findings: list[Finding]) -> Iterator[Finding]:
    """A memory is called similar to another once at most, or a vault of like notes would drown the rest."""
    named: set[str] = set()
    for finding in sorted(findings, key=lambda finding: finding.kind):
        ids = {memory.id for memory in finding.memories}
        if finding.fails or named.isdisjoint(ids):
            named |= ids
            yield finding
