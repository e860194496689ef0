"""Read an instruction file (CLAUDE.md, AGENTS.md or a rule) the way Claude Code does.

Hooks run this, so it uses neither a YAML nor a Markdown library.
"""

import re
from typing import NamedTuple

_FRONT_MATTER = r"(?s)\A---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)"
_PATHS = r"(?m)^paths[ \t]*:(.*(?:\n(?:[ \t#\]-].*)?$)*)"
_GLOB = r"""\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|((?:[^,{\n]|\{[^{}\n]*\}|\{)+))"""
_FENCE = r"[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})"
_CODE_OR_COMMENT = r"<!--.{0,500}?-->|(?<![`\\])(`{1,8})(?!`).{1,500}?(?<!`)\1(?!`)"
_IMPORT = r"(?:^|(?<=[\s*\[>`])|(?<=\s_))@((?:\\ |[^\s\\#*\]`])+)"
_LIST_ITEM = r"\s*(?:[-*+]|\d+[.)])\s"


class Instructions(NamedTuple):
    """What one file says. Front matter and comments are blanked out of `text`, so its line numbers are the file's."""

    text: str
    paths: tuple[str, ...]  # the globs that a rule waits for; none if it always applies
    imports: tuple[str, ...]


def parse_instructions(text: str) -> Instructions:
    """The instructions in a file's text, which has Unix line ends."""
    paths: tuple[str, ...] = ()
    if text.startswith("---") and (front := re.match(_FRONT_MATTER, text)):
        paths = _paths(front[1] or "")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    if "<!--" not in text and "@" not in text:
        return Instructions(text, paths, ())
    lines, prose = _without_comments(text.split("\n"))
    found = (re.findall(_IMPORT, re.sub(_CODE_OR_COMMENT, "`", line)) for line in prose if "@" in line)
    imports = dict.fromkeys(name.replace("\\ ", " ") for names in found for name in names)
    return Instructions("\n".join(lines), paths, tuple(imports))


def _paths(front: str) -> tuple[str, ...]:
    match = re.search(_PATHS, front)
    if not match:
        return ()
    lines = [re.sub(r"(^|\s)#.*", "", line).strip() for line in match[1].split("\n")]
    if any(re.match(r"-\s+\*", line) for line in lines):
        return ()  # to YAML a bare * starts an alias, so the client gives up on the front matter
    value = "\n".join(line.removeprefix("- ") for line in lines).strip()
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    globs = tuple(glob for groups in re.findall(_GLOB, value) for glob in _split_commas("".join(groups)))
    return () if set(globs) <= {"**", "null", "~"} else globs


def _split_commas(text: str) -> list[str]:
    return [glob.strip() for glob in re.split(r",(?![^{]{0,200}\})", text) if glob.strip()]


def _without_comments(lines: list[str]) -> tuple[list[str], list[str]]:
    """Every line, with comments that start a line blanked; and those of them that aren't code."""
    kept: list[str] = []
    prose: list[str] = []
    fence, in_comment, in_prose_block = "", False, False
    last_closer = max((number for number, line in enumerate(lines) if "-->" in line), default=-1)
    for number, typed in enumerate(lines):
        line = typed
        if not fence and number <= last_closer and (in_comment or re.match(r" {0,3}<!--", line)):
            _, closer, line = line.partition("-->")
            in_comment = not closer
        mark = re.match(_FENCE, line) if "```" in line or "~~~" in line else None
        if fence:
            fence = "" if mark and mark[1].startswith(fence) and not line[mark.end() :].strip() else fence
        elif mark:
            fence = mark[1]
        elif line.startswith(("    ", "\t")):
            prose += [line] if in_prose_block else []
        elif line.strip():
            prose.append(line)
            in_prose_block = not line.startswith("#")
        elif prose and not re.match(_LIST_ITEM, prose[-1]) and not prose[-1][0].isspace():
            in_prose_block = False  # outside a list, an indented line after a blank one is code
        kept.append(line)
    return kept, prose
