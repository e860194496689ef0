"""Bring documents into the vaults so that a second run brings only what changed.

Each imported memory carries a stamp in its `source`. Being in the file, it also tells a teammate's import of the same
document what is there already.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from memvault.errors import InvalidInputError, SecretError
from memvault.exchange.batch import ADDED, ARCHIVED, FORGOTTEN, UNCHANGED, UPDATED, Batch, Skipped
from memvault.exchange.reading import Document, modified
from memvault.exchange.sources import NOTE
from memvault.keep.changes import chain
from memvault.memory import codec
from memvault.memory.header import split
from memvault.memory.record import Memory, derived_id
from memvault.similarity import overlap, words
from memvault.text import one_line

_REMOVED = "removed"  # in place of the digest of the keys, once the memory has left its file
_SAME_STATEMENT = 0.5
_MOST_COMPARED = 30
_FROM_THE_FILE = ("type", "status", "paths", "supersedes")
_IF_GIVEN = ("tags", "keywords", "pinned", "priority", "expires", "due")


class Stamp(NamedTuple):
    """Digests of the path that was imported, of the file, and of the memory's text and other keys as they came."""

    root: str = ""
    file: str = ""
    text: str = ""
    keys: str = ""

    @classmethod
    def of(cls, memory: Memory) -> "Stamp":
        """The stamp of an imported memory; blank for any other."""
        parts = str(memory.source.get("stamp", "")).split("-")
        return cls(*parts) if len(parts) == len(cls._fields) else cls()


def import_documents(batch: Batch, root: str, documents: Sequence[Document], scope: str | None) -> None:
    """Add what is new under the path `root`, update what was edited, and archive what was removed."""
    drafts = [draft for document in documents for draft in _stamped(batch, root, document, scope)]
    read = {_file_digest(document) for document in documents if not document.problem}
    unread = {_file_digest(document) for document in documents if document.problem}
    earlier = [
        memory
        for memory in batch.known.values()
        if (stamp := Stamp.of(memory)).file in read or (stamp.root == _digest(root) and stamp.file not in unread)
    ]
    replaced = {id for memory in earlier for id in memory.supersedes}
    matching = _Matching(drafts, earlier)
    matching.pair_by(lambda memory: Stamp.of(memory)[1:3])
    matching.pair_by(lambda memory: Stamp.of(memory).text)  # moved to another file
    matching.pair_edited(replaced)

    texts = {(memory.scope, _said(memory)): memory for memory in batch.known.values() if memory.status == "active"}
    for draft, old in matching.results():
        try:
            _bring(batch, draft, old) if old else _add(batch, draft, texts)
        except (InvalidInputError, SecretError) as error:
            batch.report.skipped.append(Skipped(draft.source["file"], str(error)))
    scopes = {_file_digest(document): scope or document.source.scope for document in documents}
    for old in matching.left_over():
        stamp = Stamp.of(old)
        if old.status == "active" and _is_as_imported(old, scopes.get(stamp.file, old.scope)):
            source = {**old.source, "stamp": "-".join(stamp._replace(keys=_REMOVED))}
            batch.note(ARCHIVED, batch.change(old.scope).update(old, status="archived", source=source))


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
                candidates.append((overlap(draft.text, self._free[id].text), position, id))
        for likeness, position, id in sorted(candidates, reverse=True):
            if likeness >= _SAME_STATEMENT and position not in self._pairs and id in self._free:
                self._pairs[position] = self._free.pop(id)

    def results(self) -> list[tuple[Memory, Memory | None]]:
        """Each draft with its earlier memory, whose id it keeps even when its file was renamed."""
        ids = {self._drafts[position].id: old.id for position, old in self._pairs.items()}
        return [
            (draft._replace(supersedes=tuple(ids.get(id, id) for id in draft.supersedes)), self._pairs.get(position))
            for position, draft in enumerate(self._drafts)
        ]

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
    return [(file, word) for word in dict.fromkeys(words(memory.text))]


def _stamped(batch: Batch, root: str, document: Document, scope: str | None) -> list[Memory]:
    redact = batch.store.scanner.redact
    name = redact(document.source.name)
    if document.problem:
        batch.report.skipped.append(Skipped(name, redact(document.problem)))
    if document.secrets:
        batch.report.redacted[name] += document.secrets
    drafts = []
    for given in document.drafts:
        try:
            # A heading and a bullet, harmless apart, can spell a secret together.
            draft = codec.complete(given._replace(body=redact(given.body)))
        except InvalidInputError as error:
            batch.report.skipped.append(Skipped(name, str(error)))
            continue
        keys = [getattr(draft, key) for key in (*_FROM_THE_FILE, *_IF_GIVEN)]
        stamp = Stamp(_digest(root), _file_digest(document), _digest(_said(draft)), _digest([*keys, dict(draft.extra)]))
        source = {**draft.source, "file": name, "stamp": "-".join(stamp)}
        created = draft.created or modified(document.source.file)
        drafts.append(draft._replace(source=source, created=created, scope=scope or document.source.scope))
    return drafts


def _add(batch: Batch, draft: Memory, texts: dict[tuple[str, str], Memory]) -> None:
    said, stamp = _said(draft), Stamp.of(draft)
    twin = texts.get((draft.scope, said)) or (texts.get(("team", said)) if draft.scope == "private" else None)
    if twin and twin.paths in ((), draft.paths) and not draft.supersedes:
        batch.note(UNCHANGED, twin)
    elif batch.was_forgotten(draft, stamp.text):
        batch.note(FORGOTTEN, draft)
    else:
        texts[draft.scope, said] = _write_new(batch, draft, ADDED)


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
        keys |= {key: getattr(draft, key) for key in _FROM_THE_FILE}
        keys |= {key: value for key in _IF_GIVEN if (value := getattr(draft, key))}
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
    return _digest(_said(memory)) == Stamp.of(memory).text and _may_change(memory, scope)


def _may_change(memory: Memory, scope: str) -> bool:
    """An edit to a personal file must not reach the team just because its earlier text was shared."""
    return memory.scope != "team" or scope == "team"


def _said(memory: Memory) -> str:
    return one_line(memory.text)


def _file_digest(document: Document) -> str:
    return _digest([document.source.identity, document.source.kind == NOTE])


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:10]
