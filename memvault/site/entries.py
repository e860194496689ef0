"""Everything that a site shows, joined up: memories with their links, chains, citations and history."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from memvault.citations import Check
from memvault.errors import MemvaultError
from memvault.index.catalogue import Problem
from memvault.index.terms import terms
from memvault.index.vocabulary import ENGLISH_STOPWORDS
from memvault.memory.codec import title_from
from memvault.memory.links import by_name, name_key
from memvault.memory.record import Cite, Memory
from memvault.secrets import Scanner
from memvault.similarity import neighbours
from memvault.site import markup, removed_words
from memvault.site.addresses import memory_address
from memvault.site.forge import Forge
from memvault.site.revisions import CommittedEdit, Revision, person, revisions
from memvault.text import one_line, printable
from memvault.vault import PICTURES, Vault

DEFAULT_NAME = "Team memory"
RELATED = 4
LEAST_SIMILARITY = 0.07
EXCERPT_WIDTH = 190
LARGEST_PICTURE = 10_000_000
CONFLICT_KEY = "conflict"  # on the files that a merge adds: a second text, or the note of a deletion
FLAGS = ("disputed", "overdue", "stale")  # the reasons to need attention, the most pressing first

_RECORD_NUMBER = re.compile(r"(?i)(?:proposed: )?(?:adr[-_ ]?)?(\d{1,5})\b")


class VaultHistory(NamedTuple):
    """One vault, its forge, and each memory's edits by id, the oldest first."""

    vault: Vault
    forge: Forge | None
    edits: Mapping[str, Sequence[CommittedEdit]]


class SiteInput(NamedTuple):
    """What a site is made from. `checks` is empty when the project's code isn't at hand."""

    name: str
    today: str
    memories: Sequence[Memory]
    deletions: Mapping[str, Memory]  # by the id of a memory: the note that someone forgot it while another edited it
    problems: Sequence[Problem]
    vaults: Mapping[str, VaultHistory]
    scanner: Scanner
    checks: Mapping[Cite, Check]
    code: Forge | None
    is_preview: bool
    removed_text: bool
    watch: Callable[[Path], None]  # told of each picture before it is read


@dataclass(eq=False)
class SiteEntry:
    """A memory as its page and its lines in lists show it."""

    memory: Memory  # with the title, author and date to show
    stored: Memory
    body: markup.Rendered
    history: list[Revision]
    checks: list[Check]
    forge: Forge | None
    shows_file_name: bool
    leftovers: str  # where words that were edited out of its text remain
    deletion: Memory | None
    site: SiteInput
    replaces: list["SiteEntry"] = field(default_factory=list)
    replaced_by: list["SiteEntry"] = field(default_factory=list)
    rivals: list["SiteEntry"] = field(default_factory=list)
    backlinks: list["SiteEntry"] = field(default_factory=list)
    related: list["SiteEntry"] = field(default_factory=list)

    @cached_property
    def address(self) -> str:
        """Its page."""
        return memory_address(self.memory.id)

    @cached_property
    def title(self) -> Markup:
        """Its title, as HTML."""
        return markup.render_title(self.memory.title)

    @cached_property
    def label(self) -> str:
        """Its title, as plain text."""
        return self.title.striptags()

    @cached_property
    def detail(self) -> str:
        """The text that the title doesn't already say."""
        rest = self.body.text.removeprefix(self.label)
        return rest.lstrip(".。 \n") if rest[:1] in ".。\n" else self.body.text

    @cached_property
    def excerpt(self) -> str:
        """The start of its text, for lists: the first paragraph, unless that only introduces the rest."""
        start = (self.body.decision or self.detail)[: 2 * EXCERPT_WIDTH]
        if self.label.endswith("…") and start.startswith(self.label[:-1]):
            start = "…" + start[len(self.label) - 1 :].lstrip(" ,;:，、；：")
        paragraph = start.partition("\n")[0]
        return one_line(paragraph if paragraph.endswith((".", "。")) else start, EXCERPT_WIDTH)

    @property
    def is_current(self) -> bool:
        """Whether it still holds, or is still to do."""
        return self.memory.status == "active"

    @property
    def status(self) -> str:
        """Its status, or "proposed" for an imported decision record that wasn't yet adopted."""
        is_proposal = "adr_status" in self.memory.extra and self.memory.title.startswith("Proposed: ")
        return "proposed" if is_proposal and self.is_current else self.memory.status

    @cached_property
    def flags(self) -> list[str]:
        """Why it needs attention."""
        reasons = {
            "disputed": self.memory.disputed or self.deletion or any(rival.is_current for rival in self.rivals),
            "overdue": "" < self.memory.due[:10] < self.site.today,
            "stale": any(check.state and not check.holds for check in self.checks),
        }
        return [flag for flag in FLAGS if reasons[flag] and self.is_current]

    @cached_property
    def marks(self) -> list[str]:
        """The badges beside its title."""
        status = [self.status] * (self.status != "active") + ["unmerged"] * bool(self.memory.elsewhere)
        return status + self.flags + [self.memory.scope] * self.site.is_preview

    @property
    def side_author(self) -> str:
        """Who wrote its side of a dispute. A memory that two people edited still names the one who added it."""
        copies = {rival.memory.author for rival in self.rivals if CONFLICT_KEY in rival.memory.extra}
        edits = [edit for edit in self.history if edit.verb == "Edited" and edit.author not in copies]
        edits.sort(key=lambda edit: not (edit.diff or edit.is_partial))
        return edits[0].author if edits and (copies or self.deletion) else self.memory.author

    @property
    def files(self) -> list[str]:
        """The files and globs that it concerns."""
        return list(dict.fromkeys([*(cite.path for cite in self.memory.cites), *self.memory.paths]))

    @cached_property
    def earlier(self) -> list["SiteEntry"]:
        """All that it replaced, the nearest first."""
        return _reachable(self, lambda entry: entry.replaces)

    @cached_property
    def later(self) -> list["SiteEntry"]:
        """All that replaced it, the nearest first."""
        return _reachable(self, lambda entry: entry.replaced_by)

    @cached_property
    def successors(self) -> list["SiteEntry"]:
        """What holds in its place, if it was replaced. Failing that, the ends of its chain."""
        later = self.later if self.memory.status == "superseded" else []
        return [entry for entry in later if entry.is_current] or [entry for entry in later if not entry.replaced_by]


