"""Make what was read ready for a vault: complete, with working links, and stamped."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.exchange.batch import Batch
from memvault.exchange.links import Links
from memvault.exchange.reading import ImportedFile, modified
from memvault.exchange.sources import NOTE, ImportSource, Sources, is_conversation, is_markdown
from memvault.exchange.stamps import Stamp, digest, text_digest
from memvault.memory import codec
from memvault.memory.record import Memory
from memvault.system.home import MEMORIES
from memvault.text import one_line, plural, printable

FROM_THE_FILE = ("type", "status", "paths", "supersedes")  # keys that always follow the file
IF_GIVEN = ("tags", "keywords", "pinned", "priority", "expires", "due")  # keys that follow it where it has a value
_MOST_NAMED = 5
_LONGEST_QUOTE = 100
_COMMENT = "Claude Code hides comments too, so if it limits a rule, make it plain text and import again"


class Drafting:
    """The drafts of the documents under one path."""

    def __init__(self, batch: Batch, sources: Sources, documents: Sequence[ImportedFile]) -> None:
        self._batch, self._sources = batch, sources
        self._pictures: dict[str, Path] = {}
        notes = [document for document in documents if document.source.kind == NOTE and document.drafts]
        self._notes = {note.source.digest: (note.drafts[0].id, note.source.scope) for note in notes}
        for memory in sorted(batch.known.values(), key=lambda memory: memory.status == "active"):
            self._notes[Stamp.of(memory).file] = (memory.id, memory.scope)

    def stamped(self, document: ImportedFile) -> list[Memory]:
        """A document's drafts. What is wrong with it goes in the report."""
        source, batch, redact = document.source, self._batch, self._batch.store.scanner.redact
        name = redact(source.name)
        if document.problem:
            batch.skip(name, document.problem)
        if document.secrets:
            batch.report.redacted[name] += document.secrets
        for comment in document.comments[:_MOST_NAMED]:
            batch.leave_out(f'the comment "{one_line(printable(redact(comment)), _LONGEST_QUOTE)}" in {name}', _COMMENT)
        if rest := document.comments[_MOST_NAMED:]:
            batch.leave_out(f"{plural(len(rest), 'more comment')} in {name}", _COMMENT)
        drafts, place = [], Stamp(digest(self._sources.identity), source.digest)
        for given in document.drafts:
            try:
                body = self._with_links(source, given.body) if source.kind == NOTE else given.body
                # A heading and a bullet, harmless apart, can spell a secret together.
                draft = codec.complete(given._replace(title=redact(given.title), body=redact(body, after=given.title)))
            except (InvalidInputError, OSError) as error:
                batch.skip(name, str(error))
                continue
            keys = [*(getattr(draft, key) for key in (*FROM_THE_FILE, *IF_GIVEN)), dict(draft.extra)]
            created = draft.created or modified(source.file)
            draft = draft._replace(source={**draft.source, "file": name}, created=created, scope=source.scope)
            drafts.append(place._replace(text=text_digest(draft), keys=digest(keys)).on(draft))
        return drafts

    def copy_pictures(self, written: Iterable[Memory]) -> None:
        """Put the pictures that these memories show in their vaults, and report the files that were left out."""
        for memory in written:
            for name in re.findall(r"\]\(\.\./(pictures/[^)]+)\)", memory.body):
                if file := self._pictures.get(f"{MEMORIES}/{name}"):
                    self._batch.change(memory.scope).attach(f"{MEMORIES}/{name}", file.read_bytes())
        shown, by_reason = set(self._pictures.values()), defaultdict(list)
        for file in (file for file in self._sources.passed_over if file not in shown):
            by_reason[_why_passed_over(file)].append(file.relative_to(self._sources.path).as_posix())
        for reason, names in by_reason.items():
            more = f" and {plural(len(names) - _MOST_NAMED, 'more file')}" if len(names) > _MOST_NAMED else ""
            self._batch.leave_out(", ".join(names[:_MOST_NAMED]) + more, reason)

    def _with_links(self, source: ImportSource, body: str) -> str:
        def id_of(target: ImportSource) -> str | None:
            id, scope = self._notes.get(target.digest, (None, ""))
            return id if source.scope != "team" or scope == "team" else None  # the team's name no private memory

        links = Links(self._sources, source, id_of)
        body = links.rewrite(body)
        self._pictures |= links.pictures
        return body


def _why_passed_over(file: Path) -> str:
    if is_conversation(file):
        return "conversations go to `memvault ingest`"
    return "an index or a template, so give the path" if file.is_dir() or is_markdown(file) else "not Markdown"
