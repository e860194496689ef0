"""The command line. A command parses, calls the Python API and prints; its module is imported only when it runs."""

import io
import keyword
import sys
from importlib import import_module

import click

from memvault import __version__
from memvault.errors import MemvaultError, explain

_PLUMBING = "Run by agents and git"  # in the manual, and not in the help
# Section, then module, then commands.
COMMANDS = {
    "Set up": {
        "init": "init",
        "install": "install uninstall",
        "projects": "projects switch config reindex",
        "status": "status",
        "doctor": "doctor",
    },
    "Keep": {"memories": "add show list edit done keep", "forget": "forget"},
    "Recall": {"recall": "search inject", "stats": "stats"},
    "Capture": {"capture": "ingest pause resume", "shell": "shell-init", "exchange": "import"},
    "Share": {
        "review": "review",
        "share": "share",
        "sync": "sync",
        "conflicts": "conflicts resolve",
        "scan": "scan",
        "exchange": "export",
        "site": "site",
    },
    "Look back": {"history": "log diff revert why"},
    "Maintain": {"upkeep": "verify confirm lint compact backup restore"},
    _PLUMBING: {
        "agent": "hook mcp status-line",
        "capture": "work",
        "shell": "shell-note",
        "sync": "fetch",
        "conflicts": "merge-driver",
        "scan": "git-hook",
    },
}
_DAILY = "init status add search list show edit forget review sync".split()
_MODULES = {name: module for group in COMMANDS.values() for module, names in group.items() for name in names.split()}
_OTHER_WORDS = {
    "add TEXT": "remember save new create note",
    "list": "ls recent",
    "forget ID": "rm remove delete del drop",
    "edit ID --pin": "pin",
    "edit ID --unpin": "unpin",
    "edit ID": "update",
    "search TEXT": "find recall grep query",
    "show ID": "get cat view",
    "sync": "push pull",
    "init": "setup",
    "--help": "help",
    "--version": "version",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS if section != _PLUMBING for name in _names_in(section)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        function = f"{cmd_name}_" if keyword.iskeyword(cmd_name) or cmd_name == "list" else cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[cmd_name]}"), function)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}.{self._suggestion(ctx, args[0].lower())}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Every day"):
            daily = {name: self.get_command(ctx, name) for name in _DAILY}
            formatter.write_dl([(name.ljust(9), one.get_short_help_str(66)) for name, one in daily.items() if one])
        with formatter.section("More (`memvault COMMAND --help` explains each)"):
            rest = {section: [name for name in _names_in(section) if name not in _DAILY] for section in COMMANDS}
            formatter.write_dl([(section, ", ".join(names)) for section, names in rest.items() if section != _PLUMBING])

    def _suggestion(self, ctx: click.Context, typed: str) -> str:
        from difflib import get_close_matches

        meant = {word: command for command, words in _OTHER_WORDS.items() for word in words.split()}
        meant |= {name: name for name in self.list_commands(ctx)}
        close = [word for word in meant if sorted(word) == sorted(typed)] or get_close_matches(typed, meant, 1, 0.7)
        return f" Did you mean `memvault {meant[close[0]]}`?" if close else ""


def _names_in(section: str) -> list[str]:
    return " ".join(COMMANDS[section].values()).split()


@click.group("memvault", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="memvault %(version)s")
@click.option("--project", metavar="NAME", help="Use this project, not the current folder's.")
def cli(project: str | None) -> None:
    """Long-term memory for coding agents, kept as Markdown in git. Start with `memvault init` in a project."""


def run() -> None:
    """Run the command line. Every failure is reported here, in one line."""
    for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="strict" if stream is sys.stdin else "replace")
    try:
        cli(prog_name="memvault")
    except Exception as error:
        from memvault.cli.terminal import say

        say(f"memvault: {_explain(error)}")
        sys.exit(1)


def _explain(error: Exception) -> str:
    from memvault.system.config import default_home
    from memvault.system.log import failure

    if isinstance(error, MemvaultError | OSError | UnicodeDecodeError):
        return explain(error)
    place = failure(default_home(), "a command failed", error)
    return f"an unexpected {type(error).__name__}: run `memvault doctor`, and report it with the details in {place}"
