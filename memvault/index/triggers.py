"""The commands and errors that call a memory up: those in its keys or, failing them, those that its text names.

Every shell command is checked against these, so little is imported. A word that is wrongly taken for a command
is harmless, as nobody runs it.
"""

import re

from memvault.text import both_ends, without_colours
from memvault.text.command_forms import everything_run, is_form_of, options_of, plainly
from memvault.text.commands import simple_commands

TYPE_CHECKING = False

if TYPE_CHECKING:
    from collections.abc import Iterable

    from memvault.memory.record import Memory

VERSION = 4  # raise it when the links of a memory change
COMMAND, NAMED_COMMAND, ERROR, QUOTED_ERROR = KINDS = ("command", "named command", "error", "quoted error")

_MOST_READ = 2000  # characters of a memory
_MOST_DERIVED = 8  # a memory that names more commands is a manual, and about none of them
_END_OF_OUTPUT = 10_000  # characters that are read at each end
_SHORTEST_ERROR = 10
_CODE = r"```\w*\n(.*?)```|`([^`\n]+)`"
_QUOTED = r"`([^`\n]+)`|(?<![A-Za-z0-9])'([^'\n]+)'(?![A-Za-z0-9])|\"([^\"\n]+)\"|[“‘「『]([^”’」』\n]+)[”’」』]"
_PLACEHOLDER = r"<[^<>]*>|\.\.\.|…"
# What sets one error apart: the linter's rule at the end of the line, a code, or an identifier.
_NAME = (
    r"(?a)[(\[]([a-z][\w-]{3,})[)\]]$|(?:  |/)([a-z]+(?:-[a-z]+)+)$"
    r"|\b([A-Z]{1,4}\d{3,5}|E[A-Z]{5,}|[A-Za-z]\w*?(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*)\b"
)
_ANY_ERROR = r"(?:Type|Value|Key|Index|Assertion|Attribute|Name|Runtime|Syntax|Reference)Error"
_MOST_NAMES = 20
_ADVISED = r"(?i)(?:\b(?:use|run|always|with|try|prefer)|[用跑行]):? ?\Z"
_REFUSED = r"(?i)(?:\b(?:never|not|avoid)|n['’]t|[别別不勿禁])\W*(?:\w+\W*){0,2}\Z"
# In prose, a command is recognised by its program. Those up to `alembic` need a subcommand.
_IN_PROSE = (
    r"(?a)(?<![\w./-])(?:(?:git|gh|glab|npm|npx|pnpm|yarn|bun|deno|pip|uv|poetry|cargo|go|make|just|mise|docker|podman"
    r"|kubectl|helm|terraform|aws|gcloud|swift|pod|gradle|mvn|dotnet|bundle|rails|composer|flutter|brew|prisma|alembic)"
    r"(?: run| pr| issue| compose)? [a-z][\w:-]*|pytest|mypy|ruff|tsc|eslint|jest|vitest|xcodebuild|swiftlint|rspec)"
    r"(?: --?[a-z][\w-]*)*"
)
# Agents run these all the time, so a memory is about one of them only if it also names options.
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


def run_by(line: str, keys: "Iterable[str]") -> list[str]:
    """The keys that a command line runs."""
    by_program: dict[str, list[list[str]]] = {}
    for words in everything_run(line):
        by_program.setdefault(words[0], []).append(words)
    return [
        key
        for key in keys
        if (commands := by_program.get(key.partition(" ")[0]))
        if any(is_form_of(words, key.split(" ")) for words in commands)
    ]


def shown_in(output: str, keys: "Iterable[str]") -> list[str]:
    """The error keys that stand in a command's output or a paste."""
    text = _folded(_ends(output))
    return [key for key in keys if key in text]


def names_in_failure(output: str, *, failed: bool) -> list[str]:
    """The rules, codes and identifiers in the lines of a command's output that report a failure."""
    from memvault.text.failures import LOCATION, failure_line

    if not (first := failure_line(output := without_colours(_ends(output)), failed=failed)):
        return []
    lines = [first, *re.findall(rf"(?m)^[ \t]*{LOCATION}(.*)", output), *re.findall(r"(?m)^ *\d+:\d+ (.*)", output)]
    unplaced = (re.sub(r"(?<!\S)\S*\.\w+[:(]\d\S*", "", line[:500].rstrip()) for line in lines)
    names = dict.fromkeys("".join(found) for line in unplaced for found in re.findall(_NAME, line))
    return [name for name in names if not re.fullmatch(_ANY_ERROR, name)][:_MOST_NAMES]


def _ends(output: str) -> str:
    return both_ends(output, _END_OF_OUTPUT, "\n\0\n")  # no key can match across the NUL


def _folded(text: str) -> str:
    return " ".join(without_colours(text).casefold().split())


def _key(command: str) -> str:
    return " ".join(plainly(next(iter(simple_commands(command.removeprefix("$ "))), [])))


def _named_commands(text: str) -> list[str]:
    """The commands that a text names. An advised one ("use `pnpm test --run`") is filed without its options."""
    keys = []
    for mention in re.finditer(f"{_IN_PROSE}|{_CODE}", text, re.DOTALL):
        before = text[max(mention.start() - 30, 0) : mention.start()]
        is_advised = bool(mention[1]) or (re.search(_ADVISED, before) and not re.search(_REFUSED, before))
        line = re.sub(_PLACEHOLDER, "XX", re.sub(r"(?m)^\$ ", "", mention[1] or mention[2] or mention[0]))
        for words in simple_commands(line):
            arguments, options = (
                [word for word in plainly(words) if not word.startswith("-")],
                options_of(plainly(words)),
            )
            literal = re.match(r"[a-z][\w.-]*(?: [a-z](?:(?![A-Z]{2})[\w:/.-])*(?!\S)){0,3}", " ".join(arguments))
            if not literal:
                continue
            start = literal[0].split()
            says_little = _only_looks(start) or (len(start) == 1 and re.fullmatch(_IN_PROSE, f"{start[0]} x"))
            if options or not says_little:
                keys.append(" ".join(start if is_advised and not says_little else (*start, *sorted(options))))
    return list(dict.fromkeys(keys))


def _quoted_errors(text: str) -> list[str]:
    quotes = [max(re.split(_PLACEHOLDER, "".join(found)), key=len).strip(" .:") for found in re.findall(_QUOTED, text)]
    phrases = [
        quote
        for quote in quotes
        if (" " in quote or not quote.isascii()) and len(quote.encode()) >= _SHORTEST_ERROR
        if not re.match(_IN_PROSE, quote)
    ]
    return list(dict.fromkeys(map(_folded, phrases)))


def _only_looks(start: list[str]) -> bool:
    return start[start[0] == "git" and len(start) > 1] in _LOOKING
