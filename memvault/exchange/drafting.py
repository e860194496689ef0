"""Make what was read ready for a vault: complete, with working links, and stamped.

Each imported memory carries a stamp in its `source`. Being in the file, it also tells a teammate's import of the same
document what is there already.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memvault.errors import InvalidInputError
from memvault.exchange.batch import Batch, Skipped
from memvault.exchange.links import Links
from memvault.exchange.reading import ImportedFile, modified
from memvault.exchange.sources import NOTE, ImportSource, Sources, is_markdown
from memvault.memory import codec
from memvault.memory.record import FOLDER, Memory
from memvault.text import one_line, plural, printable

FROM_THE_FILE = ("type", "status", "paths", "supersedes")
IF_GIVEN = ("tags", "keywords", "pinned", "priority", "expires", "due")
_MOST_NAMED = 5
_LONGEST_QUOTE = 100
_COMMENT = "Claude Code hides comments too, so if it limits a rule, make it plain text and import again"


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


class Drafting:
    """The drafts of the documents under one path."""

    def __init__(self, batch: Batch, sources: Sources, documents: Sequence[ImportedFile], scope: str | None) -> None:
        self._batch, self._sources, self._scope = batch, sources, scope
        self._pictures: dict[str, Path] = {}
        notes = [document for document in documents if document.source.kind == NOTE and document.drafts]
        self._notes = {file_digest(note.source): (note.drafts[0].id, scope or note.source.scope) for note in notes}
        for memory in sorted(batch.known.values(), key=lambda memory: memory.status == "active"):
            self._notes[Stamp.of(memory).file] = (memory.id, memory.scope)

    def stamped(self, document: ImportedFile) -> list[Memory]:
        """A document's drafts. What is wrong with it goes in the report."""
        source, report, redact = document.source, self._batch.report, self._batch.store.scanner.redact
        name, scope = redact(source.name), self._scope or source.scope
        if document.problem:
            report.skipped.append(Skipped(name, redact(document.problem)))
        if document.secrets:
            report.redacted[name] += document.secrets
        for comment in document.comments[:_MOST_NAMED]:
            quoted = one_line(printable(redact(comment)), _LONGEST_QUOTE)
            report.left_out.append(Skipped(f'the comment "{quoted}" in {name}', _COMMENT))
        if rest := document.comments[_MOST_NAMED:]:
            report.left_out.append(Skipped(f"{plural(len(rest), 'more comment')} in {name}", _COMMENT))
        drafts = []
        for given in document.drafts:
            try:
                body = self._with_links(source, given.body, scope) if source.kind == NOTE else given.body
                # A heading and a bullet, harmless apart, can spell a secret together.
                draft = codec.complete(given._replace(title=redact(given.title), body=redact(body, after=given.title)))
            except (InvalidInputError, OSError) as error:
                report.skipped.append(Skipped(name, str(error)))
                continue
            keys = [*(getattr(draft, key) for key in (*FROM_THE_FILE, *IF_GIVEN)), dict(draft.extra)]
            stamp = Stamp(digest(self._sources.identity), file_digest(source), digest(said(draft)), digest(keys))
            origin = {**draft.source, "file": name, "stamp": "-".join(stamp)}
            drafts.append(draft._replace(source=origin, created=draft.created or modified(source.file), scope=scope))
        return drafts

    def copy_pictures(self, written: Iterable[Memory]) -> None:
        """Put the pictures that these memories show in their vaults, and report the files that were left out."""
        for memory in written:
            for name in re.findall(r"\]\(\.\./(pictures/[^)]+)\)", memory.body):
                if file := self._pictures.get(f"{FOLDER}/{name}"):
                    self._batch.change(memory.scope).attach(f"{FOLDER}/{name}", file.read_bytes())
        shown, by_reason = set(self._pictures.values()), defaultdict(list)
        for file in (file for file in self._sources.passed_over if file not in shown):
            by_reason[_why_passed_over(file)].append(file.relative_to(self._sources.path).as_posix())
        for reason, names in by_reason.items():
            more = f" and {plural(len(names) - _MOST_NAMED, 'more file')}" if len(names) > _MOST_NAMED else ""
            listed = self._batch.store.scanner.redact(", ".join(names[:_MOST_NAMED]))
            self._batch.report.left_out.append(Skipped(listed + more, reason))

    def _with_links(self, source: ImportSource, body: str, scope: str) -> str:
        def id_of(target: ImportSource) -> str | None:
            id, its_scope = self._notes.get(file_digest(target), (None, ""))
            return id if scope != "team" or its_scope == "team" else None

        links = Links(self._sources, source, id_of)
        body = links.rewrite(body)
        self._pictures |= links.pictures
        return body


def relinked(draft: Memory, ids: Mapping[str, str]) -> Memory:
    """A draft that names other notes by the ids that they already have, as they do when their files were renamed."""
    body = re.sub(r"(?<=\[\[)\w+(?=[]|#])", lambda id: ids.get(id[0], id[0]), draft.body)
    draft = draft._replace(body=body, supersedes=tuple(ids.get(id, id) for id in draft.supersedes))
    return draft._replace(
        source={**draft.source, "stamp": "-".join(Stamp.of(draft)._replace(text=digest(said(draft))))}
    )


def is_conversation(file: Path) -> bool:
    """Whether a file is named as a transcript or as a chat service's export is."""
    return file.name in ("chat.html", "conversations.json") or file.name.endswith((".jsonl", ".jsonl.zst"))


def said(memory: Memory) -> str:
    """Its text, for comparing."""
    return one_line(memory.text)


def file_digest(source: ImportSource) -> str:
    """What a stamp holds for a file."""
    return digest([source.identity, source.kind == NOTE])


def digest(value: Any) -> str:
    """A short hash."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:10]


def _why_passed_over(file: Path) -> str:
    if is_conversation(file):
        return "conversations go to `memvault ingest`"
    return "an index or a template, so give the path" if file.is_dir() or is_markdown(file) else "not Markdown"
