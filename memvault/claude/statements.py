"""What the layers state, a paragraph or list item at a time, so that it can be compared with the vault."""

from pathlib import Path
from typing import NamedTuple

from memvault.claude.blocks import blocks
from memvault.claude.layers import NEVER, find_layers
from memvault.text import one_line


class Statement(NamedTuple):
    """One thing that an instruction file or Auto Memory says."""

    file: Path
    line: int
    text: str
    layer: str
    paths: tuple[str, ...]  # the globs of the rule that it is in, if any


def layer_statements(folder: Path) -> list[Statement]:
    """The prose of every file that a conversation launched in `folder` can load. Code and tables are left out."""
    return [
        Statement(file.file, part.line, one_line(part.text), file.layer, file.paths)
        for file in find_layers(folder).files
        if file.when != NEVER
        for block in blocks(file.text)
        for part in ((block,) if block.kind in ("paragraph", "blockquote") else block.items)
    ]
