"""Keep a note's links and pictures working once it has left its folder."""

import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from markdown_it.common.utils import normalizeReference

from memvault.exchange.sources import NOTE, SUFFIXES, ImportSource, Sources
from memvault.system.home import MEMORIES
from memvault.text.blocks import CODE, line_kinds
from memvault.vault.layout import MAX_PICTURE_BYTES, PICTURES

_LINK = re.compile(
    r"(?<!`)(?P<code>`{1,4})(?!`).{1,500}?(?P=code)|\\.|\[\[[^][]*\]\]"  # no link is in these
    r"""|<img\s[^<>]{0,500}?src=["'](?P<src>[^"'<>]+)["'][^<>]{0,500}>"""
    r"|(?P<mark>!?)\[(?P<label>(?:[^][]|\[[^][]{0,200}\]){0,500})\]"
    r"""(?:\((?P<target><[^<>]+>|[^()\s]+)(?: +["'][^()]*["'])?\)|\[(?P<name>[^][]{0,200})\]|(?![:(]))"""
)


class Links:
    """Rewrites one note's links. `id_of` gives the memory that another file became, if any."""

    def __init__(self, sources: Sources, note: ImportSource, id_of: Callable[[ImportSource], str | None]) -> None:
        self._sources, self._note, self._id_of = sources, note, id_of
        self._found: dict[str, Any] = {"references": {}}  # what the parser finds besides the blocks
        self.pictures: dict[str, Path] = {}  # the files to copy, by their path in the vault

    def rewrite(self, body: str) -> str:
        """Links to imported notes become `[[id]]`, to pictures their copies, and to other files paths from the top."""
        kinds = line_kinds(body, self._found) if "]" in body or "<img" in body else {}
        return "\n".join(
            line if kinds.get(number) in CODE else self._in_line(line, in_table=number in kinds)
            for number, line in enumerate(body.split("\n"))
        )

    def _in_line(self, line: str, *, in_table: bool) -> str:
        has_link = "]" in line or "<img" in line
        return _LINK.sub(lambda link: self._rewritten(link, in_table) or link[0], line) if has_link else line

    def _rewritten(self, link: re.Match[str], in_table: bool) -> str | None:
        label = self._in_line(link["label"], in_table=in_table) if link["label"] else ""
        defined = self._found["references"].get(normalizeReference(link["name"] or link["label"] or ""), {})
        address = (link["src"] or link["target"] or defined.get("href", "")).strip("<>")
        path, _, anchor = address.partition("#")
        file = self._sources.linked_file(self._note.file, unquote(path.partition("?")[0]))
        if file is None:
            return None
        target, anchor = self._sources.describe(file, NOTE), f"#{anchor}" if anchor else ""
        if copy := self._picture(target):
            if link["src"]:
                label = "".join(re.findall(r"""alt=["']([^][<>"']*)""", link[0])[:1])
            return f"{'!' if link['src'] else link['mark']}[{label}]({copy})"
        if link["src"] or link["mark"]:
            return None
        if file.name.lower().endswith(SUFFIXES) and (id := self._id_of(target)):
            cannot_hold_label = in_table or re.search(r"[][]|^$", label)  # in a table, the bar would end the cell
            return f"{label} [[{id}{anchor}]]" if cannot_hold_label else f"[[{id}{anchor}|{label}]]"
        return f"[{label}](/{quote(target.name)}{anchor})" if self._sources.in_checkout(file) else None

    def _picture(self, picture: ImportSource) -> str | None:
        """Its copy, as a memory's file names it. An untracked picture never goes with a tracked note."""
        suffix = picture.file.suffix.lower()
        if suffix not in PICTURES or not os.path.isfile(picture.file) or picture.owner != self._note.owner == "team":
            return None
        if picture.file.stat().st_size > MAX_PICTURE_BYTES:
            return None
        name = f"pictures/{hashlib.sha256(picture.file.read_bytes()).hexdigest()[:16]}{suffix}"
        self.pictures[f"{MEMORIES}/{name}"] = picture.file
        return f"../{name}"
