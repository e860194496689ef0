"""Compare a path's drafts with what was imported from it before, and write only what changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from memvault.errors import InvalidInputError, SecretError
from memvault.exchange.batch import ADDED, ARCHIVED, FORGOTTEN, UNCHANGED, UPDATED, WRITES, Batch
from memvault.exchange.drafting import FROM_THE_FILE, IF_GIVEN, Drafting
from memvault.exchange.reading import ImportedFile
from memvault.exchange.sources import Sources
from memvault.exchange.splitting import with_less_context
from memvault.exchange.stamps import Stamp, digest, text_digest
from memvault.exchange.versions import FileVersions
from memvault.memory.header import split
from memvault.memory.record import Memory, derived_id
from memvault.text import one_line
from memvault.text.similarity import neighbours, overlap, words
from memvault.vault.curation.changes import chain

_REMOVED = "removed"  # in place of the digest of the keys, once the memory has left its file
_SAME_STATEMENT = 0.5  # the overlap from which a section is an edit of an earlier one
_MOST_COMPARED = 30
_BEHIND = (
    "the team's memories come from a version of it that this checkout lacks: "
    "pull or merge that first, or add --force if it was abandoned"
)
_UNMERGED = (
    "this branch has changed it, and the team's memories hold on every branch: "
    "import it on the main branch, now or after the merge, or add --force"
)


def import_documents(batch: Batch, sources: Sources, documents: Sequence[ImportedFile]) -> None:
    """Add what is new under a path, update what was edited, and archive what was removed."""
    read = {document.source.digest for document in documents if document.is_read}
    unread = {document.source.digest for document in documents} - read
    root = digest(sources.identity)
    earlier = [
        memory
        for memory in batch.known.values()
        if (stamp := Stamp.of(memory)).file in read or (stamp.root == root and stamp.file not in unread)
    ]
    versions, skipped = _versions(batch, sources, documents, earlier)
    if any(document.source.file == sources.path and document.source.name in skipped for document in documents):
        return  # which other files it brings in is part of its version
    documents = [document for document in documents if document.source.name not in skipped]
    earlier = [memory for memory in earlier if memory.source.get("file") not in skipped]
    drafting = Drafting(batch, sources, documents)
    drafts = [_with_version(draft, versions) for document in documents for draft in drafting.stamped(document)]
    matches = _matches(drafts, earlier)
    ids = {drafts[position].id: old.id for position, old in matches.items()}
    texts = {(each.scope, one_line(each.text)): each for each in batch.known.values() if each.status == "active"}
    start = len(batch.report.memories)
    for position, draft in enumerate(_relinked(draft, ids) for draft in drafts):
        try:
            _bring(batch, draft, matches[position]) if position in matches else _add(batch, draft, texts)
        except (InvalidInputError, SecretError) as error:
            batch.skip(draft.source["file"], str(error))
    drafting.copy_pictures(memory for outcome, memory in batch.report.memories[start:] if outcome in WRITES)
    scopes = {document.source.digest: document.source.scope for document in documents}
    matched = {old.id for old in matches.values()}
    for old in (old for old in earlier if old.id not in matched and old.status == "active"):
        if _is_as_imported(old, scopes.get(Stamp.of(old).file, old.scope)):
            source = Stamp.of(old)._replace(keys=_REMOVED).on(_with_version(old, versions)).source
            batch.note(ARCHIVED, batch.change(old.scope).update(old, status="archived", source=source))


def _versions(
    batch: Batch, sources: Sources, documents: Sequence[ImportedFile], earlier: Sequence[Memory]
) -> tuple[dict[str, str], set[str]]:
    """This checkout's version of each file that the team's memories come from, and the files that it mustn't import."""
    checkout = batch.store.checkout
    if not (checkout and checkout.git_dir and sources.in_checkout(sources.path)):
        return {}, set()
    scopes = {document.source.name: document.source.scope for document in documents}
    imported: dict[str, list[str]] = {name: [] for name, scope in scopes.items() if scope == "team"}
    for name, version in {(m.origin("file"), m.origin("version")) for m in earlier if m.scope == "team"}:
        if checkout.relative(name) == name:
            imported.setdefault(name, []).append(version)
    versions, skipped = FileVersions(checkout, imported, batch.store.state), set()
    for name in () if batch.force else sorted(imported):
        is_behind = versions.is_behind(name, imported[name])
        if is_behind or (scopes.get(name, "team") == "team" and versions.is_unmerged(name)):
            batch.skip(name, _BEHIND if is_behind else _UNMERGED)
            skipped.add(name)
    found = {name: versions.of(name) for name in imported if name not in skipped}
    if not batch.dry_run:
        versions.save()
    return found, skipped


def _with_version(memory: Memory, versions: Mapping[str, str]) -> Memory:
    version = versions.get(memory.origin("file")) if memory.scope == "team" else None
    return memory._replace(source={**memory.source, "version": version}) if version else memory


