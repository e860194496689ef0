"""Make an entry of each memory, and join the entries by their links, chains, disputes and likeness."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from memvault.index.terms import terms
from memvault.index.vocabulary import ENGLISH_STOPWORDS
from memvault.memory.disputes import rivals
from memvault.memory.links import by_name, name_key
from memvault.memory.record import SCOPES, Memory
from memvault.site.entries import SiteEntry
from memvault.site.gather import SiteInput
from memvault.site.markup import Targets
from memvault.text.similarity import neighbours

_MOST_RELATED = 4
_LEAST_RELATED = 0.07  # a score of `neighbours`
_RECORD_NUMBER = re.compile(r"(?i)(?:proposed: )?(?:adr[-_ ]?)?(\d{1,5})\b")


def entries_of(site: SiteInput) -> list[SiteEntry]:
    """The entries of a site, the newest first."""
    distinct = {memory.id: memory for memory in sorted(site.memories, key=_age, reverse=True)}  # lint reports twins
    entries = sorted((SiteEntry(memory, site) for memory in distinct.values()), key=lambda entry: _age(entry.memory))
    entries = _with_records_by_number(entries[::-1])
    names = by_name(entry.memory for entry in entries)
    paths = {(entry.memory.scope, entry.memory.path): entry.memory for entry in entries}

    def targets(memory: Memory) -> Targets:
        def beside(path: str) -> str:
            return posixpath.normpath(posixpath.join(posixpath.dirname(memory.path), path)).lstrip("/")

        return Targets(
            named=lambda name: names.get(name_key(name)),
            at_path=lambda path: paths.get((memory.scope, beside(path))),
            picture=lambda path: site.picture(memory.scope, beside(path)),
            code=lambda href: site.code.linked(href) if site.code else None,
        )

    for entry in entries:
        entry.render(targets(entry.memory))
    _connect(entries)
    _relate(entries)
    return entries


def _age(memory: Memory) -> tuple[str, str]:
    return memory.created, memory.id


def _with_records_by_number(entries: list[SiteEntry]) -> list[SiteEntry]:
    """Decision records change places among themselves, so that the highest number comes first whatever their dates."""
    numbers = {entry: number for entry in entries if (number := _record_number(entry.memory))}
    records = iter(sorted(numbers, key=numbers.__getitem__, reverse=True))
    return [next(records) if entry in numbers else entry for entry in entries]


def _record_number(memory: Memory) -> int:
    found = "adr" in memory.tags and _RECORD_NUMBER.match(str(memory.extra.get("adr_number", memory.title)))
    return int(found[1]) if found else 0


def _connect(entries: list[SiteEntry]) -> None:
    by_id = {entry.memory.id: entry for entry in entries}

    def others(entry: SiteEntry, ids: Iterable[str]) -> list[SiteEntry]:
        return [by_id[id] for id in ids if id in by_id and by_id[id] is not entry]

    for entry in entries:
        for older in _nearest(others(entry, entry.memory.supersedes)):
            if entry.memory.id not in older.memory.supersedes:
                entry.replaces.append(older)
                older.replaced_by.append(entry)
        for linked in others(entry, entry.body.links):
            linked.backlinks.append(entry)
    disputes = [(entry, rival) for entry in entries for rival in others(entry, entry.memory.disputes)]
    for scope in SCOPES:
        unmarked = rivals(entry.stored for entry in entries if entry.stored.scope == scope)
        disputes += ((by_id[older.id], by_id[newer.id]) for older, newer in unmarked)
    for one, other in disputes:
        if other not in one.rivals:
            one.rivals.append(other)
            other.rivals.append(one)


def _nearest(replaced: list[SiteEntry]) -> Iterator[SiteEntry]:
    """`supersedes` names a whole chain. These are the ones in it that no other replaced."""
    covered: set[str] = set()
    for entry in sorted(replaced, key=lambda entry: -len(entry.memory.supersedes)):
        if entry.memory.id not in covered:
            covered.update(entry.memory.supersedes)
            yield entry


def _relate(entries: list[SiteEntry]) -> None:
    """Give each entry the current ones that share its rarest search terms, apart from those that its page links to.

    Search terms find more related texts than `similarity.words`, since they split identifiers and pair Han characters.
    """
    dull = set(terms(ENGLISH_STOPWORDS))
    texts = (" ".join([entry.memory.text, *entry.memory.tags]) for entry in entries)
    telling = ([term for term in terms(text) if len(term) > 1 and term not in dull] for text in texts)
    for entry, found in zip(entries, neighbours(telling, 2 * _MOST_RELATED), strict=True):
        shown = {*entry.earlier, *entry.later, *entry.rivals, *entry.backlinks}
        close = (entries[place] for place, score in found if score >= _LEAST_RELATED)
        entry.related = [near for near in close if near.is_current and near not in shown][:_MOST_RELATED]
