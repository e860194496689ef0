"""Whether a command line runs some form of a given command: `uv run pytest -q` is a form of `pytest`."""

from collections.abc import Iterator
from itertools import pairwise

from memvault.text.commands import simple_commands, without_folder_options

_MOST_NESTED = 3
_SAME_PROGRAM = {
    "mvnw": "mvn",
    "gradlew": "gradle",
    "docker-compose": "docker compose",
    "python3": "python",
    "pip3": "pip",
}
_SHELLS = ("sh", "bash", "zsh", "dash")
_RUNNERS = ("npx", "bunx", "uvx", "xcrun", "xargs")
_RUNNER_OPTIONS_WITH_VALUE = frozenset("-I -n -P -L -d --package --from --with --python --group --extra --sdk".split())
_RUNNING_WORDS = ("run", "exec", "dlx", "-m")  # `uv run pytest`, `python -m pytest`
_WITH_GOALS = frozenset("mvn gradle make rake sbt ant ninja xcodebuild".split())  # they take several, in any order
_SWITCHES = ("--no-", "-q", "--quiet", "--silent", "--verbose", "--debug", "--offline", "--yes", "--global")
# Only the customary pairs, as a first letter proves nothing: `git commit -a` doesn't amend.
_SHORT = {f"--{name}": f"-{name[0]}" for name in "force recursive all yes delete global volumes message".split()}
_F_IS_FILE = ("kubectl", "oc", "helm")


def plainly(words: list[str]) -> list[str]:
    """A command by its program's usual name and without folder options: `mvnw -C api deploy` is `mvn deploy`."""
    return [*_SAME_PROGRAM.get(words[0], words[0]).split(" "), *without_folder_options(words[1:])] if words else []


def everything_run(line: str, depth: int = 0) -> Iterator[list[str]]:
    """Each command of a line `plainly`, and those that it runs in turn: `npx jest` is also `jest`."""
    for command in simple_commands(line):
        yield from _with_inner(command, depth)


def is_form_of(words: list[str], key: list[str]) -> bool:
    """Whether a command of the key's program starts with the key's words, and has its options anywhere.

    Options and their values may stand between the words. Asking for help runs nothing.
    """
    given, wanted = options_of(words), options_of(key)
    if ({"--help", "-help"} & given or words[-1] == "-h") and not {"--help", "-help", "-h"} & wanted:
        return False
    values = {word for before, word in pairwise(key) if _may_be_value(word, before)}
    start = [word for word in key[1:] if not word.startswith("-") and word not in values]
    rest = _after(start, words, values)
    if rest is None or not values <= {*words, *(word.partition("=")[2] for word in words)}:
        return False
    last = options_of(rest)  # before the subcommand, a letter means something else: `docker compose -f dev.yml rm`
    for long, short in _SHORT.items():
        if {long, short} & last and not (short == "-f" and words[0] in _F_IS_FILE):
            given |= {long, short}
    return wanted <= given


def options_of(words: list[str]) -> set[str]:
    """A command's options: `-rf` is two, and a value after `=` doesn't count."""
    options: set[str] = set()
    for word in words:
        if word.startswith("-"):
            name = word.partition("=")[0]
            options.update([name] if name.startswith("--") or len(name) > 4 else (f"-{sign}" for sign in name[1:]))
    return options


def _with_inner(command: list[str], depth: int) -> Iterator[list[str]]:
    if not command or depth > _MOST_NESTED:
        return
    yield (words := plainly([command[0].rpartition("/")[2], *command[1:]]))
    program, *rest = words
    inner: list[str] = []
    if program in _SHELLS:
        if "-c" in options_of(rest):
            yield from everything_run("".join(_after_options(rest)[:1]), depth + 1)
        elif "-n" not in rest[:1]:  # which only checks the script
            inner = rest
    elif program == "find" and "-exec" in rest:
        inner = rest[rest.index("-exec") + 1 :]
    elif program in _RUNNERS:
        inner = rest
    elif rest[1:] and rest[0] in _RUNNING_WORDS:
        inner = rest[1:]
        yield [program, *inner]  # `pnpm run test` is `pnpm test`
    elif rest and program in ("pnpm", "yarn", "bun"):
        inner = rest
        yield [program, "run", *rest]
    yield from _with_inner(_after_options(inner), depth + 1)


def _after_options(words: list[str]) -> list[str]:
    for place, word in enumerate(words):
        if not word.startswith("-") and not (place and words[place - 1] in _RUNNER_OPTIONS_WITH_VALUE):
            return words[place:]
    return []


def _after(start: list[str], words: list[str], values: set[str]) -> list[str] | None:
    """What follows these subcommands in a command, or None if it has others."""
    pairs = list(pairwise(words))
    if words[0] in _WITH_GOALS:
        goals = [word for before, word in pairs if before not in ("-x", "--exclude-task")]
        names = {name for goal in goals for name in (goal, goal.split(":")[-1 if words[0] == "gradle" else 0])}
        return words[1:] if names.issuperset(start) else None
    found = 0
    for place, (before, word) in enumerate(pairs, 1):
        if found == len(start):
            return words[place:]
        if start[found] in (word, word.partition(":")[0]):
            found += 1
        elif not (word.startswith(("-", "+")) or word in values or _may_be_value(word, before)):
            return None
    return [] if found == len(start) else None


def _may_be_value(word: str, before: str) -> bool:
    takes_one = before.startswith("-") and "=" not in before and not before.startswith(_SWITCHES)
    return takes_one and not word.startswith("-")
