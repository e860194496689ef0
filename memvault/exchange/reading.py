"""Turn the files under a path into drafts, without private spans or secrets."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memvault.errors import InvalidInputError
from memvault.exchange.adr import records
from memvault.exchange.bundle import is_markdown_bundle
from memvault.exchange.sources import INDEX, INSTRUCTIONS, NOTE, SUFFIXES, ImportSource, Sources, is_rule
from memvault.exchange.splitting import split_instructions
from memvault.exchange.versions import Origin
from memvault.memory import codec
from memvault.memory.dates import read_date
from memvault.memory.header import Header, split
from memvault.memory.record import MAX_BYTES, Memory, derived_id
from memvault.secrets import Scanner, drop_private
from memvault.system import files
from memvault.system.claude.instructions import parse_instructions
from memvault.system.claude.layers import AUTO_INDEX, LOCAL_NAME, MAX_HOPS, resolve_import
from memvault.system.claude.marked import without_block
from memvault.system.home import MEMORIES
from memvault.text import one_line, without_colours
from memvault.text.clock import now

_INDEX_LINE = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+\.)[ \t*]+\[([^]\n]*)\]\(<?(?:\./)?([^/)>\n]+\.md)>?\)(.*)$")
_EVERY_FILE = {"*", "**", "**/*", "*.*", "**/*.*"}
_LONGEST_SUBJECT = 160


class ImportedFile(NamedTuple):
    """What one file holds. `problem` says why it couldn't be read."""

    source: ImportSource
    drafts: list[Memory]
    secrets: int = 0
    problem: str = ""
    is_read: bool = True
    comments: tuple[str, ...] = ()  # of an instruction file, which its drafts lack
    record: records.DecisionRecord | None = None


class DocumentReader:
    """Reads each file once, however many paths, links and `@` imports lead to it, and those in `skip` never."""

    def __init__(self, scanner: Scanner, skip: Collection[Path] = ()) -> None:
        self._scanner = scanner
        self._skip = set(map(os.path.realpath, skip))
        self._seen: set[str] = set()
        self._indexes: dict[Path, dict[str, list[re.Match[str]]]] = {}

    def read(self, sources: Sources) -> list[ImportedFile]:
        """The documents under one path. Instruction files come first, so that what they import is read as such."""
        ordered = sorted(sources, key=lambda source: source.kind != INSTRUCTIONS)
        documents = [document for source in ordered for document in self._with_imports(sources, source, 0)]
        if documents and documents[0].record and documents[0].source.file == sources.path:
            return self._record_in_context(sources, documents[0])
        return _as_decisions(documents)

    def _record_in_context(self, sources: Sources, record: ImportedFile) -> list[ImportedFile]:
        """Whether one decision record still holds may be said only in the others, so those that replace it come too."""
        reader = DocumentReader(self._scanner)
        beside = (file for file in sorted(sources.path.parent.glob("*.md")) if file.is_file() and file != sources.path)
        others = [sources.describe(file, NOTE) for file in beside if not records.is_boilerplate(file)]
        read = [document for source in others for document in reader._with_imports(sources, source, 0)]
        own, *rest = _as_decisions([record, *read])
        return [own, *(other for other in rest if any(own.drafts[0].id in draft.supersedes for draft in other.drafts))]

    def _with_imports(self, sources: Sources, source: ImportSource, hops: int) -> Iterator[ImportedFile]:
        if not sources.may_read(source.file):
            problem = "it lies outside the project: import it by its own path"
            yield ImportedFile(source._replace(name=source.file.name), [], problem=problem, is_read=False)
            return
        real = os.path.realpath(source.file)
        if real in self._seen or real in self._skip:
            yield ImportedFile(source, [], is_read=False)
            return
        self._seen.add(real)
        try:
            typed = _typed(source.file)
            text = self._scanner.redact(typed)
            if source.kind == NOTE:
                document = self._note(sources, source, text)
            else:
                document = ImportedFile(source, _instructions(sources, source, text), comments=_comments(text))
        except (InvalidInputError, OSError) as error:
            yield ImportedFile(source, [], problem=getattr(error, "strerror", None) or str(error), is_read=False)
            return
        yield document._replace(secrets=text.count("[REDACTED:") - typed.count("[REDACTED:"))
        for name in parse_instructions(typed).imports if source.kind == INSTRUCTIONS and hops < MAX_HOPS else ():
            file = resolve_import(name, Path(real))
            if file and file.name.lower().endswith(SUFFIXES):
                imported = sources.describe(file, INSTRUCTIONS)._replace(applies_to=source.applies_to)
                yield from self._with_imports(sources, imported, hops + 1)

    def _note(self, sources: Sources, source: ImportSource, text: str) -> ImportedFile:
        header, body = split(text)
        stem = self._scanner.redact(source.file.stem)
        listed = self._index(sources, source.file.parent).get(source.file.name, [])
        # What MEMORY.md says after its link to a note may stand nowhere else.
        remarks = [line[3].strip(" \t*:：—–-") for line in listed if _words(line[3]) - _words(text)]
        added = "\n\n".join(filter(None, ("" if body else _properties(header), *remarks)))
        if not (body or added or header.get("title") or header.get("description")):
            return ImportedFile(source, [])
        note = codec.parse(text if body or header.entries else added, f"{MEMORIES}/{source.file.parent.name}/{stem}.md")
        record = records.read_record(source.file, text)
        if not header.get("title") and not body.startswith("# "):
            if record and not re.match(r".+\n===", body):
                note = note._replace(title=record.title or re.sub(r"[-_]+", " ", stem), body=body)
            elif _is_in_obsidian(source.file):  # where a note's title is its file name
                note = note._replace(title=stem, body=body)
        aliases = note.extra.get("aliases") or []
        names = [re.sub(r"[-_]+", " ", stem), *(aliases if isinstance(aliases, list) else [aliases])]
        names += (line[1] for line in listed if _words(line[1]) - _words(f"{text} {stem}"))
        note = note._replace(
            id=derived_id(f"import {source.identity}"),
            body="\n\n".join(filter(None, (note.body if body else "", added))),
            keywords=(*note.keywords, *(str(name) for name in names if str(name).lower() not in note.title.lower())),
            created=note.created or _date(record.date if record else str(note.extra.get("date", ""))),
            supersedes=(),
            disputes=(),
            stop=False,
        )
        if record:
            origin = Origin() if record.author and note.created else sources.origin(source)
            author = note.author or record.author or origin.author
            note = note._replace(author=author, created=note.created or origin.date)
        return ImportedFile(source, [note], record=record)

    def _index(self, sources: Sources, folder: Path) -> dict[str, list[re.Match[str]]]:
        """The lines of a folder's MEMORY.md that link to each of its files."""
        if folder not in self._indexes:
            self._indexes[folder], index = {}, folder / AUTO_INDEX
            if sources.may_read(index) and os.path.realpath(index) not in self._skip:
                with suppress(InvalidInputError, OSError):  # reported where the index itself is read
                    for line in _INDEX_LINE.finditer(self._scanner.redact(_typed(index))):
                        self._indexes[folder].setdefault(unquote(line[2]), []).append(line)
        return self._indexes[folder]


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


