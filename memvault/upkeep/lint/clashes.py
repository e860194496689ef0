"""Find memories that repeat or contradict each other, or contradict what Claude Code loads by itself."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from memvault.memory.in_force import branch_of
from memvault.memory.record import Memory
from memvault.system.claude.layers import NEVER, find_layers
from memvault.text import one_line
from memvault.text.similarity import contradicts, is_repeat, is_similar, overlap, repeat_key
from memvault.upkeep.lint.finding import Finding, about, extend
from memvault.vault.change import Change
from memvault.vault.curation.changes import chain
from memvault.vault.curation.pairs import Pair, Statement, candidates, judge
from memvault.vault.store import Store


def find(store: Store, active: Sequence[Memory]) -> Iterator[Finding]:
    """At most one finding for each pair, the gravest."""
    copies = defaultdict(list)
    for memory in sorted(active, key=lambda memory: (not memory.pinned, -memory.priority, memory.created, memory.id)):
        # A memory without paths holds for every file, and would be limited by those of a copy.
        place = memory.scope, memory.origin("package"), memory.elsewhere, branch_of(memory), bool(memory.paths)
        copies[place, memory.type, memory.expires, memory.due, repeat_key(memory.text)].append(memory)
    yield from (_identical(group) for group in copies.values() if len(group) > 1 and not group[0].is_handoff)
    rules = list(_rules(store.checkout.root)) if store.checkout else []
    remembered = "\n".join(one_line(memory.text) for memory in active) if rules else ""
    findings = []
    for one, other in candidates([*(group[0] for group in copies.values()), *rules]):
        if other.memory.id:
            findings.append(_between_memories(pair) if (pair := judge(one, other)) else None)
        elif one.memory.id:  # rules come last, and have no id
            findings.append(_against_rule(store, one, other, remembered))
    yield from _without_repeats(list(filter(None, findings)))


def _identical(group: Sequence[Memory]) -> Finding:
    """The finding for copies of one text. Its repair has the first supersede the others and gain their lists."""
    kept, *others = group

    def merge(change: Change) -> None:
        keys = ("tags", "keywords", "paths", "commands", "errors", "cites")
        lists = {key: [item for other in others for item in getattr(other, key)] for key in keys}
        extend(change, kept, supersedes=chain(others), **lists)

    is_safe = not any(memory.disputed or memory.stop for memory in group)
    return about("duplicate", group, "these have the same text: keep the first", merge if is_safe else None)


def _rules(root: Path) -> Iterator[Memory]:
    """Each sentence of the files that Claude Code loads, in the form of an imported memory. `file` names its line."""
    for file in find_layers(root).files:
        from memvault.text.blocks import sentences_in

        paths = file.paths or ((f"{file.below.relative_to(root).as_posix()}/**",) if file.below else ())
        for text, line, heading in sentences_in(file.text) if file.when != NEVER else ():
            yield Memory(title=text, paths=paths, source={"section": heading}, file=f"{file.file}:{line}")


def _between_memories(pair: Pair) -> Finding:
    older, newer = both = pair.older, pair.newer
    if older.elsewhere == newer.elsewhere and is_repeat(older.text, newer.text):
        return about("duplicate", both, "these say the same: forget one")
    replace = "resolve" if older.disputed and newer.disputed else f"edit {newer.id} --supersedes {older.id}"
    cures = f"if the second replaces the first, run `memvault {replace}`; if not, `memvault keep {older.id} {newer.id}`"
    if pair.conflicts:
        return about("contradiction", both, f"these seem to disagree: {cures}")
    return about("similar", both, f"these are alike: {cures}")


def _against_rule(store: Store, statement: Statement, rule: Statement, remembered: str) -> Finding | None:
    """How a memory stands to an instruction. One that some memory holds too is left to be judged as that memory."""
    memory = statement.memory
    if memory.type == "todo" or memory.elsewhere:
        return None
    parts = statement.text, statement.title, *statement.opening
    is_contradicted = any(contradicts(part, rule.text) for part in parts)
    is_variant = overlap(statement.title, rule.text) < 1 and is_similar(statement.title, rule.text)
    if not (is_contradicted or is_variant) or rule.text in remembered:
        return None
    said = f'{rule.memory.file} says "{one_line(store.scanner.redact(rule.text), 160)}"'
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
