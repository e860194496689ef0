"""The log of what went wrong where nobody was watching."""

from contextlib import suppress
from pathlib import Path

from memvault.system import files
from memvault.text.clock import now

NAME = "memvault.log"
_MAX_BYTES = 1_000_000


def write(folder: Path, redacted_message: str) -> None:
    """Add an entry to the log in this folder. A full log replaces the previous one. Never fails."""
    path = folder / NAME
    with suppress(OSError):
        if path.exists() and path.stat().st_size > _MAX_BYTES:
            path.replace(path.with_suffix(".old.log"))
        files.append_text(path, f"{now()} {redacted_message}\n")


def failure(home: Path, doing: str, error: BaseException) -> Path:
    """Log an exception with its traceback in the home's own log, and return where that is."""
    import traceback

    from memvault.errors import MemvaultError
    from memvault.secrets import Scanner
    from memvault.system import config

    terms: tuple[str, ...] = ()
    with suppress(MemvaultError, OSError):
        config.make_home(home)
        terms = config.load(home).privacy_terms
    details = str(error) if isinstance(error, MemvaultError) else "".join(traceback.format_exception(error)).rstrip()
    write(home, Scanner(terms).redact(f"{doing}: {details}"))
    return home / NAME
