"""Match project paths against globs, as the `paths` of a Claude Code rule do."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

MAX_EXPANSIONS = 1000
_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")


def matches(pattern: str, path: str) -> bool:
    """Whether a glob covers a checkout-relative path, or a folder that holds it.

    The rules are those of .gitignore, plus braces and regardless of case: `*` and `?` stay within one name, `**`
    spans folders, and a pattern with no slash before its end applies at any depth. The client drops a final `/**`
    first, so `api/**` is any folder called `api`.
    """
    names = _names(path)
    return any(_covers(segments, names) for segments in _alternatives(pattern))


class Globs:
    """Many globs, filed under a name that each requires, so that a path is tried against few of them."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for pattern in patterns:
            for segments in _alternatives(pattern):
                required = next((segment for segment in reversed(segments) if not _has_wildcard(segment)), "")
                self._by_name.setdefault(required, []).append(pattern)

    def covering(self, path: str) -> list[str]:
        """The globs that match a path."""
        possible = dict.fromkeys(pattern for name in ("", *_names(path)) for pattern in self._by_name.get(name, ()))
        return [pattern for pattern in possible if matches(pattern, path)]


def for_client(pattern: str) -> str:
    """The glob without what only `matches` understands: backslashes, a leading `./`, and route names like `[id]`."""
    plain = pattern.strip().replace("\\", "/").removeprefix("./") or "**"
    return re.sub(r"(?<![^/])\[+[\w.]{2,}\]+(?![^/.])", lambda name: re.sub(r"[][]", "?", name[0]), plain)


@lru_cache(maxsize=4096)
def _alternatives(pattern: str) -> list[list[str]]:
    """The pattern's expansions, each cut at its slashes."""
    alternatives = []
    for glob in _expand_braces(pattern.strip().replace("\\", "/").lower()):
        if segments := [segment for segment in glob.split("/") if segment not in ("", ".")]:
            anywhere = [] if "/" in glob.removesuffix("/**").rstrip("/") else ["**"]
            folder_only = ["*"] if glob.endswith("/") else []
            alternatives.append(anywhere + segments + folder_only)
    return alternatives


def _expand_braces(pattern: str) -> list[str]:
    """Every choice of the braces' options. Braces that multiply past the limit stay literal."""
    globs = [pattern]
    for _ in range(min(pattern.count("{"), 32)):
        expanded: dict[str, None] = {}
        for glob in globs:
            if braces := _INNERMOST_BRACES.search(glob):
                before, after = glob[: braces.start()], glob[braces.end() :]
                expanded.update((before + option.strip() + after, None) for option in braces[1].split(","))
            else:
                expanded[glob] = None
            if len(expanded) > MAX_EXPANSIONS:
                return [pattern]
        globs = list(expanded)
    return globs


def _covers(segments: list[str], names: list[str]) -> bool:
    """Follow every way of matching at once, so that no pattern can cause backtracking."""
    reached = {0}
    for segment in segments:
        if segment == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _name_matches(segment, names[at])}
        if not reached:
            return False
    return True


def _name_matches(segment: str, name: str) -> bool:
    # Equality first: route folders such as `[id]` would otherwise be read as character classes.
    return segment == name or (_has_wildcard(segment) and fnmatchcase(name, segment))


def _has_wildcard(segment: str) -> bool:
    return "*" in segment or "?" in segment or "[" in segment


def _names(path: str) -> list[str]:
    return [name for name in path.replace("\\", "/").lower().split("/") if name not in ("", ".")]
