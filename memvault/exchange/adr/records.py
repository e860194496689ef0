"""Architecture decision records: what each says of itself, and which replaces which."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memvault.exchange.adr.badges import with_badges_in_words
from memvault.exchange.adr.status import PROPOSED, REJECTED, REPLACED, RETIRED, Status, read_status
from memvault.memory.header import Header, split
from memvault.memory.links import reachable
from memvault.memory.record import Memory
from memvault.text import one_line
from memvault.text.blocks import CODE, MarkdownBlock, blocks
from memvault.text.markdown import without_code_blocks

_FOLDER = re.compile(
    r"(?i)adrs?|(architecture[-_ ]?)?decisions?([-_ ]?(records|log))?|(架[构構])?[决決]策([记記][录錄])?"
)
_NUMBERED = re.compile(r"(?i)(?:adr[-_ ]?)?(?!\d{4}-\d\d-\d\d)(\d{1,5})(?!\d)")
_NOT_A_RECORD = re.compile(r"(?i)(adr[-_ ]?)?([\dx]+[-_ ])?(adr[-_ ])?(readme|_?index|template|模板)|adr-template-.*")
_STATUS = r"(?:current |decision |adr )?status|state|(?:当前|當前|[决決]策)?(?:状态|狀態)"
_DATE = r"(?:decision )?date|created|(?:[决決]策|创建)?日期"
_AUTHORS = r"authors?|author\(s\)|作者"
_DECIDERS = r"deciders?|decision[- ]makers?|[决決]策[者人]"
_DECISION = re.compile(r"(?im)^\W*(decision|[决決][策定])")
_HEAD = 2000  # characters at a record's top, in which a labelled line or a table is about the record


class DecisionRecord(NamedTuple):
    """What one record says of itself. `stated` is its status as worded."""

    stated: str
    status: Status
    title: str = ""
    date: str = ""
    author: str = ""


def is_boilerplate(file: Path) -> bool:
    """Whether this is the index or the template of a folder of records."""
    return bool(_FOLDER.fullmatch(file.parent.name) and _NOT_A_RECORD.fullmatch(file.stem))


def read_record(file: Path, text: str) -> DecisionRecord | None:
    """The record in a file: one in an `adr` or `decisions` folder, or a numbered one with a status."""
    in_folder = _collection(file) != file.parent or _FOLDER.fullmatch(file.parent.name)
    if not in_folder and not (_NUMBERED.match(file.stem) and _DECISION.search(text)):
        return None
    header, body = split(text)
    prose = [block for block in blocks(with_badges_in_words(body, _STATUS)) if block.kind not in CODE]
    fields = list(_fields(header, prose))

    def field(label: str) -> str:
        return next((value for name, value in fields if value and re.fullmatch(label, name, re.IGNORECASE)), "")

    stated = field(_STATUS)
    if not in_folder and not stated:
        return None
    title = next((words for block in prose for level, words in block.headings if level == 1), "")
    banners = [
        f"supersedes {one_line(field('(?:super[sc]ede|replace)s'))}",
        f"superseded by {one_line(field('(?:super[sc]ede|replace)d[-_ ]?by'))}",
        *re.findall(r"[(\[（【]([^)\]）】]+)", title),
        file.parent.name if _collection(file) != file.parent and not stated else "",
        *(_prose(block) for block in prose[:5] if len(block.headings) <= bool(title) and not block.items + block.rows),
    ]
    status = read_status(stated, banners, map(_prose, prose))
    return DecisionRecord(stated, status, title, field(_DATE), _plain(field(_AUTHORS) or field(_DECIDERS)))


def as_decisions(notes: Mapping[Path, tuple[Memory, DecisionRecord]]) -> dict[Path, Memory]:
    """The records as decisions. One whose replacement isn't among them is archived, so that it isn't recalled."""
    named: defaultdict[tuple[Path, str], list[Path]] = defaultdict(list)
    for file in notes:
        for name in _names(file):
            named[_collection(file), name].append(file)
    names = {key: files[0] for key, files in named.items() if len(files) == 1}  # a number used twice names neither
    older: dict[Path, list[Path]] = {file: [] for file in notes}
    for file, (_, record) in notes.items():
        for name in record.status.replaces if record.status.state not in (PROPOSED, REJECTED) else ():
            older[file] += filter(None, [names.get((_collection(file), name))])
        for newer in filter(None, (names.get((_collection(file), name)) for name in record.status.replaced_by)):
            older[newer].append(file)
    reached = {file: sorted(reachable(older[file], older.__getitem__), reverse=True) for file in notes}
    chains = {file: [] if file in chain else chain for file, chain in reached.items()}  # a circle replaces nothing
    replaced = {old for chain in chains.values() for old in chain}
    decisions = {}
    for file, (note, record) in notes.items():
        state, number = record.status.state, _NUMBERED.match(file.stem)
        keys = {"adr_status": _plain(record.stated) or state, "adr_number": int(number[1]) if number else ""}
        decisions[file] = note._replace(
            type="decision",
            title=f"Proposed: {note.title}" if state == PROPOSED else note.title,
            status="archived" if file not in replaced and state in (RETIRED, REJECTED, REPLACED) else "active",
            tags=tuple(dict.fromkeys((*note.tags, "adr"))),
            supersedes=tuple(notes[old][0].id for old in chains[file]),
            extra={**note.extra, **{key: value for key, value in keys.items() if value != ""}},
        )
    return decisions


def _fields(header: Header, prose: Sequence[MarkdownBlock]) -> Iterator[tuple[str, str]]:
    """Labels with their values: from the front matter, the lines and tables at the top, and the sections."""
    for entry in header.entries:
        value = entry.value() if entry.key and re.fullmatch(f"{_AUTHORS}|{_DECIDERS}", entry.key) else ""
        yield entry.key, ", ".join(map(str, value)) if isinstance(value, list) else entry.prose()
    sections: dict[str, list[str]] = {}
    late, read = [], 0
    for block in prose:
        heading = block.text if block.kind == "heading" else block.headings[-1][1] if block.headings else ""
        found = [*_labelled(heading), *_in_table(block.rows), *_labelled(_prose(block))] if read < _HEAD else []
        if len(block.headings) <= 1:
            yield from found
        elif len(block.headings) == 2:  # deeper ones are about an option or a step
            late += found
        if block.kind != "heading" and len(block.headings) <= 3:
            sections.setdefault(_label(heading), []).append(_prose(block))
        read += len(block.text)
    for label, texts in sections.items():
        text = "\n".join(texts)[:_HEAD]
        repeated = (value for name, value in _labelled(text) if name.lower() == label.lower())
        yield label, "\n".join(repeated) or text
    yield from late


def _labelled(text: str) -> Iterator[tuple[str, str]]:
    """The `Label: value` pairs of some lines. A line may have several, and a value may stand under its label."""
    parts = re.split(r"\n| \| | · |<br ?/?>", text[:_HEAD])
    for part, after in zip(parts, [*parts[1:], ""], strict=True):
        if match := re.match(r"([^:：]{1,40})[:：](.*)", part):
            yield _label(match[1]), match[2].strip(" *_") or (after if not re.search("[:：]", after) else "")


def _in_table(rows: Sequence[Sequence[str]]) -> Iterator[tuple[str, str]]:
    """A table of properties has them in its rows, or in its columns with the latest values last."""
    is_columns = rows and sum(bool(re.fullmatch(f"(?i){_STATUS}|{_DATE}|{_AUTHORS}", _label(c))) for c in rows[0]) > 1
    if is_columns or (len(rows) == 2 and len(rows[0]) != 2):
        for label, *values in zip(*rows, strict=False):
            is_status = re.fullmatch(f"(?i){_STATUS}", _label(label))
            lines = [" ".join([*filter(_is_date, row), value]) for row, value in zip(rows[1:], values, strict=True)]
            yield _label(label), "\n".join(lines if len(lines) > 1 else values) if is_status else "".join(values[:1])
    else:
        yield from ((_label(row[0]), row[1]) for row in rows if len(row) > 1)


def _is_date(cell: str) -> bool:
    return bool(re.fullmatch(r"[\d./-]{7,10}", cell))


def _prose(block: MarkdownBlock) -> str:
    return "\n".join(map(" ".join, block.rows[1:])) if block.rows else without_code_blocks(block.text)


def _label(text: str) -> str:
    return re.sub(r"^[\W\d_]+|[\s*_:：]+$", "", text[:80])


def _plain(text: str) -> str:
    lines = re.sub(r"\[([^][]*)\]\([^()]*\)|~~.*?~~|<!--.*?-->|[*`]|(?m:^[-+>] )", r"\1", text[:_HEAD]).splitlines()
    return one_line(", ".join(filter(None, (line.strip(" _,.") for line in lines))), 120)


def _collection(file: Path) -> Path:
    """The folder of records, of which some are moved into subfolders such as `rejected`."""
    return file.parent.parent if _FOLDER.fullmatch(file.parent.parent.name) else file.parent


def _names(file: Path) -> list[str]:
    number = _NUMBERED.match(file.stem)
    return [file.stem.lower(), *([str(int(number[1]))] if number else [])]
