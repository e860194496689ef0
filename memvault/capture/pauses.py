"""Pausing, and telling afterwards when capture was off.

Each pause is an empty file, `pauses/START-END` in seconds since 1970, so it has no content to be damaged.
"""

import math
import re
import time
from collections.abc import Collection

from memvault.errors import InvalidInputError
from memvault.system import config, files, projects
from memvault.text.clock import now
from memvault.vault.store import Store

_NEVER = "9999"
_PAUSE = re.compile(r"(\d+)-(\d*)")


def switch(store: Store, kinds: Collection[str], *, on: bool, everywhere: bool) -> None:
    """Pause or resume "capture", "recall" or, if neither is named, both. Outside a project, that is for all."""
    if not set(kinds) <= set(projects.SWITCHES):
        raise InvalidInputError(f"only {' and '.join(projects.SWITCHES)} can be paused: name one, or none for both")
    for kind in kinds or projects.SWITCHES:
        _switch(store, kind, on=on, everywhere=everywhere)


def _switch(store: Store, kind: str, *, on: bool, everywhere: bool) -> None:
    marker = projects.pause_marker(store.home, None if everywhere else store.name, kind)
    if marker.exists() != on:
        return
    config.make_home(store.home)
    if kind == "capture":
        with files.lock(marker.with_name("pauses.lock")):
            folder, moment = marker.with_name("pauses"), _next_second()
            for unended in folder.glob("*-"):
                unended.replace(f"{unended}{moment}")
            if not on:
                files.write_atomic(folder / f"{moment}-", "")
    if on:
        marker.unlink(missing_ok=True)
    else:
        files.write_atomic(marker, "")


def paused_periods(store: Store) -> list[tuple[str, str]]:
    """Each time that capture was paused for this project, as its start and end."""
    periods = []
    for owner in (None, store.name):
        marker = projects.pause_marker(store.home, owner, "capture")
        for pause in filter(None, (_PAUSE.fullmatch(file.name) for file in marker.with_name("pauses").glob("*"))):
            if pause[2] or marker.exists():  # a pause without an end is over if its marker was deleted by hand
                periods.append((now(int(pause[1])), now(int(pause[2])) if pause[2] else _NEVER))
    return periods


def _next_second() -> int:
    """Turns are timed to the second, so only a switch made as a second begins divides them exactly."""
    moment = math.ceil(time.time())
    time.sleep(max(0, moment - time.time()))
    return moment
