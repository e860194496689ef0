"""What must not travel with a memory when it goes from one person to the team."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from memvault.memory import codec
from memvault.memory.record import Memory
from memvault.secrets import Scanner, drop_private
from memvault.system.home import MEMORIES
from memvault.team.pending import KEPT_KEY
from memvault.vault.layout import PICTURES

_SOURCE_KEYS = ("agent", "conversation", "turn", "time", "branch", "package")
_LOCAL_KEYS = (KEPT_KEY, "evidence", "quote", "quotes", "transcript", "transcript_path", "cwd")
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")


class Flag(NamedTuple):
    """A personal detail in a memory: an e-mail address, phone number, private host, home folder or private span."""

    id: str
    rule: str
    fingerprint: str = ""

    def __str__(self) -> str:
        return f"{self.id} holds a personal detail: {self.rule}{self.fingerprint and f' [{self.fingerprint}]'}"


def personal_details(scanner: Scanner, memory: Memory) -> list[Flag]:
    """What a person should look at before the memory leaves."""
    text = codec.render(memory._replace(author=""))
    findings = set(found := scanner.scan(text, personal=True)) - set(scanner.scan(text) if found else ())
    flags = {Flag(memory.id, finding.rule, finding.fingerprint) for finding in findings}
    if drop_private(text) != text:  # only a commit made without our hooks has one
        flags.add(Flag(memory.id, "a <private> span"))
    return sorted(flags)


def for_others(memory: Memory, roots: Sequence[Path]) -> Memory:
    """The memory without quotes, private spans and this machine's paths. `roots` are the project's checkouts."""
    places = [(_folder_pattern(root), "") for root in sorted(roots, key=lambda root: -len(str(root)))]
    if (home := Path.home()) != home.parent:
        places.append((_folder_pattern(home), "~"))

    def clean(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: clean(item) for key, item in value.items() if key.lower() not in _LOCAL_KEYS}
        if isinstance(value, list | tuple):
            return tuple(map(clean, value))
        if not isinstance(value, str):
            return value
        for pattern, name in places:
            value = _shortened(pattern, name, value)
        return drop_private(value)

    body = clean(memory.body)
    is_title_derived = memory.title == codec.title_from(memory.body)  # it may end in half a path
    source = {key: value for key, value in memory.source.items() if key in _SOURCE_KEYS}
    cites = (cite._replace(path=clean(cite.path)) for cite in memory.cites)
    return memory._replace(
        title=codec.title_from(body) if is_title_derived else clean(memory.title),
        body=body,
        tags=clean(memory.tags),
        keywords=clean(memory.keywords),
        commands=clean(memory.commands),
        errors=clean(memory.errors),
        paths=tuple(path for path in clean(memory.paths) if not _ABSOLUTE.match(path)),
        cites=tuple(cite for cite in cites if not _ABSOLUTE.match(cite.path)),
        source={key: value for key, value in source.items() if not _ABSOLUTE.match(str(value))},
        extra=clean(memory.extra),
        updated="",
    )


def pictures_of(memory: Memory) -> list[str]:
    """The paths of the pictures in its vault that a memory links to."""
    links = re.findall(r"\]\(<?([^()\s<>:?#]{1,500})", memory.body)
    paths = (posixpath.normpath(posixpath.join(posixpath.dirname(memory.path), unquote(link))) for link in links)
    return sorted({path for path in paths if path.startswith(f"{MEMORIES}/") and path.lower().endswith(PICTURES)})


@lru_cache
def _folder_pattern(folder: Path) -> re.Pattern[str]:
    """Matches the folder in a text, with the slash after it as a group if a path goes on from there."""
    spellings = "|".join(re.escape(name) for name in {str(folder), folder.as_posix(), str(folder.resolve())})
    return re.compile(rf"(?<![A-Za-z0-9_.-])(?:{spellings})(?:([/\\])(?=\S)|[/\\]?(?![A-Za-z0-9_-]|\.\w))")


def _shortened(pattern: re.Pattern[str], name: str, text: str) -> str:
    """The text with `name` for a folder. Without a name, paths inside it become relative."""
    return pattern.sub(lambda match: (name and name + match[1]) if match[1] else name or ".", text)
