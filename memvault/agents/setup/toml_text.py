"""Change the `[section.name]` tables of a TOML document while keeping the text of everything else.

tomlkit alone would put a new table between another table and the comment above it, and take that comment along
when the table goes.
"""

import re
import tomllib
from typing import Any

import tomlkit


def rewrite(text: str, value: dict[str, Any]) -> str:
    """Valid TOML `text`, with each table that `value` changes cut out, and written again at the end if it remains.

    Raises ValueError if that doesn't give `value`, as when the tables were written inline.
    """
    old = tomllib.loads(text)
    lines = text.rstrip().splitlines()
    for section in [key for key in {**old, **value} if old.get(key) != value.get(key)]:
        before, after = old.get(section, {}), value.get(section, {})
        for name in [key for key in {**before, **after} if before.get(key) != after.get(key)]:
            lines = _without_table(lines, section, name)
            if name in after:
                lines += ["", *tomlkit.dumps({section: {name: after[name]}}).strip().splitlines()]
    newline = "\r\n" if "\r\n" in text else "\n"
    result = newline.join(lines).rstrip() + (text[len(text.rstrip()) :] if text else newline)
    if _filled(tomllib.loads(result)) != _filled(value):
        raise ValueError("the tables are inline")
    return result if text[:1].isspace() else result.lstrip()


def _without_table(lines: list[str], section: str, name: str) -> list[str]:
    """Drop a table and its subtables, with the blank line above each. Comments stay."""
    header = re.compile(rf"""\s*\[\s*{re.escape(section)}\s*\.\s*["']?{re.escape(name)}["']?\s*[.\]]""")
    kept: list[str] = []
    inside = False
    for line in lines:
        if line.lstrip().startswith("["):
            inside = bool(header.match(line))
            if inside and kept and not kept[-1].strip():
                kept.pop()
        if not inside or line.lstrip()[:1] in ("", "#"):
            kept.append(line)
    return kept


def _filled(document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if value != {}}
