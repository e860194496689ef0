"""Make an entry of each memory, and join the entries by their links, chains, disputes and likeness."""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from operator import attrgetter

from memvault.errors import MemvaultError
from memvault.index.terms import terms
from memvault.index.vocabulary import ENGLISH_STOPWORDS
from memvault.memory.citations import CiteCheck
from memvault.memory.codec import title_from
from memvault.memory.links import by_name, name_key
from memvault.memory.record import Memory
from memvault.site import markup, removed_words
from memvault.site.entries import SiteEntry, SiteInput
from memvault.site.revisions import CommittedEdit, person, revisions
from memvault.text import printable
from memvault.text.similarity import neighbours
from memvault.vault.repository import PICTURES, Vault

RELATED = 4
LEAST_SIMILARITY = 0.07
LARGEST_PICTURE = 10_000_000
_RECORD_NUMBER = re.compile(r"(?i)(?:proposed: )?(?:adr[-_ ]?)?(\d{1,5})\b")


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
            checks=[site.checks.get(cite) or CiteCheck(cite, "") for cite in memory.cites],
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
