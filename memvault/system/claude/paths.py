"""Where Claude Code keeps its settings, transcripts and Auto Memory."""

import os
from pathlib import Path

_LONGEST_NAME = 200
_BASE36 = "0123456789abcdefghijklmnopqrstuvwxyz"


def config_dir() -> Path:
    """The client's folder for this user: `$CLAUDE_CONFIG_DIR`, or `~/.claude`."""
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    return Path(chosen).absolute() if chosen else Path.home() / ".claude"


def settings_file() -> Path:
    """The user's settings, which hold hooks and permissions."""
    return config_dir() / "settings.json"


def skill_file(name: str) -> Path:
    """Where `install` puts one of our skills."""
    return config_dir() / "skills" / f"memvault-{name}" / "SKILL.md"


def state_file() -> Path:
    """The client's own record, which holds user-scope MCP servers. By default it is beside the config folder."""
    return (config_dir() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def encode_folder(folder: Path) -> str:
    """The name that the client gives a folder under `projects/`. Different folders can get the same name."""
    units = _utf16_units(str(folder.resolve()))
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:_LONGEST_NAME]}-{_base36(abs(_string_hash(units)))}"


def project_dir(folder: Path) -> Path:
    """Where the transcripts of conversations launched in exactly this folder go. It may not exist."""
    return config_dir() / "projects" / encode_folder(folder)


def transcript_folders(root: Path) -> list[Path]:
    """The existing folders that may hold conversations launched in `root` or below it.

    The encoding is lossy (`app/web` and `app-web` look alike), so confirm each transcript by its records' `cwd`.
    Worktrees outside `root` have folders of their own.
    """
    own = project_dir(root)
    below = (own.name + "-")[:_LONGEST_NAME]
    return sorted(folder for folder in own.parent.glob("*/") if folder == own or folder.name.startswith(below))


def _utf16_units(text: str) -> list[int]:
    if text.isascii():
        return list(text.encode())
    raw = text.encode("utf-16-be", "surrogatepass")
    return [int.from_bytes(raw[start : start + 2]) for start in range(0, len(raw), 2)]


def _string_hash(units: list[int]) -> int:
    """Java's `String.hashCode`: a signed 32-bit number."""
    value = 0
    for unit in units:
        value = (value * 31 + unit) % 2**32
    return value - 2**32 if value >= 2**31 else value


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + _BASE36[digit]
