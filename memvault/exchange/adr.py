"""Architecture decision records: their status, however it is worded, and which replaces which."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memvault.memory.header import split
from memvault.memory.record import Memory
from memvault.text import one_line

_FOLDER = re.compile(r"(?i)adrs?|(architecture[-_ ]?)?decisions?([-_ ]?(records|log))?")
_NUMBERED = re.compile(r"(?i)(?:adr[-_ ]?)?(?!\d{4}-\d\d-\d\d)(\d{1,5})(?!\d)")
_NOT_A_RECORD = re.compile(r"(?i)readme|index|(adr[-_ ]?)?([\dx]+[-_ ])?(adr[-_ ])?template")
_LABEL = r"(?im)^[ \t>|*_+-]*(?:{0})[ \t*_]*[:：|][ \t*_]*(.+)$"
_SECTION = (
    r"(?ims)^(?:#{{1,6}}[*\d. \t]*(?:{0})[*:： \t]*|(?:{0})[ \t]*\n[-=]{{3,}}[ \t]*)$"
    r"(.*?)(?=^#|^[^\n]+\n[-=]{{3}}|\Z)"
)
_SUPERSEDE = r"(?:super[sc]ede|replace)"
_CLAUSE = re.compile(rf"(?i)\n|[;；，。]|[.,(→>—-] ?(?=(?:now |later )?{_SUPERSEDE}[ds]\b)")
# Each must open its clause and name the record at once: "partly superseded" and "supersedes point 2 of" don't count.
_REPLACED_BY = re.compile(
    rf"(?i)[\W_]*(?:(?:now |later )?{_SUPERSEDE}d\b(?! in part| part)(.*)|已?被([^部]*?)(?:取代|替代))"
)
_REPLACES = re.compile(rf"(?i)[\W_]*(?:{_SUPERSEDE}s|取代|替代)了?(?!.*\bpart(?:ly|ial))([\s:：*]*(?:\[|adr|\d).*)")
_BANNER = re.compile(rf"(?im)^[ >*_]*{_SUPERSEDE}d by\b.*")
_NOT_ADOPTED = re.compile(r"(?i)\W*(rejected|declined|withdrawn|abandoned|cancell?ed|not accepted|已?(拒绝|否决|撤回))")
_RETIRED = re.compile(r"(?im)^\W*(deprecated|obsolete|retired|已?(废弃|弃用|过时|取代))")
_UNDECIDED = re.compile(r"(?i)\W*(propos|draft|pending|in review|under |提议|提案|草案|草稿|待)")
_NAMES_NOTHING = re.compile(rf"(?i)[\W_]*+{_SUPERSEDE}d by[\W_]*+(none|n/?a|null|无)?[\W_]*+")


class Record(NamedTuple):
    """What one record says of itself. Other records are named by file name or number."""

    status: str
    date: str
    replaces: tuple[str, ...]
    replaced_by: tuple[str, ...]
    is_replaced: bool

    @property
    def was_adopted(self) -> bool:
        """Whether it ever came into force."""
        return not (_NOT_ADOPTED.match(self.status) or _UNDECIDED.match(self.status))


def is_boilerplate(file: Path) -> bool:
    """Whether this is the index or the template of a folder of records."""
    return bool(_FOLDER.fullmatch(file.parent.name) and _NOT_A_RECORD.fullmatch(file.stem))


def read_record(file: Path, text: str) -> Record | None:
    """The record in a file: one in an `adr` or `decisions` folder, or a numbered one with a status."""
    status = _field(text, "status|状态")
    in_folder = _FOLDER.fullmatch(file.parent.name)
    if not (in_folder or (status and _NUMBERED.match(file.stem) and re.search(r"(?im)^\W*(decision|决[策定])", text))):
        return None
    lines = [status, *_BANNER.findall(split(text)[1].partition("\n## ")[0][:1000])]
    for words, label in (("supersedes", f"{_SUPERSEDE}s"), ("superseded by", f"{_SUPERSEDE}d[-_ ]?by")):
        lines.append(f"{words} {one_line(_field(text, label))}")
    clauses = [clause for clause in _CLAUSE.split("\n".join(lines)) if not _NAMES_NOTHING.fullmatch(clause)]
    by = [match[1] or match[2] or "" for match in map(_REPLACED_BY.match, clauses) if match]
    replaces = [match[1] for match in map(_REPLACES.match, clauses) if match]
    return Record(status, _field(text, "date|日期"), _references(replaces), _references(by), bool(by))


def as_decisions(notes: Mapping[Path, tuple[Memory, Record]]) -> dict[Path, Memory]:
    """The records as decisions. One whose replacement isn't among them is archived, so that it isn't recalled."""
    names = {(file.parent, name): file for file in notes for name in _names(file)}
    older: dict[Path, list[Path]] = {file: [] for file in notes}
    for file, (_, record) in notes.items():
        for name in record.replaces if record.was_adopted else ():
            older[file] += filter(None, [names.get((file.parent, name))])
        for newer in filter(None, (names.get((file.parent, name)) for name in record.replaced_by)):
            older[newer].append(file)
    chains = {file: sorted(_chain(file, older), reverse=True) for file in notes}
    replaced = {old for chain in chains.values() for old in chain}
    decisions = {}
    for file, (note, record) in notes.items():
        is_over = _NOT_ADOPTED.match(record.status) or _RETIRED.search(record.status)
        summary = one_line(re.sub(r"\[([^]]*)\]\([^)]*\)|[*_]", r"\1", record.status), 120)
        decisions[file] = note._replace(
            type="decision",
            title=f"Proposed: {note.title}"
            if _UNDECIDED.match(record.status) and not record.is_replaced
            else note.title,
            status="archived" if file not in replaced and (is_over or record.is_replaced) else "active",
            tags=tuple(dict.fromkeys((*note.tags, "adr"))),
            supersedes=tuple(notes[old][0].id for old in chains[file]),
            extra={**note.extra, **({"adr_status": summary} if summary else {})},
        )
    return decisions


def _field(text: str, label: str) -> str:
    """A value from the front matter, a `Label: value` line or table row, or under a heading."""
    header, body = split(text)
    for entry in header.entries:
        if re.fullmatch(label, entry.key):
            return entry.prose()
    match = re.search(_LABEL.format(label), body[:2000]) or re.search(_SECTION.format(label), body)
    return re.sub(r"~~.*?~~|<!--.*?-->", "", match[1][:2000]).strip(" |*\n") if match else ""


def _references(clauses: list[str]) -> tuple[str, ...]:
    names = []
    for text in clauses:
        links = re.findall(r"([^/()\[\]\s]+)\.md\b", text) + re.findall(r"\[\[([^]|#]+)", text)
        plain = re.sub(r"\d{4}-\d\d-\d\d", "", text)
        numbers = re.findall(r"(?i)(?:adr[-_ ]?|^[\W_]*|(?:,|and|by) )(\d{1,5})(?!\d)", plain)
        names += [unquote(link).lower() for link in links] or [str(int(number)) for number in numbers]
    return tuple(dict.fromkeys(names))


def _names(file: Path) -> list[str]:
    number = _NUMBERED.match(file.stem)
    return [file.stem.lower(), *([str(int(number[1]))] if number else [])]


def _chain(file: Path, older: Mapping[Path, list[Path]]) -> list[Path]:
    """All that a record replaces, directly or not. Records that claim to replace each other replace nothing."""
    chain = list(dict.fromkeys(older[file]))
    for old in chain:
        chain += [earlier for earlier in dict.fromkeys(older[old]) if earlier not in chain]
    return [] if file in chain else chain
