"""What a hook does for capture: it writes a small file or two and starts the worker. It imports almost nothing.

state/queue/TIME-RANDOM.json   a transcript to read; a file for each event, so none is lost to a worker's delete
state/open/KEY.json            a conversation that hasn't ended, to be caught up if it is killed
state/withheld/KEY.json        the bytes of a transcript that were written while capture was off
"""

import os
import time
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memvault import files, projects

if TYPE_CHECKING:
    from memvault.store import Store

_EVENTS = ("SessionStart", "Stop", "PreCompact", "SessionEnd")
_ABANDONED_AFTER = 6 * 3600  # seconds without an event; also covers a process id that was used again


class Job(NamedTuple):
    """A transcript with something new. `final` asks for extraction however little that is."""

    file: Path
    transcript: str
    final: bool


def on_event(store: "Store", event: Mapping[str, Any]) -> None:
    """Note a hook event. It must be called while capture is off too, so that those turns are never read."""
    name, transcript = event.get("hook_event_name"), event.get("transcript_path")
    if store.record is None or name not in _EVENTS:
        return
    is_on = store.is_on("capture")
    own = _key(transcript) if isinstance(transcript, str) and transcript else ""
    if own:
        _track(store, os.path.abspath(str(transcript)), event, is_on)
    if not is_on:
        return
    if name == "SessionStart":
        _catch_up(store, own)
    if jobs(store) or (name == "SessionStart" and backlog_marker(store).exists()):
        wake(store)


def jobs(store: "Store") -> list[Job]:
    """The queue, oldest first."""
    found = ((file, files.read_json(file)) for file in sorted((store.state / "queue").glob("*.json")))
    return [Job(file, str(data.get("transcript", "")), bool(data.get("final"))) for file, data in found]


def wake(store: "Store") -> None:
    """Start a worker. If one is running, the new one exits at once."""
    files.spawn("work", f"--project={store.name}", home=store.home, cwd=store.home)


def backlog_marker(store: "Store") -> Path:
    """The file that exists while conversations are waiting for a worker to try again."""
    return store.state / "backlog"


def size_of(transcript: str) -> int:
    """A transcript's size; 0 before the client has written it."""
    try:
        return os.stat(transcript).st_size
    except (OSError, ValueError):
        return 0


def _key(transcript: str) -> str:
    path = os.fsencode(os.path.abspath(transcript))
    return f"{zlib.crc32(path):08x}{zlib.adler32(path):08x}.json"


def _track(store: "Store", transcript: str, event: Mapping[str, Any], is_on: bool) -> None:
    name, size = event["hook_event_name"], size_of(transcript)
    record = store.state / "open" / _key(transcript)
    last_size = files.read_json(record).get("size", size if name == "SessionStart" else 0)
    _withhold(store, transcript, (last_size, size), is_on, is_start=name == "SessionStart")
    if is_on and name != "SessionStart":
        _enqueue(store, transcript, final=name != "Stop")
    if is_on and name == "SessionEnd":
        record.unlink(missing_ok=True)
        return
    is_ours = os.environ.get("CLAUDE_CODE_SESSION_ID") == event.get("session_id") and name != "SessionEnd"
    process = os.environ.get("CLAUDE_PID", "") if is_ours else ""
    files.write_json(record, {"transcript": transcript, "size": size, "process": process}, durable=False)


def _withhold(store: "Store", transcript: str, grown: tuple[int, int], is_on: bool, *, is_start: bool) -> None:
    """A pause ends at a known time. A disabled client stays so until it exits, which it may do without an event:
    `rest` then withholds whatever follows, until the conversation is resumed with capture on.
    """
    file = store.state / "withheld" / _key(transcript)
    known = files.read_json(file)
    if is_on and not known.get("rest"):
        return
    spans: list[list[int]] = known.get("spans", [])
    if known.get("rest"):
        spans[-1][1] = grown[1] if is_start or not is_on else spans[-1][1]
    elif spans and spans[-1][1] == grown[0]:
        spans[-1][1] = grown[1]
    else:
        spans.append(list(grown))
    is_paused = any(projects.pause_marker(store.home, owner, "capture").exists() for owner in (None, store.name))
    files.write_json(file, {"transcript": transcript, "spans": spans, "rest": not is_on and not is_paused})


def _enqueue(store: "Store", transcript: str, *, final: bool) -> None:
    file = store.state / "queue" / f"{time.time_ns()}-{os.urandom(4).hex()}.json"
    files.write_json(file, {"transcript": transcript, "final": final}, durable=False)


def _catch_up(store: "Store", own: str) -> None:
    """Queue the conversations whose client is gone without a SessionEnd."""
    for file in (store.state / "open").glob("*.json"):
        record = files.read_json(file)
        if file.name == own or not record or _is_running(record.get("process", ""), file):
            continue
        if size_of(record["transcript"]) or record["size"]:
            _enqueue(store, record["transcript"], final=True)
        file.unlink(missing_ok=True)


def _is_running(process: str, record: Path) -> bool:
    if os.name != "posix" or not process.isdigit():  # on Windows, signal 0 is Ctrl-C
        return False
    try:
        os.kill(int(process), 0)
        return time.time() - record.stat().st_mtime < _ABANDONED_AFTER
    except (OSError, OverflowError):
        return False
