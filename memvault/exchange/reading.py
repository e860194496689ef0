"""Turn the files under a path into drafts, without private spans or secrets."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memvault import files
from memvault.claude.instructions import parse_instructions
from memvault.claude.layers import LOCAL_NAME, MAX_HOPS, resolve_import
from memvault.claude.marked import without_block
from memvault.errors import InvalidInputError
from memvault.exchange import adr
from memvault.exchange.bundle import is_markdown_bundle
from memvault.exchange.sources import INDEX, INSTRUCTIONS, NOTE, SUFFIXES, Source, Sources
from memvault.exchange.splitting import split_instructions
from memvault.memory import codec
from memvault.memory.dates import read_date
from memvault.memory.header import split
from memvault.memory.record import FOLDER, MAX_BYTES, Memory, derived_id, now
from memvault.secrets import Scanner, drop_private
from memvault.text import without_colours

_INDEX_LINE = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+\.)[ \t*]+\[[^]\n]*\]\(<?([^)>\n]+\.md)>?\).*$")


class Document(NamedTuple):
    """What one file holds. `problem` says why it couldn't be read."""

    source: Source
    drafts: list[Memory]
    secrets: int = 0
    problem: str = ""


class Reader:
    """Reads each file once, however many paths, links and `@` imports lead to it."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._seen: set[str] = set()
        self._records: dict[Path, tuple[Memory, adr.Record]] = {}

    def read(self, sources: Sources) -> list[Document]:
        """The documents under one path. Instruction files come first, so that what they import is read as such."""
        self._records = {}
        ordered = sorted(sources, key=lambda source: source.kind != INSTRUCTIONS)
        wanted = [source for source in ordered if source.file == sources.path or not adr.is_boilerplate(source.file)]
        documents = [document for source in wanted for document in self._with_imports(sources, source, 0)]
        if sources.path in self._records:
            return self._record_in_context(sources, documents[0])
        return self._as_decisions(documents)

    def _record_in_context(self, sources: Sources, record: Document) -> list[Document]:
        """One decision record stands or falls by its neighbours, so those that replace it come along."""
        neighbours = Reader(self._scanner)
        neighbours._records = self._records
        beside = (file for file in sorted(sources.path.parent.glob("*.md")) if file.is_file() and file != sources.path)
        others = [sources.describe(file, NOTE) for file in beside if not adr.is_boilerplate(file)]
        read = [document for source in others for document in neighbours._with_imports(sources, source, 0)]
        own, *rest = self._as_decisions([record, *read])
        return [own, *(other for other in rest if any(own.drafts[0].id in draft.supersedes for draft in other.drafts))]

    def _as_decisions(self, documents: list[Document]) -> list[Document]:
        decisions = adr.as_decisions(self._records)
        return [
            document._replace(drafts=[decision]) if (decision := decisions.get(document.source.file)) else document
            for document in documents
        ]

    def _with_imports(self, sources: Sources, source: Source, hops: int) -> Iterator[Document]:
        if not sources.may_read(source.file):
            name = source.file.name
            yield Document(
                source._replace(name=name), [], problem="it lies outside the project: import it by its own path"
            )
            return
        if (real := os.path.realpath(source.file)) in self._seen:
            return
        self._seen.add(real)
        try:
            typed = drop_private(without_colours(without_block(read_markdown(source.file))))
            text = self._scanner.redact(typed)
            drafts = self._note(source, text) if source.kind == NOTE else _instructions(source, text)
        except (InvalidInputError, OSError) as error:
            yield Document(source, [], problem=getattr(error, "strerror", None) or str(error))
            return
        yield Document(source, drafts, text.count("[REDACTED:") - typed.count("[REDACTED:"))
        for name in parse_instructions(typed).imports if source.kind == INSTRUCTIONS and hops < MAX_HOPS else ():
            file = resolve_import(name, Path(real))
            if file and file.name.lower().endswith(SUFFIXES):
                imported = sources.describe(file, INSTRUCTIONS)._replace(applies_to=source.applies_to)
                yield from self._with_imports(sources, imported, hops + 1)

    def _note(self, source: Source, text: str) -> list[Memory]:
        header, body = split(text)
        if not body and not (header.get("title") or header.get("description")):
            return []
        stem = self._scanner.redact(source.file.stem)
        note = codec.parse(text, f"{FOLDER}/{source.file.parent.name}/{stem}.md")
        # In Obsidian a note's title is its file name.
        if not header.get("title") and not body.startswith("# ") and _is_in_obsidian(source.file):
            note = note._replace(title=stem, body=body)
        record = adr.read_record(source.file, text)
        aliases = note.extra.get("aliases") or []
        names = [re.sub(r"[-_]+", " ", stem), *(aliases if isinstance(aliases, list) else [aliases])]
        note = note._replace(
            id=derived_id(f"import {source.identity}"),
            keywords=(*note.keywords, *(str(name) for name in names if str(name).lower() not in note.title.lower())),
            created=note.created or _date(record.date if record else str(note.extra.get("date", ""))),
            supersedes=(),
            disputes=(),
        )
        if record:
            self._records[source.file] = (note, record)
        return [note]


def modified(file: Path) -> str:
    """When a file was last saved, which dates a memory that gives no date."""
    return now(file.stat().st_mtime)


def read_markdown(file: Path) -> str:
    """A file's text. Raises InvalidInputError if it is too large, isn't text, or is one of our exports."""
    if file.stat().st_size > MAX_BYTES:
        raise InvalidInputError(f"it is over {MAX_BYTES:,} bytes: split it")
    text = files.read_text(file)
    codec.check_text(text)
    if is_markdown_bundle(text):
        raise InvalidInputError("it is an export of memvault's: import it by its own path")
    return text


def _instructions(source: Source, text: str) -> list[Memory]:
    parsed = parse_instructions(text)
    prose = parsed.text
    if source.kind == INDEX:  # its links to topic files only repeat them
        folder = source.file.parent
        prose = _INDEX_LINE.sub(lambda line: "" if os.path.isfile(folder / unquote(line[1])) else line[0], prose)
    globs = parsed.paths
    if source.applies_to:
        globs = tuple(f"{source.applies_to}/{glob if '/' in glob else f'**/{glob}'}" for glob in globs)
        globs = globs or (f"{source.applies_to}/**",)
    personal = source.scope == "global" or source.file.name.lower() == LOCAL_NAME.lower()
    return [draft._replace(paths=globs) for draft in split_instructions(prose, personal=personal)]


def _is_in_obsidian(file: Path) -> bool:
    return any((folder / ".obsidian").is_dir() for folder in file.parents)


def _date(text: str) -> str:
    with suppress(InvalidInputError):
        return read_date(text.partition("\n")[0])
    return ""
