"""The commands and errors that call a memory up: those in its keys or, failing them, those that its text names.

Every shell command is checked against these, so little is imported. A key that names no real command is harmless,
as nobody runs it.
"""

import re

from memvault.text.commands import simple_commands, without_folder_options

TYPE_CHECKING = False

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from memvault.memory.record import Memory

VERSION = 2  # raise it when the links of a memory change
COMMAND, NAMED_COMMAND, ERROR, QUOTED_ERROR = KINDS = ("command", "named command", "error", "quoted error")

_MOST_READ = 2000  # characters of a memory
_MOST_DERIVED = 8  # a memory that names more commands is a manual, and about none of them
_END_OF_OUTPUT = 10_000  # characters that are read at each end
_SHORTEST_ERROR = 10
_CODE = r"```\w*\n(.*?)```|`([^`\n]+)`"
_QUOTED = r"`([^`\n]+)`|(?<![A-Za-z0-9])'([^'\n]+)'(?![A-Za-z0-9])|\"([^\"\n]+)\"|[“‘「『]([^”’」』\n]+)[”’」』]"
_PLACEHOLDER = r"<[^<>]*>|\.\.\.|…"
_ERROR_NAME = r"(?a)\b(?:[A-Z]\w+(?:Error|Exception)|E[A-Z]{5,}|ERR_[A-Z_]+|[A-Z]{1,4}\d{3,5})\b"
# In plain prose a command is known by its program. The first kind is named with a subcommand.
_IN_PROSE = (
    r"(?a)(?<![\w./-])(?:(?:git|gh|glab|npm|npx|pnpm|yarn|bun|deno|pip|uv|poetry|cargo|go|make|just|mise|docker|podman"
    r"|kubectl|helm|terraform|aws|gcloud|swift|pod|gradle|mvn|dotnet|bundle|rails|composer|flutter|brew|prisma|alembic)"
    r"(?: run| pr| issue| compose)? [a-z][\w:-]*|pytest|mypy|ruff|tsc|eslint|jest|vitest|xcodebuild|swiftlint|rspec)"
    r"(?: --?[a-z][\w-]*)*"
)
_RUNNERS = frozenset("npx bunx uvx xcrun".split())
_RUNNING_WORDS = frozenset("run exec dlx -m".split())  # `uv run pytest`, `python -m pytest`
# An agent looks around with these all the time, so a memory is about one only together with its options.
_LOOKING = frozenset("cat cd echo find grep head ls rg sed tail wc status log diff show branch".split())


def links(memory: "Memory") -> dict[str, list[str]]:
    """What the catalogue keeps of a memory's triggers, by kind of link."""
    text = "" if memory.type in ("summary", "todo") else memory.text[:_MOST_READ]
    found = {COMMAND: [*filter(None, map(_key, memory.commands))], ERROR: [*filter(None, map(_folded, memory.errors))]}
    if not memory.commands:
        found[NAMED_COMMAND] = named if len(named := _named_commands(text)) <= _MOST_DERIVED else []
    if not memory.errors:
        found[QUOTED_ERROR] = _quoted_errors(text)[:_MOST_DERIVED]
    return found


def run_by(line: str, keys: "Iterable[str]", *, loosely: bool = False) -> dict[str, bool]:
    """The keys that a command line runs, each with whether it has their options too, which only `loosely` excuses."""
    by_program: dict[str, list[list[str]]] = {}
    for words in _readings(line):
        by_program.setdefault(words[0], []).append(words)
    found: dict[str, bool] = {}
    for key in keys:
        for words in by_program.get(key.partition(" ")[0], ()):
            (start, options), (typed, given) = _parts(key.split(" ")), _parts(words)
            if len(typed) >= len(start) and all(map(_is_or_extends, typed, start)):
                if options <= given:
                    found[key] = True
                elif loosely and len(start) > 1 and not _only_looks(start):
                    found.setdefault(key, False)
    return found


def shown_in(output: str, keys: "Iterable[str]") -> list[str]:
    """The error keys that stand in a command's output or a paste."""
    ends = output if len(output) <= 2 * _END_OF_OUTPUT else f"{output[:_END_OF_OUTPUT]}\0{output[-_END_OF_OUTPUT:]}"
    text = _folded(ends)
    return [key for key in keys if key in text]


def _folded(text: str) -> str:
    return " ".join(re.sub(r"\x1b\[[0-9;:]*[mK]", "", text).casefold().split())


def _key(command: str) -> str:
    return " ".join(without_folder_options(next(iter(simple_commands(command.removeprefix("$ "))), [])))


def _named_commands(text: str) -> list[str]:
    code = [re.sub(_PLACEHOLDER, "X", block or span) for block, span in re.findall(_CODE, text, re.DOTALL)]
    lines = [*code, *re.findall(_IN_PROSE, re.sub(_CODE, " ", text, flags=re.DOTALL))]
    keys = []
    for words in (words for line in lines for words in simple_commands(re.sub(r"(?m)^\$ ", "", line))):
        arguments, options = _parts(list(without_folder_options(words)))
        plain = re.match(r"[a-z][\w.-]*(?: [a-z][\w:-]*(?!\S)){0,2}", " ".join(arguments))
        start = plain[0].split() if plain else []
        is_whole_toolbox = len(start) == 1 and re.fullmatch(_IN_PROSE, f"{start[0]} x")
        if start and (options or not (is_whole_toolbox or _only_looks(start))):
            keys.append(" ".join((*start, *sorted(options))))
    return list(dict.fromkeys(keys))


def _quoted_errors(text: str) -> list[str]:
    quotes = [max(re.split(_PLACEHOLDER, "".join(found)), key=len).strip(" .:") for found in re.findall(_QUOTED, text)]
    phrases = [
        quote
        for quote in quotes
        if (" " in quote or not quote.isascii()) and len(quote.encode()) >= _SHORTEST_ERROR
        if not re.match(_IN_PROSE, quote)
    ]
    return list(dict.fromkeys(map(_folded, phrases or re.findall(_ERROR_NAME, text))))


def _readings(line: str) -> "Iterator[list[str]]":
    """Each command of a line, and the one that it runs in turn: `npx prisma migrate` is also `prisma migrate`."""
    for command in simple_commands(line):
        yield (words := list(without_folder_options(command)) or command)
        if words[1:] and words[0] in _RUNNERS:
            yield words[1:]
        elif words[2:] and words[1] in _RUNNING_WORDS:
            yield from (words[2:], [words[0], *words[2:]])  # `pnpm run test` is `pnpm test`
        elif words[1:] and words[0] in ("pnpm", "yarn", "bun"):
            yield from (words[1:], [words[0], "run", *words[1:]])


def _parts(words: list[str]) -> tuple[list[str], set[str]]:
    """A command's other words, and its options: `-rf` is two, and a value after `=` doesn't count."""
    options: set[str] = set()
    for word in words:
        if word.startswith("-"):
            name = word.partition("=")[0]
            options.update([name] if name.startswith("--") or len(name) > 4 else (f"-{sign}" for sign in name[1:]))
    return [word for word in words if not word.startswith("-")], options


def _is_or_extends(typed: str, word: str) -> bool:
    return typed == word or typed.startswith(f"{word}:")  # `test:unit`


def _only_looks(start: list[str]) -> bool:
    return start[start[0] == "git" and len(start) > 1] in _LOOKING
