"""Files, locks and detached processes."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memvault.errors import BusyError, InvalidInputError, MemvaultError

if TYPE_CHECKING:
    import sqlite3

# -E and -P keep the caller's PYTHONPATH and current folder from supplying modules.
COMMAND = (sys.executable, "-E", "-P", "-m", "memvault")
TEMPORARY_SUFFIX = ".memvault-tmp"
# Windows ignores start_new_session. There a worker gets a process group and a hidden console of its own.
_DETACHED = 0x08000200 if sys.platform == "win32" else 0


def read_text(path: Path) -> str:
    """A UTF-8 file's text, without a byte order mark and with Unix line ends."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path.name} is not UTF-8 text: save it as UTF-8") from None


def write_atomic(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """Replace a file so that a reader, or a crash, sees all of the old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                temporary.chmod(path.stat().st_mode)
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def read_json(path: Path) -> dict[str, Any]:
    """The object in one of our own state files; empty if the file is missing or damaged."""
    try:
        data = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def write_json(path: Path, data: Any, *, durable: bool = True) -> None:
    """Replace one of our own state files."""
    write_atomic(path, json.dumps(data, indent=1) + "\n", durable=durable)


def append_text(path: Path, text: str) -> None:
    """Add to a file in one write, so that processes appending at once don't interleave."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab", buffering=0) as file:
        file.write(text.encode(errors="replace"))


@contextmanager
def lock(path: Path, timeout: float = 60) -> Iterator[None]:
    """Hold an exclusive lock, which the system releases if the process dies. Raises BusyError after `timeout` seconds.

    An empty SQLite database is the lock: it is portable, and unlike `filelock` costs the hooks no import time.
    """
    import sqlite3

    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size:
        os.truncate(path, 0)  # a lock file is always empty, so this one is damaged
    connection = None
    try:
        try:
            connection = sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)
            connection.execute("PRAGMA journal_mode = MEMORY")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise BusyError(f"another memvault process is holding {path}: try again when it ends") from None
            raise OSError(0, f"can't take a lock ({error})", str(path)) from None
        yield
    finally:
        if connection:
            connection.close()


def is_inside(path: Path, folder: Path) -> bool:
    """Whether a path, with its links followed, lies in a resolved folder and not in a `.git` there."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(folder) and ".git" not in map(str.lower, real.parts[len(folder.parts) :])


def open_disposable(file: Path, schema: str) -> "sqlite3.Connection":
    """An SQLite file with this schema, or an empty one in place of a damaged one."""
    import sqlite3

    try:
        database = sqlite3.connect(file, timeout=60)
        if not _is_sound(database):
            database.close()
            file.unlink()
            database = sqlite3.connect(file, timeout=60)
        database.executescript(schema)
    except sqlite3.OperationalError as error:
        raise MemvaultError(f"{file} can't be used ({error}): check its permissions and the free space") from None
    return database


def _is_sound(database: "sqlite3.Connection") -> bool:
    import sqlite3

    try:
        return database.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            return False
        raise


def spawn(*arguments: str, home: Path | None = None, cwd: Path | None = None) -> None:
    """Start a memvault command that outlives this process and holds none of its streams."""
    import subprocess
    import warnings

    with warnings.catch_warnings(action="ignore", category=ResourceWarning):  # the child is never waited for
        subprocess.Popen(
            [*COMMAND, *arguments],
            cwd=cwd,
            env=os.environ | ({"MEMVAULT_HOME": str(home)} if home else {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=_DETACHED,
        )
