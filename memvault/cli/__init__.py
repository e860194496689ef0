"""The command line. A command parses, calls the Python API and prints; its module is imported only when it runs."""

import io
import keyword
import sys
from importlib import import_module
from importlib.util import find_spec

import click

from memvault import __version__
from memvault.errors import MemvaultError

# Section, then module, then commands.
COMMANDS = {
    "Set up": {
        "init": "init",
        "install": "install uninstall",
        "projects": "projects switch config status reindex",
        "doctor": "doctor",
    },
    "Keep": {"keep": "add show list edit done forget"},
    "Recall": {"recall": "search inject hook mcp"},
    "Capture": {"capture": "ingest pause resume work", "shell": "shell-init shell-note", "exchange": "import"},
    "Share": {
        "share": "review share",
        "sync": "sync conflicts resolve fetch merge-driver",
        "scan": "scan git-hook",
        "exchange": "export",
        "site": "site",
    },
    "Look back": {"history": "log diff revert why"},
    "Maintain": {"upkeep": "verify confirm lint compact backup restore"},
}
_MODULES = {name: module for group in COMMANDS.values() for module, names in group.items() for name in names.split()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _MODULES.get(cmd_name, cmd_name.replace("-", "_"))  # a command not listed yet has a module of its name
        if not module.isidentifier() or not find_spec(f"{__name__}.{module}"):
            return None
        function = f"{cmd_name}_" if keyword.iskeyword(cmd_name) or cmd_name == "list" else cmd_name.replace("-", "_")
        command: click.Command | None = getattr(import_module(f"{__name__}.{module}"), function, None)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, group in COMMANDS.items():
            commands = {name: self.get_command(ctx, name) for name in " ".join(group.values()).split()}
            shown = {name: command for name, command in commands.items() if command and not command.hidden}
            with formatter.section(section):
                formatter.write_dl([(name.ljust(10), one.get_short_help_str(66)) for name, one in shown.items()])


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
        from memvault.cli.common import say

        say(f"memvault: {_explain(error)}")
        sys.exit(1)


def _explain(error: Exception) -> str:
    from memvault import config, log
    from memvault.errors import explain

    if isinstance(error, MemvaultError | OSError | UnicodeDecodeError):
        return explain(error)
    place = log.failure(config.default_home(), "a command failed", error)
    return f"an unexpected {type(error).__name__}: run `memvault doctor`, and report it with the details in {place}"
