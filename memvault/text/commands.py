"""Reading a shell command line without running it: the simple commands in it, and the words that each starts with."""

import re
from collections.abc import Iterator

_LONGEST = 20_000  # characters that are read of a command line
_HEREDOC = re.compile(r"<<-?[ \t]*\\?(['\"]?)(\w+)\1([^\n]*)\n(.*?)(?:^[ \t]*\2\b|\Z)", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<redirection>(?:\d?|&)[<>]{1,3}&?[ \t]*[^\s;&|()]*)
    |(?P<separator>\$\(|[;&|()`\n])
    |(?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?!\$\()[^\s;&|()`<>])+)""",
    re.DOTALL | re.VERBOSE,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)""", re.DOTALL)
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PLAIN_WORD = re.compile(r"[A-Za-z][A-Za-z0-9:_-]{0,39}")
_BEFORE_COMMANDS = frozenset("! { } do then else elif if while until time env sudo exec command nohup timeout".split())
_ONLY_SHOWS = re.compile(
    r"(?:cd|ls|pwd|cat|head|tail|less|nl|grep|rg|find|wc|sort|uniq|cut|tr|sed|awk|tee|jq|echo|printf|sleep|true|which|for|"
    r"df|du|lsof|ps|stat|file|uname|whoami|printenv|\S+ version(?= -|\Z)|"
    r"git (?:log|diff|show|blame|grep|branch|rev-parse|stash)|"
    r"\S+ (?:\S+ )?(?:status|ps|ls|list|logs|view|diff|checks|--?version|--help))(?: |\Z)"
)
_OPTIONS_WITH_FOLDER = ("-C", "--dir", "--cwd", "--prefix", "--filter")


def simple_commands(line: str) -> list[list[str]]:
    """The words of each command in `a && b | c`, without quotes, redirections, variables and wrappers like `sudo`."""
    commands: list[list[str]] = [[]]
    previous = ""
    for token in _TOKEN.finditer(without_heredocs(line[:_LONGEST]).replace("\\\n", " ")):
        if token.lastgroup == "separator":
            commands.append([])
        elif token.lastgroup == "word" and (commands[-1] or not (_precedes_command(token[0]) or previous == "-u")):
            word = _QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or quoted[3] or "", token[0])
            commands[-1].append(word if commands[-1] else word.rpartition("/")[2])
        previous = token[0]
    return [words for words in commands if words]


def start_of(words: list[str], most: int = 3) -> str:
    """A command's program and subcommands, as a memory's `commands` names them: `gh pr create`."""
    start = words[:1]
    for word in list(without_folder_options(words))[1:most]:
        if not _PLAIN_WORD.fullmatch(word):
            break
        start.append(word)
    return " ".join(start)


def without_folder_options(words: list[str]) -> Iterator[str]:
    """The words without options that only say where to run, so that `git -C web push` starts with `git push`."""
    remaining = iter(words)
    for word in remaining:
        if word in _OPTIONS_WITH_FOLDER:
            next(remaining, None)
        elif word.partition("=")[0] not in _OPTIONS_WITH_FOLDER:
            yield word


def only_shows(words: list[str]) -> bool:
    """Whether a command only prints files, logs or state, or moves about. An error in its output is not its own."""
    return _ONLY_SHOWS.match(" ".join(words[:1] + list(without_folder_options(words[1:]))[:2])) is not None


def heredocs(line: str) -> list[str]:
    """The text of each here-document, which is how agents pass commit messages."""
    return [found[4] for found in _HEREDOC.finditer(line[:_LONGEST])]


def without_heredocs(line: str) -> str:
    """The command line without its here-documents."""
    return _HEREDOC.sub(r"\3", line) if "<<" in line else line


def _precedes_command(word: str) -> bool:
    return word in _BEFORE_COMMANDS or word[0].isdigit() or word[0] == "-" or bool(ASSIGNMENT.match(word))
