"""Merging two edits of a Markdown body, a paragraph at a time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

# Only at a line's start, as in Markdown. `text/markdown.py` is for messages, where a fence may open anywhere.
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_OWN_LINE = re.compile(r"\s*([-*+]\s|\d+[.)]\s|\d+、|#{1,6}\s|\|)")  # a list item, a heading or a table row
_HEADING = re.compile(r"#{1,6}\s")
_MAY_REPEAT = re.compile(r"[\W_]*$|#{3,6}\s")
_MOST_PAIRS_COMPARED = 2500


@dataclass(frozen=True)
class BodyBlock:
    """What merges as a whole: a paragraph, list item, table row, heading or fenced code."""

    words: str  # by which blocks are compared
    text: str = field(compare=False)
    gap: str = field(compare=False)  # the line ends before it


class _Edit(NamedTuple):
    """What one side did to the base: what became of each block, and what it put before each block and at the end."""

    fates: list[list[BodyBlock]]
    insertions: list[list[BodyBlock]]


def merge_bodies(base: str, published: str, local: str) -> tuple[str, str]:
    """Each side's body with the other's compatible changes. The two are equal unless the sides disagree."""
    if base == published:
        return local, local
    if local in (base, published):
        return published, published
    original, published_blocks, local_blocks = blocks(base), blocks(published), blocks(local)
    theirs, ours = _edit(original, published_blocks), _edit(original, local_blocks)
    first: list[BodyBlock] = []
    second: list[BodyBlock] = []
    for place, (their_new, our_new) in enumerate(zip(theirs.insertions, ours.insertions, strict=True)):
        inserted = [*their_new, *(block for block in our_new if block not in their_new)]
        fates = ([], []) if place == len(original) else _fates(original[place], theirs.fates[place], ours.fates[place])
        first += [*inserted, *fates[0]]
        second += [*inserted, *fates[1]]
    most = Counter(published_blocks) | Counter(local_blocks)
    return _joined(_without_doubles(first, most)), _joined(_without_doubles(second, most))


def blocks(body: str) -> list[BodyBlock]:
    """A body cut into the parts that merge as wholes."""
    found = []
    for gap, lines in _grouped_lines(body):
        text = "\n".join(lines)
        is_prose = not (_FENCE.match(text) or text[0].isspace())  # wrapping prose again doesn't change it
        found.append(BodyBlock(" ".join(text.split()) if is_prose else text, text, gap))
    return found


def _grouped_lines(body: str) -> Iterator[tuple[str, list[str]]]:
    lines: list[str] = []
    gap, blank_lines, fence, is_closed = "\n\n", 0, "", False
    for line in body.split("\n"):
        if fence:
            lines.append(line)
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence, is_closed = "", True
            continue
        if not line.strip():
            blank_lines += 1
            continue
        opening = _FENCE.match(line)
        if lines and (blank_lines or is_closed or opening or _OWN_LINE.match(line)):
            yield gap, lines
            gap, lines = "\n" * (blank_lines + 1), []
        lines.append(line)
        fence = opening[1] if opening and opening[1] not in line[opening.end() :] else ""
        blank_lines, is_closed = 0, bool(_HEADING.match(line))
    if lines:
        yield gap, lines


def _edit(original: Sequence[BodyBlock], edited: Sequence[BodyBlock]) -> _Edit:
    edit = _Edit([[] for _ in original], [[] for _ in range(len(original) + 1)])
    matcher = SequenceMatcher(None, original, edited, autojunk=len(edited) > 1000)
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        old, new = original[start:end], edited[new_start:new_end]
        if action == "insert":
            edit.insertions[start] += new
        elif action != "delete":
            places = range(len(new)) if action == "equal" else _origins(old, new)
            for place, block in zip(places, new, strict=True):
                edit.fates[start + place].append(block)
    return edit


def _origins(old: Sequence[BodyBlock], new: Sequence[BodyBlock]) -> Iterator[int]:
    """For each block of a rewritten passage, the old block it most likely came from, in order."""
    if len(old) * len(new) > _MOST_PAIRS_COMPARED:
        yield from (min(place, len(old) - 1) for place in range(len(new)))
        return
    old_pairs = [_letter_pairs(block) for block in old]
    reached = 0
    for position, block in enumerate(new):
        pairs = _letter_pairs(block)
        likeness = [len(pairs & others) / len(pairs | others) for others in old_pairs]
        _, _, reached = max((likeness[place], -abs(place - position), place) for place in range(reached, len(old)))
        yield reached


def _letter_pairs(block: BodyBlock) -> set[str]:
    return {block.words[place : place + 2] for place in range(len(block.words))}


def _fates(
    original: BodyBlock, theirs: list[BodyBlock], ours: list[BodyBlock]
) -> tuple[list[BodyBlock], list[BodyBlock]]:
    if theirs == ours:
        is_untouched = [(block.text, block.gap) for block in theirs] == [(original.text, original.gap)]
        agreed = ours if is_untouched else theirs
    elif theirs == [original] or _is_part(theirs, ours):
        agreed = ours
    elif ours == [original] or _is_part(ours, theirs):
        agreed = theirs
    else:
        return theirs, ours
    return agreed, agreed


def _is_part(part: list[BodyBlock], whole: list[BodyBlock]) -> bool:
    """Whether one side made the same rewrite as the other, which also added to it."""
    rest = iter(whole)
    return bool(part) and all(block in rest for block in part)


def _without_doubles(parts: list[BodyBlock], most: Counter[BodyBlock]) -> list[BodyBlock]:
    """What both sides added appears once, wherever each put it. Rules and minor headings may well be repeated."""
    kept = []
    seen: Counter[BodyBlock] = Counter()
    for block in parts:
        seen[block] += 1
        if seen[block] <= most[block] or _MAY_REPEAT.match(block.text):
            kept.append(block)
    return kept


def _joined(parts: list[BodyBlock]) -> str:
    pieces = []
    for place, block in enumerate(parts):
        if place:
            # A lone line end is safe only where the cut would be made again.
            before = parts[place - 1].text
            is_cut = (
                _OWN_LINE.match(block.text) or _HEADING.match(before) or any(map(_FENCE.match, (block.text, before)))
            )
            pieces.append(block.gap if is_cut or len(block.gap) > 1 else "\n\n")
        pieces.append(block.text)
    return "".join(pieces)
