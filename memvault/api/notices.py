"""What the user is shown in their agent: short messages that the model never sees."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from memvault.api.project import Project
from memvault.errors import MemvaultError
from memvault.memory.record import Memory
from memvault.system import config
from memvault.system.claude import paths
from memvault.system.home import short_hash
from memvault.system.visits import holds_checkouts
from memvault.text import one_line, plural, printable
from memvault.vault.store import Store

_MOST_TITLES = 3
_TITLE_WIDTH = 70
_DEEDS = {"saved": "Saved since last time", "replaced": "Saved in place of older ones", "hid": "Hidden"}


def at_start(project: Project, told: Sequence[Memory], *, is_new: bool) -> str:
    """The message for a briefing. A new conversation also gets the news, which is shown only once."""
    return _message(list(_at_start(project.store, told, is_new=is_new)))


def recalled(project: Project, told: Sequence[Memory], *, stops: bool) -> str:
    """The message for memories that came later."""
    deed = "held this command back once, for" if stops else "recalled"
    return _message([f"{deed} {_titles(told)}"] if told and project.store.settings.messages else [])


def _message(lines: list[str]) -> str:
    return printable("memvault: " + "\n".join(lines)) if lines else ""


def _at_start(store: Store, told: Sequence[Memory], *, is_new: bool) -> Iterator[str]:
    if store.settings.messages:
        if told:
            yield f"{plural(len(told), 'memory')} given to this conversation."
        if is_new:
            yield from _news(store) if store.record else ()
            yield from _invitation(store)
    if store.record and is_new:  # faults are shown even when messages are off
        yield from _faults(store)


def _news(store: Store) -> Iterator[str]:
    from memvault.capture import journal
    from memvault.team.background import news

    deeds = journal.take_unseen(store)
    for action, wording in _DEEDS.items():
        if memories := store.catalogue.with_ids(deed.id for deed in deeds if deed.action == action):
            yield f"{wording}: {_titles(memories)}"
    team = news(store)
    if team.added:
        yield f"From teammates: {_titles(team.added)}"
    if team.to_review:
        yield f"{plural(team.to_review, 'memory')} to review: {_command('review', 'review')}"
    if team.disputes:
        yield f"{plural(team.disputes, 'dispute')} to settle: `memvault conflicts`"


def _faults(store: Store) -> Iterator[str]:
    from memvault.capture.queue import backlog_marker
    from memvault.team.background import notice

    if behind := notice(store):
        yield behind.removeprefix("memvault: ")
    if skipped := [problem for problem in store.problems() if problem.kind == "unreadable"]:
        yield f"{plural(len(skipped), 'memory')} can't be recalled: {one_line(str(skipped[0]), 300)}"
    if backlog_marker(store).exists() and (problems := Project(store).capture.status()["problems"]):
        yield f"Capture is held up: {one_line(problems[0], 300)}"


def _invitation(store: Store) -> Iterator[str]:
    """How to start, said once for each checkout that has no memory or hasn't joined its team's."""
    if store.checkout is None or (not store.record and holds_checkouts(store.home, store.checkout.folder)):
        return
    names_team = (store.checkout.folder / ".memvault.toml").is_file()
    said = store.home / "invited" / f"{short_hash(str(store.checkout.key))}{'-team' * names_team}"
    if said.exists() or (store.record and not (names_team and _has_not_joined(store))):
        return
    with suppress(OSError):  # if the marker can't be written, say nothing, or it would be said at every start
        config.make_home(store.home)
        said.parent.mkdir(exist_ok=True)
        said.touch()
        start = _command("setup", "init")
        if names_team:
            yield f"this project has a team memory that you haven't joined. To join it: {start}"
        else:
            yield f"this project has no memory yet, and nothing is captured. To start: {start}"


def _has_not_joined(store: Store) -> bool:
    try:
        return Project(store).team.suggested_remote() is not None
    except MemvaultError:
        return False


def _command(skill: str, command: str) -> str:
    """What to type: the skill, where the agent has it."""
    has_skill = "CLAUDE_PLUGIN_ROOT" in os.environ or ("CLAUDECODE" in os.environ and paths.skill_file(skill).exists())
    return f"/memvault:{skill}" if has_skill else f"`memvault {command}`"


def _titles(memories: Sequence[Memory]) -> str:
    titles = [f"“{one_line(memory.title, _TITLE_WIDTH)}”" for memory in memories[:_MOST_TITLES]]
    return ", ".join(titles) + (f" and {more} more" if (more := len(memories) - len(titles)) else "")