def _matches(drafts: Sequence[Memory], earlier: Sequence[Memory]) -> dict[int, Memory]:
    """The earlier memory, if any, of which the draft at each position is a version."""
    free = {memory.id: memory for memory in sorted(earlier, key=lambda memory: memory.status != "active")}
    matches: dict[int, Memory] = {}
    for parts in (slice(1, 3), slice(2, 3)):  # of a stamp: the same text in the same file, and then in any
        groups = defaultdict(list)
        for old in free.values():
            groups[Stamp.of(old)[parts]].append(old.id)
        for position, draft in enumerate(drafts):
            if position not in matches and (group := groups[Stamp.of(draft)[parts]]):
                matches[position] = free.pop(group.pop(0))
    rest = {position: draft for position, draft in enumerate(drafts) if position not in matches}
    replaced = {id for memory in earlier for id in memory.supersedes}
    for likeness, position, id in sorted(_likenesses(rest, list(free.values()), replaced), reverse=True):
        if likeness >= _SAME_STATEMENT and position not in matches and id in free:
            matches[position] = free.pop(id)
    return matches


def _likenesses(
    drafts: Mapping[int, Memory], earlier: Sequence[Memory], replaced: set[str]
) -> Iterator[tuple[float, int, str]]:
    """How likely a draft is an edit of an earlier memory. A note is known by its file, and a section by its words."""
    notes = {Stamp.of(draft).file: position for position, draft in drafts.items() if draft.id}
    for old in earlier:
        if (position := notes.get(Stamp.of(old).file)) is not None:
            yield 1 + (old.id not in replaced), position, old.id
    olds = [old for old in earlier if old.id not in replaced and Stamp.of(old).keys != _REMOVED]
    sections = {position: draft for position, draft in drafts.items() if olds and not draft.id}
    everyone = ((Stamp.of(memory).file, _own_text(memory)) for memory in (*olds, *sections.values()))
    closest = neighbours(([file + word for word in words(text)] for file, text in everyone), _MOST_COMPARED)
    for (position, draft), found in zip(sections.items(), closest[len(olds) :], strict=True):
        for old in (olds[at] for at, _ in found if at < len(olds)):
            yield overlap(_own_text(draft), _own_text(old)), position, old.id


def _own_text(memory: Memory) -> str:
    """Its text without the headings that it shares with the rest of its section."""
    return (memory.body or memory.title).removeprefix(f"{memory.source.get('section')}: ")


def _relinked(draft: Memory, ids: Mapping[str, str]) -> Memory:
    """A draft that names other notes by the ids that they already have, as they do when their files were renamed."""
    body = re.sub(r"(?<=\[\[)\w+(?=[]|#])", lambda id: ids.get(id[0], id[0]), draft.body)
    draft = draft._replace(body=body, supersedes=tuple(ids.get(id, id) for id in draft.supersedes))
    return Stamp.of(draft)._replace(text=text_digest(draft)).on(draft)


def _add(batch: Batch, draft: Memory, texts: dict[tuple[str, str], Memory]) -> None:
    text = one_line(draft.text)
    twin = texts.get((draft.scope, text)) or (texts.get(("team", text)) if draft.scope == "private" else None)
    if twin and twin.paths in ((), draft.paths) and not draft.supersedes:
        batch.note(UNCHANGED, twin)
    elif any(batch.was_forgotten(form, text_digest(form)) for form in (draft, *with_less_context(draft))):
        batch.note(FORGOTTEN, draft)
    else:
        texts[draft.scope, text] = _write_new(batch, draft, ADDED)


def _bring(batch: Batch, draft: Memory, old: Memory) -> None:
    """Bring a memory up to date with its draft."""
    was, now = Stamp.of(old), Stamp.of(draft)
    if was[1:] == now[1:] or (was.text == now.text and not _may_change(old, draft.scope)):
        batch.note(UNCHANGED, old)
    elif was.text == now.text or _is_as_imported(old, draft.scope):
        _update(batch, draft, old)
    else:  # both sides changed, so the user's own wording is kept behind the file's
        _write_new(batch, draft._replace(supersedes=(*draft.supersedes, *chain([old]))), UPDATED)


def _write_new(batch: Batch, draft: Memory, outcome: str) -> Memory:
    """Add a memory. Its id is derived, so that teammates who import the same file don't get everything twice."""
    id = draft.id or derived_id("-".join(Stamp.of(draft)[1:3]))
    while id in batch.known:
        id = derived_id(id)
    return batch.note(outcome, batch.change(draft.scope).add(draft._replace(id=id)))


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
    return text_digest(memory) == Stamp.of(memory).text and _may_change(memory, scope)


def _may_change(memory: Memory, scope: str) -> bool:
    """An edit to a personal file must not reach the team just because its earlier text was shared."""
    return memory.scope != "team" or scope == "team"
