"""What a hook does for capture: it writes a small file or two and starts the worker. It imports almost nothing.

state/queue/TIME-RANDOM.json   a transcript to read; a file for each event, so none is lost to a worker's delete
state/urgent/TIME-RANDOM.json  the same again, if it may hold a "remember…" or was just cleared
state/cleared.json             the conversation that /clear last ended
state/open/KEY.json            a conversation that hasn't ended, to be caught up if it is killed
state/read/KEY.json            how far a worker has read it, and how many of the person's messages then waited
state/withheld/KEY.json        the bytes of a transcript that were written while capture was off
"""

import json
import os
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memvault.capture import auto_memory
from memvault.system import files, projects

if TYPE_CHECKING:
    from memvault.vault.store import Store

ORDINARY, URGENT = "queue", "urgent"
_EVENTS = ("SessionStart", "Stop", "PreCompact", "SessionEnd")
_ABANDONED_AFTER = 6 * 3600  # seconds without an event; also covers a process id that was used again
_CLEAR_WAIT = 10  # seconds, of the twenty that the client gives the hook
_MOST_SCANNED = 2_000_000  # bytes; counting the messages in more is left to the worker


class Job(NamedTuple):
    """A transcript with something new. `final` asks for extraction however little that is."""

    file: Path
    transcript: str  # empty if the file is damaged
    final: bool
    scripted: bool = False  # the client told the hook that a program started it


def on_event(store: "Store", event: Mapping[str, Any]) -> None:
    """Note a hook event. It must be called while capture is off too, so that those turns are never read."""
    name, transcript = event.get("hook_event_name"), event.get("transcript_path")
    if store.record is None or name not in _EVENTS:
        return
    transcript = os.path.abspath(transcript) if isinstance(transcript, str) and transcript else ""
    is_on = store.is_on("capture")
    has_notes = auto_memory.look(store, _last_event(store, transcript, is_start=name == "SessionStart"), is_on=is_on)
    if transcript:
        _track(store, transcript, event, is_on)
    if not is_on:
        return
    if name == "SessionStart":
        _catch_up(store, transcript)
    if has_notes or jobs(store) or jobs(store, URGENT) or (name == "SessionStart" and backlog_marker(store).exists()):
        wake(store)


