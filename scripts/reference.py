"""Rewrite the parts of the manual that are generated from the code: `python -m scripts.reference`."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path

import click

import memvault
from memvault import Project, cli
from memvault.api import settings as settings_api
from memvault.api.features import Features
from memvault.system import config
from memvault.vault.store import Store

DOCS = Path(__file__).resolve().parents[1] / "docs"
# Only the command line and the server need these methods, so the manual makes no promise about them.
FOR_FRONT_ENDS = """
require_project with_id_prefix keep_unsaved has_history why_off shell_hook note_command sync_personal select describe
describe_sides advice agent can_add_status_line add_status_line
""".split()


def commands() -> Iterator[str]:
    context = click.Context(cli.cli, info_name="memvault")
    for section, modules in cli.COMMANDS.items():
        yield f"## {section}\n"
        for name in " ".join(modules.values()).split():
            yield from _command(click.Context(cli.cli.get_command(context, name), context, name))


def _command(context: click.Context) -> Iterator[str]:
    command = context.command
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from _command(click.Context(inner, context, name))
    elif not command.hidden:
        yield f"### {context.command_path.removeprefix('memvault ')}\n"
        yield f"```text\n{context.command_path} {' '.join(command.collect_usage_pieces(context))}\n```\n"
        described = inspect.cleandoc(command.help or "")
        yield re.sub(r"(?s)\x08\n(.*?)(?=\n\n|$)", r"```text\n\1\n```", described) + "\n"
        records = [parameter.get_help_record(context) for parameter in command.params]
        rows = [row for row in records if row and not row[1].startswith("Use this project")]
        yield from _table(("Option", "Meaning"), [(f"`{option}`", meaning) for option, meaning in rows])


def settings() -> Iterator[str]:
    rows = []
    for name, key in config.KEYS.items():
        default = getattr(config.Settings(), key.field)
        choices = f" One of {', '.join(f'`{choice}`' for choice in key.choices)}." if key.choices else ""
        rows.append((f"`{name}`", f"`{default}`" if default else "", key.help + choices))
    return _table(("Key", "Default", "Meaning"), rows)


def api() -> Iterator[str]:
    features = Features(Store(Path("unused")))
    parts = {"Project": Project, "memvault.api.settings": settings_api}
    for name, member in vars(Features).items():
        if isinstance(member, cached_property):
            parts[f"project.{name}"] = type(getattr(features, name))
    signatures = []
    for title, part in parts.items():
        yield f"## {title}\n\n{inspect.getdoc(part)}\n"
        for name in vars(part):
            member = getattr(part, name)
            is_own = getattr(member, "__module__", "") == inspect.getmodule(part).__name__
            if inspect.isroutine(member) and is_own and not name.startswith("_") and name not in FOR_FRONT_ENDS:
                signatures.append(_signature(member))
                yield f"`{name}{signatures[-1]}`\n:   {' '.join(inspect.getdoc(member).split())}\n"
    yield "## What is returned\n\nRead these records by their fields' names: a release may add more.\n"
    yield from _table(
        ("Record", "Fields", "Meaning"), _records(" ".join(text.partition("->")[2] for text in signatures))
    )


def _records(annotations: str) -> list[tuple[str, ...]]:
    """The named tuples that these annotations name, and those in their fields."""
    modules = (import_module(found.name) for found in pkgutil.walk_packages(memvault.__path__, "memvault."))
    classes = (member for module in modules for member in vars(module).values() if hasattr(member, "_fields"))
    known = {
        kind.__name__: kind for kind in classes if isinstance(kind, type) and kind.__module__.startswith("memvault")
    }
    wanted = [name for name in dict.fromkeys(re.findall(r"\w+", annotations)) if name in known]
    for name in wanted:
        wanted += sorted(set(re.findall(r"\w+", str(known[name].__annotations__))) & known.keys() - set(wanted))
    return [
        (f"`{name}`", ", ".join(f"`{field}`" for field in known[name]._fields), " ".join(known[name].__doc__.split()))
        for name in sorted(wanted)
    ]


def _signature(function: object) -> str:
    """Names and plain defaults. An editor shows the types."""
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty, default=_default(parameter.default))
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    text = str(signature.replace(parameters=parameters))
    return re.sub(r"(\w+\.)+(?=\w)|'(?=[A-Z])|(?<=\w)'(?=\]|$| \|)", "", text).replace("Ellipsis", "…")


def _default(value: object) -> object:
    is_plain = value is inspect.Parameter.empty or value in (None, ()) or isinstance(value, str | int | float)
    return value if is_plain else ...


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> Iterator[str]:
    if rows:
        cells = [header, ("---",) * len(header), *rows]
        yield "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in cells)


def rewritten(page: Path) -> str:
    """A page with its generated part brought up to date."""
    writers = {writer.__name__: writer for writer in (commands, settings, api)}
    return re.sub(
        r"(?s)(<!-- generated: (\w+) -->\n).*?(?=<!-- end -->)",
        lambda match: "\n".join([match[1], *writers[match[2]](), ""]),
        page.read_text(encoding="utf-8"),
    )


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(rewritten(page), encoding="utf-8")
