"""Answering this server's own Claude Code without a new Python for each hook.

The hook's shell reads a script that the server leaves in a folder named after the client's process. The script passes
the event through two FIFOs. Unless the server is alive and free, it does nothing, and the shell goes on to run
`memvault hook`. (The client's `mcp_tool` hooks would be as quick, but each prints a failure while the server is down.)
"""

import os
import select
import shlex
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from memvault.agents.hook import address, events
from memvault.agents.server.hooks import answer_warm, remove_abandoned
from memvault.api.warm import WarmProject
from memvault.system import files, log

# Holding a FIFO open both ways for a moment keeps the real opening from blocking. A dead server then shows as a
# failed first write, before any of the event is consumed. `command` keeps a failed `exec` from ending the shell.
_SCRIPT = """\
[ "$CLAUDE_PROJECT_DIR" -ef {launched_in} ] && [ "$MEMVAULT_DISABLE" = {disabled} ] || return 0
trap '' PIPE
set -C
if {{ true >{folder}/turn && command exec 3<>{folder}/reply && command exec 4<{folder}/reply 3<>{folder}/event &&
    command exec 3>{folder}/event && echo >&3; }} 2>/dev/null; then
    LC_ALL=C cat >&3 2>/dev/null
    exec 3>&-
    read -r size <&4 && [ "$size" != 0 ] && LC_ALL=C exec cat <&4
    exit 0
fi
set +C
trap - PIPE
"""


@contextmanager
def relaying_hooks(warm: WarmProject) -> Iterator[None]:
    """Answer the client's hooks in the background during the block, if it is Claude Code and the system has FIFOs."""
    if "CLAUDE_CODE_ENTRYPOINT" not in os.environ or not hasattr(os, "mkfifo"):
        yield
        return
    usual = Path(address.socket_folder(str(warm.home)), str(os.getppid()))
    folder = Path(os.environ.get("MEMVAULT_RELAY") or usual)  # the plugin's hooks look in its own data folder
    with suppress(OSError):
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        remove_abandoned(folder.parent)
        folder.mkdir(mode=0o700)
        ends = _new_turn(folder)
        disabled = os.environ.get("MEMVAULT_DISABLE", "")
        words = {"folder": str(folder), "launched_in": address.launch_folder(), "disabled": disabled}
        script = _SCRIPT.format(**{name: shlex.quote(word) for name, word in words.items()})
        files.write_atomic(folder / address.RELAY, os.fsencode(script), durable=False)
        threading.Thread(target=_serve, args=(warm, folder, *ends), daemon=True).start()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _new_turn(folder: Path) -> tuple[int, BinaryIO]:
    """Fresh FIFOs, since the last hook may still be reading its own, with our ends open."""
    for name in ("event", "reply"):
        (folder / name).unlink(missing_ok=True)
        os.mkfifo(folder / name, 0o600)
    stand_in = os.open(folder / "reply", os.O_RDWR)
    reply = open(folder / "reply", "wb", buffering=0)  # noqa: SIM115
    os.close(stand_in)
    listening = os.open(folder / "event", os.O_RDONLY | os.O_NONBLOCK)
    (folder / "turn").unlink(missing_ok=True)
    return listening, reply


def _serve(warm: WarmProject, folder: Path, listening: int, reply: BinaryIO) -> None:
    with suppress(OSError):  # the folder has gone, and hooks answer for themselves
        while True:
            with reply:
                raw = _receive(listening)
                _answer(warm, raw, reply)
            listening, reply = _new_turn(folder)


def _receive(listening: int) -> bytes:
    select.select([listening], [], [])  # a FIFO with no writer yet would read as empty
    os.set_blocking(listening, True)
    with open(listening, "rb") as event:
        return event.read()


def _answer(warm: WarmProject, raw: bytes, reply: BinaryIO) -> None:
    def deliver(output: bytes) -> None:
        reply.write(b"%d\n%b" % (len(output), output))  # fails if the hook has given up, so nothing is noted as told
        reply.close()

    try:
        with suppress(BrokenPipeError):
            if not answer_warm(warm, raw, address.launch_folder(), deliver):
                events.answer_here(raw, deliver)
    except Exception as error:
        log.failure(warm.home, "the server couldn't answer a hook", error)
