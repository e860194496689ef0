"""Bring documents into the vaults so that a second run brings only what changed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from memvault.errors import InvalidInputError, SecretError
from memvault.exchange.batch import ADDED, ARCHIVED, FORGOTTEN, UNCHANGED, UPDATED, WRITES, Batch, Skipped
from memvault.exchange.drafting import FROM_THE_FILE, IF_GIVEN, Drafting, Stamp, digest, file_digest, relinked, said
from memvault.exchange.reading import ImportedFile
from memvault.exchange.sources import Sources
from memvault.exchange.splitting import with_less_context
from memvault.exchange.versions import Versions
from memvault.memory.header import split
from memvault.memory.record import Memory, derived_id
from memvault.text.similarity import overlap, words
from memvault.vault.curation.changes import chain

_REMOVED = "removed"  # in place of the digest of the keys, once the memory has left its file
_SAME_STATEMENT = 0.5
_MOST_COMPARED = 30
_BEHIND = (
    "the team's memories come from a version of it that this checkout lacks: "
    "pull or merge that first, or add --force if it was abandoned"
)
_UNMERGED = (
    "this branch has changed it, and the team's memories hold on every branch: "
    "import it on the main branch, now or after the merge, or add --force"
)


def import_documents(batch: Batch, sources: Sources, documents: Sequence[ImportedFile], scope: str | None) -> None:
    """Add what is new under a path, update what was edited, and archive what was removed."""
    read = {file_digest(document.source) for document in documents if document.is_read}
    unread = {file_digest(document.source) for document in documents} - read
    root = digest(sources.identity)
    earlier = [
        memory
        for memory in batch.known.values()
        if (stamp := Stamp.of(memory)).file in read or (stamp.root == root and stamp.file not in unread)
    ]
    versions, skipped = _versions(batch, sources, documents, earlier, scope)
    if any(document.source.file == sources.path and document.source.name in skipped for document in documents):
        return  # which other files it brings in is part of its version
    documents = [document for document in documents if document.source.name not in skipped]
    earlier = [memory for memory in earlier if memory.source.get("file") not in skipped]
    drafting = Drafting(batch, sources, documents, scope)
    stamped = (draft for document in documents for draft in drafting.stamped(document))
    drafts = [draft._replace(source=_with_version(draft, versions)) for draft in stamped]
    replaced = {id for memory in earlier for id in memory.supersedes}
    matching = _Matching(drafts, earlier)
    matching.pair_by(lambda memory: Stamp.of(memory)[1:3])
    matching.pair_by(lambda memory: Stamp.of(memory).text)  # moved to another file
    matching.pair_edited(replaced)

    texts = {(memory.scope, said(memory)): memory for memory in batch.known.values() if memory.status == "active"}
    start = len(batch.report.memories)
    for draft, old in matching.results():
        try:
            _bring(batch, draft, old) if old else _add(batch, draft, texts)
        except (InvalidInputError, SecretError) as error:
            batch.report.skipped.append(Skipped(draft.source["file"], str(error)))
    drafting.copy_pictures(memory for outcome, memory in batch.report.memories[start:] if outcome in WRITES)
    scopes = {file_digest(document.source): scope or document.source.scope for document in documents}
    for old in matching.left_over():
        stamp = Stamp.of(old)
        if old.status == "active" and _is_as_imported(old, scopes.get(stamp.file, old.scope)):
            source = _with_version(old, versions) | {"stamp": "-".join(stamp._replace(keys=_REMOVED))}
            batch.note(ARCHIVED, batch.change(old.scope).update(old, status="archived", source=source))


def _versions(
    batch: Batch, sources: Sources, documents: Sequence[ImportedFile], earlier: Sequence[Memory], scope: str | None
) -> tuple[dict[str, str], set[str]]:
    """The version here of each file that speaks for the team, and the files whose version here must not."""
    checkout = batch.store.checkout
    if not (checkout and checkout.git_dir and sources.in_checkout(sources.path)):
        return {}, set()
    imported: dict[str, list[str]] = {
        document.source.name: [] for document in documents if (scope or document.source.scope) == "team"
    }
    for memory in earlier:
        name = str(memory.source.get("file"))
        if memory.scope == "team" and checkout.relative(name) == name:
            imported.setdefault(name, []).append(str(memory.source.get("version", "")))
    versions = Versions(checkout, imported, batch.store.state)
    personal = {document.source.name for document in documents if (scope or document.source.scope) != "team"}
    reasons = {}
    for name in () if batch.force else sorted(imported):
        if versions.is_behind(name, imported[name]):
            reasons[name] = _BEHIND
        elif name not in personal and versions.is_unmerged(name):
            reasons[name] = _UNMERGED
    batch.report.skipped.extend(map(Skipped._make, reasons.items()))
    found = {name: versions.of(name) for name in imported if name not in reasons}
    if not batch.dry_run:
        versions.save()
    return found, set(reasons)


def _with_version(memory: Memory, versions: Mapping[str, str]) -> dict[str, Any]:
    version = versions.get(str(memory.source.get("file"))) if memory.scope == "team" else None
    return {**memory.source, **({"version": version} if version else {})}


class _Matching:
    """Which earlier memory, if any, each draft is a version of."""

    def __init__(self, drafts: list[Memory], earlier: list[Memory]) -> None:
        self._drafts = drafts
        self._free = {memory.id: memory for memory in sorted(earlier, key=lambda memory: memory.status != "active")}
        self._pairs: dict[int, Memory] = {}

    def pair_by(self, key: Callable[[Memory], Hashable]) -> None:
        groups = self._grouped(key)
        for position, draft in self._unpaired():
            if group := groups[key(draft)]:
                self._pairs[position] = self._free.pop(group.pop(0).id)

    def pair_edited(self, replaced: set[str]) -> None:
        """A note is its file. A section is the one of its file that it is most like."""
        notes = self._grouped(lambda memory: Stamp.of(memory).file)
        sections = defaultdict(list)  # by file and word, so that a long file isn't compared all with all
        for old in self._free.values():
            if old.id not in replaced and Stamp.of(old).keys != _REMOVED:
                for key in _words_in_file(old):
                    sections[key].append(old.id)
        candidates: list[tuple[float, int, str]] = []
        for position, draft in self._unpaired():
            if draft.id:
                candidates += ((1 + (old.id not in replaced), position, old.id) for old in notes[Stamp.of(draft).file])
                continue
            holders = (sections[key] for key in _words_in_file(draft))
            shared = Counter(id for ids in holders if len(ids) <= _MOST_COMPARED for id in ids)
            for id, _ in shared.most_common(_MOST_COMPARED):
                candidates.append((overlap(_own_words(draft), _own_words(self._free[id])), position, id))
        for likeness, position, id in sorted(candidates, reverse=True):
            if likeness >= _SAME_STATEMENT and position not in self._pairs and id in self._free:
                self._pairs[position] = self._free.pop(id)

    def results(self) -> list[tuple[Memory, Memory | None]]:
        """Each draft with its earlier memory, whose id it keeps even when its file was renamed."""
        ids = {self._drafts[position].id: old.id for position, old in self._pairs.items()}
        return [(relinked(draft, ids), self._pairs.get(position)) for position, draft in enumerate(self._drafts)]

    def left_over(self) -> list[Memory]:
        return list(self._free.values())

    def _unpaired(self) -> list[tuple[int, Memory]]:
        return [(position, draft) for position, draft in enumerate(self._drafts) if position not in self._pairs]

    def _grouped(self, key: Callable[[Memory], Hashable]) -> defaultdict[Hashable, list[Memory]]:
        groups = defaultdict(list)
        for memory in self._free.values():
            groups[key(memory)].append(memory)
        return groups


def _words_in_file(memory: Memory) -> list[tuple[str, str]]:
    file = Stamp.of(memory).file
    return [(file, word) for word in dict.fromkeys(words(_own_words(memory)))]


def _own_words(memory: Memory) -> str:
    """Its text without the headings that it shares with its neighbours."""
    return (memory.body or memory.title).removeprefix(f"{memory.source.get('section')}: ")


def _add(batch: Batch, draft: Memory, texts: dict[tuple[str, str], Memory]) -> None:
    text = said(draft)
    twin = texts.get((draft.scope, text)) or (texts.get(("team", text)) if draft.scope == "private" else None)
    if twin and twin.paths in ((), draft.paths) and not draft.supersedes:
        batch.note(UNCHANGED, twin)
    elif any(batch.was_forgotten(form, digest(said(form))) for form in (draft, *with_less_context(draft))):
        batch.note(FORGOTTEN, draft)
    else:
        texts[draft.scope, text] = _write_new(batch, draft, ADDED)


def _bring(batch: Batch, draft: Memory, old: Memory) -> None:
    was, now = Stamp.of(old), Stamp.of(draft)
    if was[1:] == now[1:] or (was.text == now.text and not _may_change(old, draft.scope)):
        batch.note(UNCHANGED, old)
    elif was.text == now.text or _is_as_imported(old, draft.scope):
        _update(batch, draft, old)
    else:  # both sides changed, so the user's own wording is kept behind the file's
        _write_new(batch, draft._replace(supersedes=(*draft.supersedes, *chain([old]))), UPDATED)


def _write_new(batch: Batch, draft: Memory, outcome: str) -> Memory:
    """Its id is derived, so that two teammates who import the same file don't end with everything twice."""
    id = draft.id or derived_id("-".join(Stamp.of(draft)[1:3]))
    while id in batch.known:
        id = derived_id(id)
    memory = batch.change(draft.scope).add(draft._replace(id=id))
    batch.note(outcome, memory)
    return memory