class LinkedEntries:
    """The entries of one site, the newest first, and the pictures that they show."""

    def __init__(self, site: SiteInput) -> None:
        self.site = site
        self.pictures: dict[str, bytes] = {}
        newest_first = sorted(site.memories, key=attrgetter("created", "id"), reverse=True)
        stored = {memory.id: memory for memory in newest_first}  # `lint` reports files that share an id
        memories = sorted(map(self._prepared, stored.values()), key=attrgetter("created", "id"), reverse=True)
        self._names = by_name(memories)
        self._paths = {(memory.scope, memory.path): memory for memory in memories}
        self.entries = [self._entry(memory, stored[memory.id]) for memory in _records_by_number(memories)]
        self._connect()

    def _edits(self, memory: Memory) -> Sequence[CommittedEdit]:
        return self.site.vaults[memory.scope].edits.get(memory.id, ())

    def _versions(self, memory: Memory) -> list[Memory]:
        return [version for edit in self._edits(memory) for version in (edit.before, edit.after) if version]

    def _prepared(self, memory: Memory) -> Memory:
        """With the date and author from git where the file gives none."""
        created, author = memory.created, memory.author
        for first in self._edits(memory)[:1]:
            created, author = min(created, first.time), author or ("" if first.is_merge else first.author)
        body = printable(memory.body).strip("\n")
        title = removed_words.current_title(memory, self._versions(memory)).strip() or title_from(body) or "Untitled"
        return memory._replace(title=title, body=body, created=created, author=person(author, self.site.scanner))

    def _entry(self, memory: Memory, stored: Memory) -> SiteEntry:
        site, versions = self.site, self._versions(memory)

        def beside(path: str) -> str:
            return posixpath.normpath(posixpath.join(posixpath.dirname(memory.path), path)).lstrip("/")

        targets = markup.Targets(
            named=lambda name: self._names.get(name_key(name)),
            at_path=lambda path: self._paths.get((memory.scope, beside(path))),
            picture=lambda path: self._picture(site.vaults[memory.scope].vault, beside(path)),
            code=lambda href: site.code.linked(href) if site.code else None,
        )
        body = markup.render(memory.body, targets, stored.title)
        return SiteEntry(
            memory._replace(title=_title_to_show(memory, body)),
            stored,
            body,
            history=revisions(memory, self._edits(memory), site.scanner, site.removed_text)[::-1],
            checks=[site.checks.get(cite) or Check(cite, "") for cite in memory.cites],
            forge=site.vaults[memory.scope].forge,
            shows_file_name=site.is_preview or removed_words.may_show_file_name(memory, versions, site.scanner),
            leftovers=removed_words.leftovers(memory._replace(body=stored.body), versions),
            deletion=site.deletions.get(memory.id),
            site=site,
        )

    def _picture(self, vault: Vault, path: str) -> str | None:
        suffix = posixpath.splitext(path)[1].lower()
        if suffix not in PICTURES:
            return None
        try:
            file = vault.file(path)
            self.site.watch(file)
            if file.stat().st_size > LARGEST_PICTURE:
                return None
            content = file.read_bytes()
        except (MemvaultError, OSError, ValueError):
            return None
        address = f"media/{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
        self.pictures[address] = content
        return address

    def _connect(self) -> None:
        by_id = {entry.memory.id: entry for entry in self.entries}

        def others(entry: SiteEntry, ids: Iterable[str]) -> list[SiteEntry]:
            return [by_id[id] for id in ids if id in by_id and by_id[id] is not entry]

        for entry in self.entries:
            for older in _nearest(others(entry, entry.memory.supersedes)):
                if entry.memory.id not in older.memory.supersedes:
                    entry.replaces.append(older)
                    older.replaced_by.append(entry)
            for linked in others(entry, entry.body.links):
                linked.backlinks.append(entry)
        for entry in self.entries:
            marked = [(entry, rival) for rival in others(entry, entry.memory.disputes)]
            for one, other in (*marked, *_rival_replacements(entry)):
                if other not in one.rivals:
                    one.rivals.append(other)
                    other.rivals.append(one)
        _relate(self.entries)