def await_cleared(store: "Store") -> str:
    """At the start that follows /clear, wait for the cleared conversation's hand-off, and return its id."""
    deadline = time.monotonic() + _CLEAR_WAIT
    while store.is_on("capture") and any(job.final for job in jobs(store, URGENT)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return str(_read(store.state / "cleared.json", conversation=str).get("conversation", ""))


def jobs(store: "Store", queue: str = ORDINARY) -> list[Job]:
    """A queue, oldest first."""
    found = ((file, _read(file, transcript=str)) for file in sorted((store.state / queue).glob("*.json")))
    return [
        Job(file, data.get("transcript", ""), bool(data.get("final")), bool(data.get("scripted")))
        for file, data in found
    ]


def add_job(store: "Store", transcript: str, queue: str = ORDINARY, *, final: bool, scripted: bool = False) -> None:
    """Put a transcript into a queue."""
    file = store.state / queue / f"{time.time_ns()}-{os.urandom(4).hex()}.json"
    files.write_json(file, {"transcript": transcript, "final": final, "scripted": scripted}, durable=False)


def wake(store: "Store") -> None:
    """Start a worker. If another is running, the new one serves only the urgent jobs."""
    files.spawn("work", f"--project={store.name}", home=store.home, cwd=store.home)


def backlog_marker(store: "Store") -> Path:
    """The file that exists while conversations are waiting for a worker to try again."""
    return store.state / "backlog"


def note_read(store: "Store", transcript: str, offset: int, waiting: int) -> None:
    """Tell later hooks where to start counting, and from what number, if the conversation is still going on."""
    file = _file(store, "read", transcript)
    if _file(store, "open", transcript).exists():
        files.write_json(file, {"offset": offset, "waiting": waiting}, durable=False)
    else:
        file.unlink(missing_ok=True)


def withheld(store: "Store", transcript: str) -> dict[str, Any]:
    """A transcript's record of withheld bytes, if it has one. A damaged one is remade to withhold all so far."""
    file = _file(store, "withheld", transcript)
    record = read_withheld(file)
    if not record and file.exists():
        record = {"transcript": transcript, "spans": [[0, size_of(transcript)]], "rest": True}
        files.write_json(file, record)
    return record


def read_withheld(file: Path) -> dict[str, Any]:
    """The `transcript`, its withheld `spans`, and whether the `rest` is withheld too. Empty if the file is damaged."""
    record = _read(file, transcript=str, spans=list, rest=bool)
    spans = record.get("spans", ())
    is_sound = all(isinstance(span, list) and list(map(type, span)) == [int, int] for span in spans)
    return record if spans and is_sound else {}


def size_of(transcript: str) -> int:
    """A transcript's size; 0 before the client has written it."""
    try:
        return os.stat(transcript).st_size
    except (OSError, ValueError):
        return 0


def _file(store: "Store", folder: str, transcript: str) -> Path:
    path = os.fsencode(os.path.abspath(transcript))
    return store.state / folder / f"{zlib.crc32(path):08x}{zlib.adler32(path):08x}.json"


def _read(file: Path, **types: type) -> dict[str, Any]:
    """A state file's content; empty unless it has these keys, of these types."""
    data = files.read_json(file)
    return data if all(isinstance(data.get(key), kind) for key, kind in types.items()) else {}


def _last_event(store: "Store", transcript: str, *, is_start: bool) -> float:
    """When this conversation's hooks last ran, in seconds since 1970."""
    try:
        return time.time() if is_start else _file(store, "open", transcript).stat().st_mtime
    except (OSError, ValueError):
        return time.time() - _ABANDONED_AFTER


def _track(store: "Store", transcript: str, event: Mapping[str, Any], is_on: bool) -> None:
    """Record how far the transcript has grown, and queue it if a worker has something to do."""
    name, size = event["hook_event_name"], size_of(transcript)
    record = _file(store, "open", transcript)
    last_size = _read(record, size=int).get("size", size if name == "SessionStart" else 0)
    _withhold(store, transcript, (last_size, size), is_on, is_start=name == "SessionStart")
    is_ours = os.environ.get("CLAUDE_CODE_SESSION_ID") == event.get("session_id") and name != "SessionEnd"
    process = os.environ.get("CLAUDE_PID", "") if is_ours else ""
    files.write_json(record, {"transcript": transcript, "size": size, "process": process}, durable=False)
    if not is_on or name == "SessionStart":
        return
    is_final = name != "Stop"
    has_enough, has_request = (True, False) if is_final else _scan(store, transcript, size)
    is_cleared = name == "SessionEnd" and event.get("reason") == "clear"
    scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli" and "turn_id" not in event  # not Codex's
    if is_cleared:
        files.write_json(store.state / "cleared.json", {"conversation": event.get("session_id")}, durable=False)
    if has_request or is_cleared:
        add_job(store, transcript, URGENT, final=is_final, scripted=scripted)
    if has_request or has_enough:
        add_job(store, transcript, final=is_final, scripted=scripted)
    if name == "SessionEnd":
        record.unlink(missing_ok=True)


def _scan(store: "Store", transcript: str, size: int) -> tuple[bool, bool]:
    """Whether `capture.min_turns` messages may be waiting, and whether a new one may ask to remember something.

    Only the few lines that may be the person's are parsed here; the worker judges exactly.
    """
    read = _read(_file(store, "read", transcript), offset=int, waiting=int) or {"offset": 0, "waiting": 0}
    if not size or not 0 <= size - read["offset"] <= _MOST_SCANNED:
        return bool(size), bool(size)
    with open(transcript, "rb") as lines:
        lines.seek(read["offset"])
        messages = list(filter(_may_be_typed, lines))
    return read["waiting"] + len(messages) >= store.settings.min_turns, any(map(_may_ask_to_remember, messages))


def _may_be_typed(line: bytes) -> bool:
    if b'"tool_result"' in line:
        return b'"answers"' in line or b"the user said" in line
    return b'"user"' in line or b'"queued_command"' in line


def _may_ask_to_remember(line: bytes) -> bool:
    from memvault.capture.client_text import may_ask_to_remember

    with suppress(ValueError, RecursionError):
        record = json.loads(line)
        if isinstance(record, dict) and not record.get("isMeta") and not str(record.get("type")).startswith("api-"):
            return may_ask_to_remember(str([record.get(key) for key in ("message", "attachment", "payload")]))
    return False


def _withhold(store: "Store", transcript: str, grown: tuple[int, int], is_on: bool, *, is_start: bool) -> None:
    """Record the bytes by which a transcript has `grown` while capture was off.

    A client started with MEMVAULT_DISABLE may exit without a last event. So `rest` withholds all that follows too,
    until the conversation is resumed with capture on. A pause needs no `rest`, since its end is recorded.
    """
    known = withheld(store, transcript)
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
    record = {"transcript": transcript, "spans": spans, "rest": not is_on and not is_paused}
    files.write_json(_file(store, "withheld", transcript), record)


def _catch_up(store: "Store", own: str) -> None:
    """Queue the conversations whose client is gone without a SessionEnd."""
    for file in (store.state / "open").glob("*.json"):
        record = _read(file, transcript=str, size=int, process=str)
        if record and (record["transcript"] == own or _is_running(record["process"], file)):
            continue
        if record and (size_of(record["transcript"]) or record["size"]):
            add_job(store, record["transcript"], final=True)
        file.unlink(missing_ok=True)


def _is_running(process: str, record: Path) -> bool:
    if os.name != "posix" or not process.isdigit():  # on Windows, signal 0 is Ctrl-C
        return False
    try:
        os.kill(int(process), 0)
        return time.time() - record.stat().st_mtime < _ABANDONED_AFTER
    except (OSError, OverflowError):
        return False
