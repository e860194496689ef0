"""Find memories that repeat or contradict each other, or contradict what Claude Code loads by itself."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from memvault.memory.record import Memory
from memvault.memory.standing import branch_of
from memvault.system.claude.layers import NEVER, find_layers
from memvault.text import one_line
from memvault.text.similarity import contradicts, is_repeat, is_similar, likely_pairs, overlap, repeat_key, words
from memvault.upkeep.lint.finding import Finding, about, extend
from memvault.upkeep.prose import sentences
from memvault.vault.curation import pairs
from memvault.vault.curation.changes import chain
from memvault.vault.repository import Change
from memvault.vault.store import Store

_SAME_SUBJECT = 0.5  # the overlap of two titles
_OPENING_SENTENCES = 3


class _Statement(NamedTuple):
    """A memory, or else a sentence of an instruction file with its place."""

    text: str
    title: str
    paths: tuple[str, ...]
    heading: str
    memory: Memory | None = None
    place: str = ""

    @property
    def opening(self) -> list[str]:
        """Its first sentences."""
        return [each.text for each in islice(sentences(self.text), _OPENING_SENTENCES)]


def find(store: Store, active: Sequence[Memory]) -> Iterator[Finding]:
    """At most one finding for each pair, the gravest."""
    copies = defaultdict(list)
    for memory in sorted(active, key=lambda memory: (not memory.pinned, -memory.priority, memory.created, memory.id)):
        place = memory.scope, memory.origin("package"), memory.elsewhere, branch_of(memory)
        copies[place, memory.type, memory.expires, memory.due, repeat_key(memory.text)].append(memory)
    yield from (_identical(group) for group in copies.values() if len(group) > 1 and not group[0].is_handoff)
    statements = [_statement(group[0]) for group in copies.values() if group[0].type != "summary"]
    rules = list(_instructions(store.checkout.root)) if store.checkout else []
    remembered = "\n".join(one_line(memory.text) for memory in active) if rules else ""
    statements += rules
    findings = []
    for first, second in likely_pairs([(statement.text, statement.title) for statement in statements]):
        one, other = statements[first], statements[second]  # instructions come last, so only `other` can be one
        if one.memory is None or pairs.differ(one.paths, other.paths):
            continue
        if one.heading and other.heading and one.heading != other.heading:  # such as Backend and Frontend
            continue
        if other.memory:
            findings.append(_between_memories(one, other, one.memory, other.memory))
        else:
            findings.append(_against_instruction(store, one.memory, one, other, remembered))
    yield from _without_repeats(list(filter(None, findings)))


def _identical(group: Sequence[Memory]) -> Finding:
    """The copies are superseded, not deleted, and the first gains whatever else they had."""
    kept, *others = group

    def merge(change: Change) -> None:
        keys = ("tags", "keywords", "paths", "commands", "errors", "cites")
        lists = {key: [item for other in others for item in getattr(other, key)] for key in keys}
        extend(change, kept, supersedes=chain(others), **lists)

    is_safe = not any(memory.disputed or memory.stop for memory in group)
    return about("duplicate", group, "these have the same text: keep the first", merge if is_safe else None)


def _statement(memory: Memory) -> _Statement:
    section = memory.origin("section")  # an imported rule starts with the headings above it
    heading = section.rpartition(" / ")[2]
    text, title = (
        _under(heading, said.removeprefix(f"{section}: ")) for said in (pairs.statement(memory), memory.title)
    )
    return _Statement(text, title, memory.paths, heading, memory)


def _instructions(root: Path) -> Iterator[_Statement]:
    for file in find_layers(root).files:
        paths = file.paths or ((f"{file.below.relative_to(root).as_posix()}/**",) if file.below else ())
        for text, line, heading in sentences(file.text) if file.when != NEVER else ():
            said = _under(heading, text[: pairs.LONGEST_COMPARED])
            yield _Statement(said, said, paths, heading, place=f"{file.file}:{line}")


def _under(heading: str, text: str) -> str:
    """A heading such as "Never" reverses what stands under it."""
    return f"Never {text}" if heading and "not" in words(heading) and "not" not in words(text) else text


def _between_memories(one: _Statement, other: _Statement, *memories: Memory) -> Finding | None:
    pair = older, newer = sorted(memories, key=lambda memory: (memory.created, memory.id))
    if pairs.stand_apart(older, newer):
        return None
    is_alike = is_similar(one.text, other.text)
    if is_alike and older.elsewhere == newer.elsewhere and is_repeat(older.text, newer.text):
        return about("duplicate", pair, "these say the same: forget one")
    compared = [(one.text, other.text), (one.title, other.title)]
    has_title = older.text != older.body or newer.text != newer.body
    if has_title and overlap(one.title, other.title) >= _SAME_SUBJECT:  # "The port is 5432" needs its title
        compared += product(one.opening, other.opening)
    may_clash = "todo" not in (older.type, newer.type) and older.elsewhere == newer.elsewhere
    replace = "resolve" if older.disputed and newer.disputed else f"edit {newer.id} --supersedes {older.id}"
    cures = f"if the second replaces the first, run `memvault {replace}`; if not, `memvault keep {older.id} {newer.id}`"
    if may_clash and any(contradicts(*texts) for texts in compared if texts[0] != texts[1]):
        return about("contradiction", pair, f"these seem to disagree: {cures}")
    return about("similar", pair, f"these are alike: {cures}") if is_alike else None


def _against_instruction(
    store: Store, memory: Memory, statement: _Statement, rule: _Statement, remembered: str
) -> Finding | None:
    """A rule that some memory holds too, as after an export, is judged as that memory, which has a title."""
    if memory.type == "todo" or memory.elsewhere:
        return None
    parts = [statement.text, statement.title, *statement.opening]
    is_contradicted = any(contradicts(part, rule.text) for part in parts)
    is_variant = overlap(statement.title, rule.text) < 1 and is_similar(statement.title, rule.text)
    if not (is_contradicted or is_variant) or rule.text in remembered:
        return None
    said = f'{rule.place} says "{one_line(store.scanner.redact(rule.text), 160)}"'
    if is_contradicted:
        return about("layer-contradiction", [memory], f"{said}: correct one of the two")
    return about("similar", [memory], f"{said}: see whether both hold")


def _without_repeats(findings: list[Finding]) -> Iterator[Finding]:
    """A memory is called similar to another once at most, or a vault of like notes would drown the rest."""
    named: set[str] = set()
    for finding in sorted(findings, key=lambda finding: finding.kind):
        ids = {memory.id for memory in finding.memories}
        if finding.fails or named.isdisjoint(ids):
            named |= ids
            yield finding