def _relate(entries: list[SiteEntry]) -> None:
    """Give each entry the current ones that share its rarest words, apart from those that its page links to anyway."""
    dull = set(terms(ENGLISH_STOPWORDS))
    texts = (" ".join([entry.memory.text, *entry.memory.tags]) for entry in entries)
    telling = ([term for term in terms(text) if len(term) > 1 and term not in dull] for text in texts)
    for entry, found in zip(entries, neighbours(telling, 2 * RELATED), strict=True):
        shown = {*entry.earlier, *entry.later, *entry.rivals, *entry.backlinks}
        close = (entries[place] for place, score in found if score >= LEAST_SIMILARITY)
        entry.related = [near for near in close if near.is_current and near not in shown][:RELATED]


def _rival_replacements(replaced: SiteEntry) -> Iterator[tuple[SiteEntry, SiteEntry]]:
    """Two people's different replacements, as `memvault conflicts` lists them. One person may split a memory in two."""
    current = [entry for entry in replaced.later if entry.is_current] if replaced.replaced_by[1:] else []
    for one, other in combinations(current, 2):
        first, second = one.stored, other.stored
        if first.scope == second.scope and first.author != second.author and first.text != second.text:
            yield one, other


def _records_by_number(memories: list[Memory]) -> list[Memory]:
    """Decision records change places among themselves, so that the highest number comes first whatever their dates."""
    numbers = {memory.id: number for memory in memories if (number := _record_number(memory))}
    records = iter(sorted((memory for memory in memories if memory.id in numbers), key=lambda one: -numbers[one.id]))
    return [next(records) if memory.id in numbers else memory for memory in memories]


def _record_number(memory: Memory) -> int:
    found = "adr" in memory.tags and _RECORD_NUMBER.match(str(memory.extra.get("adr_number", memory.title)))
    return int(found[1]) if found else 0


def _title_to_show(memory: Memory, body: markup.Rendered) -> str:
    """A title that was cut from the body has the body's Markdown in it, so it is cut again from the visible text."""
    is_marked_up = any(mark in memory.title for mark in ("**", "[[", "]("))
    return (is_marked_up and memory.title == title_from(memory.body) and title_from(body.text)) or memory.title


def _nearest(replaced: list[SiteEntry]) -> Iterator[SiteEntry]:
    """`supersedes` names a whole chain. These are the ones in it that no other replaced."""
    covered: set[str] = set()
    for entry in sorted(replaced, key=lambda entry: -len(entry.memory.supersedes)):
        if entry.memory.id not in covered:
            covered.update(entry.memory.supersedes)
            yield entry


def _reachable(start: SiteEntry, neighbours_of: Callable[[SiteEntry], list[SiteEntry]]) -> list[SiteEntry]:
    """Breadth first. Files written by hand can form a loop."""
    found, seen = [start], {start}
    for entry in found:
        fresh = [other for other in neighbours_of(entry) if other not in seen]
        seen.update(fresh)
        found.extend(fresh)
    return found[1:]
