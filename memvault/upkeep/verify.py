"""Check memories against the code, and tie them to it anew."""

import difflib
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from memvault.errors import InvalidInputError
from memvault.index.filter import Filter
from memvault.memory.citations import STATES, CiteCheck, Verifier
from memvault.memory.citations.making import cite_lines, line_range
from memvault.memory.citations.source import Tree
from memvault.memory.citations.tracing import CitedLines, trace
from memvault.memory.record import Cite, Memory
from memvault.secrets import Scanner
from memvault.system.git import Git
from memvault.text import globs, plural, printable
from memvault.vault.curation import drafts
from memvault.vault.store import Store

MOST_EXPLAINED = 10  # memories in one run, unless they were asked for by id
_MOST_LINES, _LONGEST_LINE = 30, 200
_SECRET_REACH = 120  # lines; a private key that begins this far above a passage may still cover it


class Citation(NamedTuple):
    """One citation's state. `now` is FILE:A-B of its text, or of what replaced it; `diff` is redacted."""

    cite: Cite
    state: str
    now: str = ""
    diff: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        place = {"path": self.cite.path, "lines": self.cite.lines}
        return place | {"state": self.state, "now": self.now or None, "diff": list(self.diff)}


class Verdict(NamedTuple):
    """A memory with the state of each of its citations."""

    memory: Memory
    citations: list[Citation]

    @property
    def state(self) -> str:
        """The worst of its citations' states."""
        return max((citation.state for citation in self.citations), key=STATES.index, default="fresh")

    @property
    def holds(self) -> bool:
        """Whether all the code that it rests on still exists."""
        return self.state in ("fresh", "moved")

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        about = {"id": self.memory.id, "state": self.state, "title": self.memory.title, "scope": self.memory.scope}
        return about | {"citations": [citation.to_json() for citation in self.citations]}


def verify(store: Store, ids: Sequence[str], since: str | None) -> list[Verdict]:
    """The verdicts of `Upkeep.verify`, worst first."""
    if "team" not in store.paths and not ids:  # a CI job that lacks --vault must not pass
        store.require_project()
    # A global memory's citations may be of another project's code.
    memories = [store.get(id) for id in ids] or store.memories(Filter(scopes=("private", "team")))
    memories = [memory for memory in memories if memory.cites or (since and memory.paths)]
    if not memories and not since:
        return []
    verifier = Verifier(store.require_checkout().root, store.cache)
    touched = _touched_since(Git(verifier.tree.root), since) if since else None
    cites = [cite for memory in memories for cite in memory.cites]
    checks = dict(zip(cites, verifier.check_all(cites), strict=True))
    if touched is not None:
        memories = [memory for memory in memories if _is_touched(memory, checks, touched)]
    verdicts = [Verdict(memory, [_citation(checks[cite]) for cite in memory.cites]) for memory in memories]
    verdicts.sort(key=lambda verdict: -STATES.index(verdict.state))
    for verdict in verdicts[: None if ids else MOST_EXPLAINED]:
        verdict.citations[:] = [
            citation if citation.now else _explained(citation, verifier.tree, store.scanner)
            for citation in verdict.citations
        ]
    return verdicts


def anchor_again(store: Store, memory: Memory, places: Sequence[str]) -> tuple[Cite, ...]:
    """Citations of today's code for a memory: these places, or else wherever each of its own has led."""
    if places:
        return tuple(dict.fromkeys(drafts.cites(store, places)))
    if not memory.cites:
        raise InvalidInputError(f"{memory.id} cites no code: give it some with --cite FILE:A-B")
    verifier = Verifier(store.require_checkout().root, store.cache)
    return tuple(dict.fromkeys(_anchored(verifier.tree, check) for check in verifier.check_all(memory.cites)))


def _anchored(tree: Tree, check: CiteCheck) -> Cite:
    cite = check.cite
    if check.state == "fresh" and (cite.fingerprint or tree.read(cite.path) is None):
        return cite
    if check.holds:
        return cite_lines(tree, check.path, line_range(check.lines) if cite.lines else None)
    _, now, is_guess = trace(tree, cite)
    if now is None or is_guess or now.path not in tree.paths:
        raise InvalidInputError(
            f"nothing clearly took the place of {printable(cite.place)}: "
            "point to the code with --cite FILE:A-B, or forget the memory"
        )
    return cite_lines(tree, now.path, (now.first, now.last) if cite.lines else None)


def _touched_since(git: Git, ref: str) -> set[str]:
    """The files changed since this branch left `ref`, committed or not. A rename gives both its names."""
    if not (commit := git.commit_at(ref)):
        raise InvalidInputError(f"the checkout has no commit {ref!r}: check the name, or fetch it")
    base = git.merge_base(commit, "HEAD") or commit  # a shallow clone has no common ancestor
    changed = git.names("diff", "-z", "--name-only", "--no-renames", base, "--")
    return {*changed, *git.names("ls-files", "-z", "--others", "--exclude-standard")}


def _is_touched(memory: Memory, checks: dict[Cite, CiteCheck], touched: set[str]) -> bool:
    cited = {path for cite in memory.cites for path in (cite.path, checks[cite].path)}
    return bool(cited & touched) or any(globs.matches(glob, path) for glob in memory.paths for path in touched)


def _citation(check: CiteCheck) -> Citation:
    return Citation(check.cite, check.state, Cite(check.path, check.lines).place)


def _explained(citation: Citation, tree: Tree, scanner: Scanner) -> Citation:
    was, now, _ = trace(tree, citation.cite)
    if now and now.path not in tree.paths:
        return citation  # a pulled memory must not be able to print an ignored file, such as .env
    old, new = (_safe_lines(passage, scanner) if passage else [] for passage in (was, now))
    diff = list(islice(difflib.unified_diff(old, new, lineterm=""), 3, None)) if was else [f" {line}" for line in new]
    if len(diff) > _MOST_LINES:
        diff[_MOST_LINES:] = [f"… {plural(len(diff) - _MOST_LINES, 'more line')}"]
    shown = tuple("…" if line.startswith("@@") else line[:_LONGEST_LINE] for line in diff)
    return citation._replace(now=f"{now.path}:{now.first}-{now.last}" if now else "", diff=shown)


def _safe_lines(passage: CitedLines, scanner: Scanner) -> list[str]:
    """A passage without secrets, including those that only the lines around it show to be secrets."""
    start = max(0, passage.first - 1 - _SECRET_REACH)
    text = printable(b"\n".join(passage.file_lines[start : passage.last + _SECRET_REACH]).decode(errors="replace"))
    for finding in reversed(scanner.scan(text)):
        marks = "\n".join([f"[REDACTED:{finding.rule}]"] * (text.count("\n", finding.start, finding.end) + 1))
        text = text[: finding.start] + marks + text[finding.end :]
    return text.split("\n")[passage.first - 1 - start : passage.last - start]
