"""Change a JSON document's value while keeping the text of everything that stays the same."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_COLON = re.compile(r"\s*:\s*")
_COMMA = re.compile(r"\s*,?")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)


class _Item(NamedTuple):
    """A member of an object or an element of an array."""

    gap: str  # the white space before it
    label: str  # `"key": ` as it was typed, or nothing in an array
    key: str | None
    text: str
    value: Any


def without_comments(text: str) -> str:
    """The text with spaces in place of its comments, so that positions stay the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text) if "/" in text else text


def rewrite(text: str, value: Any) -> str:
    """Valid JSON `text`, which may have comments, changed as little as possible so that it holds `value`."""
    first_indent = re.search(r"\n([ \t]+)\S", text)
    editor = _Editor(first_indent[1] if first_indent else "  ", "\r\n" if "\r\n" in text else "\n")
    before, document, after = _trimmed(text)
    return before + editor.update(document, json.loads(without_comments(document)), value, editor.newline) + after


def _trimmed(text: str) -> tuple[str, str, str]:
    """The text in three parts, of which the outer ones hold only white space and comments."""
    bare = without_comments(text)
    start, end = len(bare) - len(bare.lstrip()), len(bare.rstrip())
    return text[:start], text[start:end], text[max(start, end) :]


class _Editor(NamedTuple):
    indent: str
    newline: str

    def update(self, text: str, old: Any, new: Any, gap: str) -> str:
        if old == new:
            return text
        if not (old and new and isinstance(old, dict | list) and type(old) is type(new)):
            return self._dump(new, gap)
        items = list(_items(text))
        usual_gap = items[-1].gap if len(items) > 1 else items[0].gap or " "
        if usual_gap.strip():  # a comment, which new items mustn't repeat
            usual_gap = self.newline + _SPACE.findall(usual_gap.rpartition("\n")[2])[0]
        pieces = (
            self._members(items, new, usual_gap) if isinstance(new, dict) else self._elements(items, new, usual_gap)
        )
        return text[0] + items[0].gap + _trimmed(",".join(pieces))[1] + _trimmed(text[1:-1])[2] + text[-1]

    def _members(self, items: list[_Item], new: dict[str, Any], gap: str) -> Iterator[str]:
        in_force = {item.key: item for item in items}  # of a repeated key, the last counts
        for item in items:
            if item.key in new:
                yield self._changed(item, new[item.key] if in_force[item.key] is item else item.value)
        for key, value in new.items():
            if key not in in_force:
                yield f"{gap}{json.dumps(key, ensure_ascii=False)}: {self._dump(value, gap)}"

    def _elements(self, items: list[_Item], new: list[Any], gap: str) -> Iterator[str]:
        matcher = SequenceMatcher(None, [repr(item.value) for item in items], list(map(repr, new)), autojunk=False)
        for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            for item, position in zip_longest(items[old_start:old_end], range(new_start, new_end)):
                if position is not None:
                    yield self._changed(item, new[position]) if item else gap + self._dump(new[position], gap)

    def _changed(self, item: _Item, new: Any) -> str:
        return item.gap + item.label + self.update(item.text, item.value, new, item.gap)

    def _dump(self, value: Any, gap: str) -> str:
        """New text: spread over lines if its neighbours are, and otherwise on one."""
        if "\n" not in gap:
            return json.dumps(value, ensure_ascii=False)
        margin = gap.rpartition("\n")[2]
        return json.dumps(value, ensure_ascii=False, indent=self.indent).replace("\n", self.newline + margin)


def _items(container: str) -> Iterator[_Item]:
    bare, position = without_comments(container), 1
    while (start := _skip(_SPACE, bare, position)) < len(container) - 1:
        key, value_start = None, start
        if container[0] == "{":
            key, key_end = _DECODER.raw_decode(bare, start)
            value_start = _skip(_COLON, bare, key_end)
        value, end = _DECODER.raw_decode(bare, value_start)
        yield _Item(container[position:start], container[start:value_start], key, container[value_start:end], value)
        position = _skip(_COMMA, bare, end)


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