def _as_decisions(documents: list[ImportedFile]) -> list[ImportedFile]:
    found = {each.source.file: (each.drafts[0], each.record) for each in documents if each.record}
    decisions = records.as_decisions(found)
    return [each._replace(drafts=[decisions[each.source.file]]) if each.record else each for each in documents]


def _typed(file: Path) -> str:
    return drop_private(without_colours(without_block(read_markdown(file))))


def _instructions(sources: Sources, source: ImportSource, text: str) -> list[Memory]:
    parsed, subject, description = parse_instructions(text), "", ""
    prose, globs = parsed.text, parsed.paths
    if source.kind == INDEX and sources.path.is_dir():  # its links go with the notes that they lead to
        folder = source.file.parent
        prose = _INDEX_LINE.sub(lambda line: "" if os.path.isfile(folder / unquote(line[2])) else line[0], prose)
    elif is_rule(source.file):
        header, body = split(text)
        second, body = split(body)  # Cursor's editor puts its own front matter above one that was pasted
        header = Header(entry for entry in (*second.entries, *header.entries) if entry.prose())
        prose, globs = parse_instructions(f"\n{body}").text, globs or _globs(header)
        description = entry.prose() if (entry := header.get("description")) else ""
        name = re.sub(r"^[\d_-]+|\.instructions$", "", source.file.stem).replace("-", " ").replace("_", " ")
        subject = one_line(description, _LONGEST_SUBJECT) or name
    if within := source.applies_to:
        globs = tuple(glob if glob.startswith(f"{within}/") else _under(within, glob) for glob in globs)
        globs = globs or (f"{within}/**",)
    personal = source.owner == "global" or source.file.name.lower() == LOCAL_NAME.lower()
    drafts = split_instructions(prose, personal=personal, subject=subject)
    drafts = drafts or split_instructions(description, personal=personal)
    keywords = (description,) if description else ()
    return [draft._replace(paths=globs, keywords=() if description in draft.text else keywords) for draft in drafts]


def _comments(text: str) -> tuple[str, ...]:
    """The comments that Claude Code hides. One may be a rule's limit, or a rule that was switched off."""
    if "<!--" not in text:
        return ()
    body = f"\n{split(text)[1]}"
    lines = zip(body.split("\n"), parse_instructions(body).text.split("\n"), strict=True)
    hidden = " ".join(typed.removesuffix(kept) for typed, kept in lines)
    return tuple(one_line(comment.replace("<!--", "")) for comment in hidden.split("-->") if _words(comment))


def _globs(header: Header) -> tuple[str, ...]:
    """The files that a rule of Cursor's or Copilot's applies to; none if it always does."""
    always, entry = header.get("alwaysapply"), header.get("globs") or header.get("applyto")
    if entry is None or (always and always.prose().lower().startswith("true")):
        return ()
    value = entry.value()
    globs = codec.clean(paths=",".join(map(str, value)) if isinstance(value, list) else entry.prose())["paths"]
    return () if _EVERY_FILE & set(globs) else tuple(globs)


def _under(folder: str, glob: str) -> str:
    return f"{folder}/{glob.lstrip('/') if '/' in glob else f'**/{glob}'}"


def _properties(header: Header) -> str:
    """A note that has only properties says what it has to say in them."""
    known = (*codec.KEYS, "name", "description", "metadata", "aliases")
    values = ((entry.name, entry.value()) for entry in header.entries if entry.key and entry.key not in known)
    return "\n".join(
        f"- {name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in values
        if value
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def _is_in_obsidian(file: Path) -> bool:
    return any((folder / ".obsidian").is_dir() for folder in file.parents)


def _date(text: str) -> str:
    """The date that a value is, or starts with."""
    line = text.partition("\n")[0]
    for candidate in (line, *re.findall(r"\d{4}-\d\d-\d\d", line)[:1]):
        with suppress(InvalidInputError):
            return read_date(candidate)
    return ""