def _update(batch: Batch, draft: Memory, old: Memory) -> None:
    """What the user changed here, such as a pin or tags, stays unless the file has changed it too."""
    was, now = Stamp.of(old), Stamp.of(draft)
    keys: dict[str, Any] = {"title": draft.title, "body": draft.body} if was.text != now.text else {}
    if was.keys != now.keys:
        keys |= {key: getattr(draft, key) for key in FROM_THE_FILE}
        keys |= {key: value for key in (*IF_GIVEN, "author") if (value := getattr(draft, key))}
        own = (id for id in old.supersedes if Stamp.of(batch.known.get(id, Memory())).file in ("", was.file))
        keys["supersedes"] += tuple(own)  # the file speaks only for which other files it replaces
    change = batch.change(old.scope)
    memory = change.update(old, **keys, source=draft.source)
    if extra := {key: value for key, value in draft.extra.items() if old.extra.get(key) != value}:
        header, body = split(change.texts[old.path] or "")
        for key, value in extra.items():
            header.set(key, value)
        change.write(old.path, header.join(body))
    batch.note(UPDATED, memory._replace(extra={**old.extra, **extra}))


def _is_as_imported(memory: Memory, scope: str) -> bool:
    """Whether nobody has made the memory their own, by rewording it or by sharing it."""
    return digest(said(memory)) == Stamp.of(memory).text and _may_change(memory, scope)


def _may_change(memory: Memory, scope: str) -> bool:
    """An edit to a personal file must not reach the team just because its earlier text was shared."""
    return memory.scope != "team" or scope == "team"
