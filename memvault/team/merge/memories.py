"""Merging two versions of one memory into valid files: one if they agree, two if they don't."""

import re

from memvault.errors import InvalidInputError
from memvault.memory import codec
from memvault.memory.header import Header, split
from memvault.memory.record import CONFLICT_KEY, DELETION, SECOND_TEXT, Memory, derived_id
from memvault.team.merge.fields import BOOKKEEPING, NOTHING, Side, merge_headers
from memvault.team.merge.paragraphs import blocks, merge_bodies

Texts = dict[str, str]  # by path

_MARKER = re.compile(r"([<|=>])\1{6}(?: .*)?")
# The section of a conflict that a marker leads to, by the section that it is met in. Any other marker is text.
_SECTIONS = {("", "<"): "<", ("<", "|"): "|", ("<", "="): "=", ("|", "="): "=", ("=", ">"): ""}


def merge_texts(base: str | None, published: str, local: str, path: str, scope: str) -> tuple[str, str]:
    """Each side's file with the other's compatible changes. The two are equal unless the sides disagree.

    Without a base, only keys and tags can merge. Raises InvalidInputError if a side isn't a memory.
    """
    theirs, ours = Side.of(published, path, scope), Side.of(local, path, scope)
    old = _readable(base, path, scope)
    if theirs.memory.id != ours.memory.id and old.memory.id not in (theirs.memory.id, ours.memory.id):
        return published, local
    if old is not NOTHING:
        bodies = merge_bodies(old.body, theirs.body, ours.body)
    else:
        bodies = (theirs.body, theirs.body if blocks(theirs.body) == blocks(ours.body) else ours.body)
    first, second = map(_file, merge_headers(old, theirs, ours), bodies)
    for text in (first, second):
        try:
            codec.parse(text, path, scope)
        except InvalidInputError:  # between them the sides emptied it, or made it too large
            return published, local
    return first, second


def merge_memory(base: str | None, published: str | None, local: str | None, path: str, scope: str) -> Texts:
    """The files that take the place of a memory that both sides changed. None is a side without the file."""
    if published is None or local is None:
        edited = published or local
        return _edit_against_delete(base, edited, path, scope) if edited else {}
    first, second = merge_texts(base, published, local, path, scope)
    if first == second:
        return {path: first}
    original, other = codec.parse(first, path, scope), codec.parse(second, path, scope)
    if other.id == original.id:  # otherwise they are two memories that were given one file name
        other = other._replace(id=derived_id(f"{original.id}\n{local}"))
        second = codec.revise(second, id=other.id, disputes=[original.id], **{CONFLICT_KEY: SECOND_TEXT})
    theirs = codec.parse(published, path, scope)
    if original._replace(updated="") == theirs._replace(updated="") and _comments(first) == _comments(published):
        first = published  # or the other side's author would seem to have edited it
    place = codec.file_name(other)
    return {path: first, (place if place != path else f"{path[:-3]}-2.md"): second}


def mend(text: str, path: str, scope: str) -> Texts:
    """The files for one that git alone merged into conflict markers or repeated keys. A sound file stays as it is."""
    try:
        if sides := marked_sides(text) or _repeated_sides(text):
            return merge_memory(None, sides[1] or None, sides[0] or None, path, scope)
    except InvalidInputError:
        pass
    return {path: text}


def marked_sides(text: str) -> tuple[str, str] | None:
    """The two files, git's "ours" and "theirs", that conflict markers interleave; None if there are none."""
    if "<<<<<<<" not in text:
        return None
    ours, theirs, section, is_marked = [], [], "", False
    for line in text.splitlines(keepends=True):
        marker = _MARKER.fullmatch(line.rstrip("\r\n"))
        if marker and (section, marker[1]) in _SECTIONS:
            section, is_marked = _SECTIONS[section, marker[1]], True
            continue
        if section in ("", "<"):
            ours.append(line)
        if section in ("", "="):
            theirs.append(line)
    return ("".join(ours), "".join(theirs)) if is_marked and not section else None


def _edit_against_delete(base: str | None, edited: str, path: str, scope: str) -> Texts:
    """The edited file with a note that stands for its deletion, or neither if the edit said nothing new."""
    old, new = _readable(base, path, scope), Side.of(edited, path, scope)
    if old is NOTHING:
        return {path: edited}
    changed = {key for key in old.entries | new.entries if old.value(key) != new.value(key)} - set(BOOKKEEPING)
    if new.memory.status != "active":
        changed.discard("status")
    if not changed and blocks(old.body) == blocks(new.body):
        return {}
    memory = new.memory
    note = Memory(
        id=derived_id(f"{memory.id}\nforgotten"),
        type=memory.type,
        title=f"Forget {memory.id}",
        body=f"Someone forgot {memory.id} while someone else edited it. See `memvault conflicts`.",
        status="archived",
        disputes=(memory.id,),
        extra={CONFLICT_KEY: DELETION},
    )
    return {path: edited, codec.file_name(note): codec.render(note)}


def _repeated_sides(text: str) -> tuple[str, str] | None:
    """The file read with the last of each repeated key, and with the first."""
    header, body = split(text)
    last = {entry.key: entry for entry in header.entries if entry.key}
    first = {entry.key: entry for entry in reversed(header.entries) if entry.key}
    if len(last) == sum(1 for entry in header.entries if entry.key):
        return None
    places = [entry for entry in header.entries if not entry.key or entry is first[entry.key]]
    return Header(last.get(entry.key, entry) for entry in places).join(body), Header(places).join(body)


def _comments(text: str) -> list[str]:
    return [entry.text for entry in split(text)[0].entries if "#" in entry.text]


def _readable(text: str | None, path: str, scope: str) -> Side:
    try:
        return NOTHING if text is None else Side.of(text, path, scope)
    except InvalidInputError:
        return NOTHING


def _file(header: Header, body: str) -> str:
    return header.join(body) if header.entries else f"{body}\n"
