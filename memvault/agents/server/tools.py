"""The MCP tools. Their docstrings and signatures are what the model reads, so every word costs."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import InputRequiredResult

from memvault.agents.server import onboarding, reviewing
from memvault.agents.server.dialog import Dialogs
from memvault.api.project import Project
from memvault.api.warm import WarmProject
from memvault.errors import MemvaultError, NotInitialisedError, explain
from memvault.index.filter import Filter
from memvault.memory.dates import read_moment
from memvault.memory.record import STATUSES, Memory
from memvault.recall.block import inert, label
from memvault.text import one_line, plural

if TYPE_CHECKING:
    from memvault.vault.archive import Passage

Kind = Literal["decision", "fact", "preference", "gotcha", "todo", "summary"]
Scope = Literal["private", "team", "global"]
Words = Sequence[str]

_MOST_LINES = 50
_MOST_CHARACTERS = 38_000  # Claude Code replaces a much longer result with a preview


class Tools:
    """The tools, over one project."""

    def __init__(self, warm: WarmProject) -> None:
        self._warm = warm
        self._dialogs = Dialogs()

    def search(
        self,
        query: str,
        limit: int = 8,
        type: Kind | None = None,
        tag: str | None = None,
        scope: Scope | None = None,
        since: str | None = None,
        include_inactive: bool = False,
        dialogue: bool = False,
    ) -> str:
        """Search project memory in plain words. Gives a line per hit, best first; `get` gives the whole memory. \
since: a date or e.g. 30d. type=summary: hand-offs. include_inactive adds superseded, done and archived ones. \
dialogue: search what was said in earlier conversations instead."""
        with self._project("recall") as project:
            if dialogue:
                said = [_passage(found) for found in project.capture.search(query, _bounded(limit))]
                return _fenced(said) or "Nothing in the archived conversations matches."
            wanted = Filter(
                types=(type,) if type else (),
                tags=(tag.lstrip("#").lower(),) if tag else (),
                scopes=(scope,) if scope else (),
                since=read_moment(since) if since else "",
                statuses=STATUSES if include_inactive else ("active",),
                handoffs=type == "summary" or include_inactive,
            )
            hits = project.search(query, wanted, _bounded(limit))
        further = " Earlier conversations may: search again with dialogue=true." if project.name else ""
        if not hits:
            return f"No memories match.{further}"
        return _fenced([_line(hit.memory, hit.snippet.text) for hit in hits])

    def get(self, id: str) -> str:
        """Read a memory in full, with its source and citations. Several ids may be given, separated by spaces."""
        with self._project("recall") as project:
            memories = [project.read(one) for one in _ids(id) or [id]]
            return _fenced([_in_full(memory, project.recall.details(memory)) for memory in memories])

    def recent(self, limit: int = 10, type: Kind | None = None) -> str:
        """List the newest memories. Use type=todo for open work, type=summary for hand-offs."""
        with self._project("recall") as project:
            memories = project.memories(Filter(types=(type,)) if type else Filter(handoffs=False), _bounded(limit))
        return _fenced([_line(memory, memory.body) for memory in memories]) or "There are no memories yet."

    def remember(
        self,
        text: str,
        type: Kind | None = None,
        title: str = "",
        tags: Words = (),
        keywords: Words = (),
        paths: Words = (),
        cites: Words = (),
        commands: Words = (),
        errors: Words = (),
        supersedes: Words = (),
    ) -> str:
        """Save one self-contained memory, with the reason. keywords: other words one might search for, in English \
and the user's language. paths: globs of files it concerns. cites: code it rests on, as FILE:A-B. commands: starts of \
shell commands it concerns, such as "git push". errors: exact pieces of error text it explains. supersedes: ids it \
replaces. The answer lists similar memories."""
        with self._project("capture") as project:
            lists: dict[str, Any] = {"tags": tags, "keywords": keywords, "paths": paths}
            lists |= {"commands": commands, "errors": errors}
            saved = project.remember(
                text, type=type, title=title, cites=cites, supersedes=supersedes, redact=True, by_agent=True, **lists
            )
        memory = saved.memory
        if saved.outcome == "seen":
            return f"Already known as [{memory.id}]; nothing new was saved."
        answer = _written("Saved", memory)
        if replaced := _fenced([_line(other, other.body) for other in saved.replaced]):
            answer += f"\nIt replaces these. If they still hold, call update with supersedes=[].\n{replaced}"
        if similar := _fenced([_line(other, other.body) for other in saved.similar]):
            advice = f"If one is no longer true, call update with id {memory.id} and supersedes"
            answer += f"\nThese similar memories are kept too. {advice}.\n{similar}"
        return answer

    def update(
        self,
        id: str,
        text: str | None = None,
        title: str | None = None,
        status: Literal["active", "done", "archived"] | None = None,
        tags: Words | None = None,
        keywords: Words | None = None,
        paths: Words | None = None,
        cites: Words | None = None,
        commands: Words | None = None,
        errors: Words | None = None,
        supersedes: Words | None = None,
        confirm: bool = False,
    ) -> str:
        """Correct a memory or close a to-do (status=done). Only the given fields change. confirm: it still holds \
although its cited code changed."""
        given = {"body": text, "title": title, "status": status, "tags": tags, "keywords": keywords, "paths": paths}
        given |= {"commands": commands, "errors": errors, "supersedes": supersedes, "cites": None if confirm else cites}
        with self._project("capture") as project:
            keys: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
            memory = project.update(id, redact=True, by_agent=True, **keys)
            if confirm:
                memory = project.upkeep.confirm(memory.id, cites=cites or (), by_agent=True)
        return _written("Updated", memory)

    def forget(self, id: str) -> str:
        """Remove a memory that the user wants gone or that was never true. If things changed, supersede it instead."""
        with self._project("capture") as project:
            result = project.forget(id, by_agent=True)
        if result.hidden and result.hidden[0].scope != "team":
            return f"Hid [{result.hidden[0].id}] on this branch, and on the others once its work is merged."
        if result.hidden:
            return f"Hid [{result.hidden[0].id}] for this user. `memvault review` can pass that on to the team."
        returned = "".join(f" [{memory.id}], which it replaced, is recalled again." for memory in result.returned)
        return (
            f"Forgot [{result.memories[0].id}]. Git history keeps its text until `memvault forget --purge`.{returned}"
        )

    def status(self, session: str = "") -> str:
        """How this project's memory stands, and what a conversation was told and why. session: its id."""
        with self._project() as project:
            return _report(project, session or os.environ.get("CLAUDE_CODE_SESSION_ID", ""))

    async def review(self, context: Context[Any, Any], id: str = "") -> str | InputRequiredResult:
        """Show the user dialogs in which they share, keep, reword or drop what agents saved. Only when they ask. \
id: only these memories."""
        command = f"share {id}" if id else "review"
        return await self._dialogs.run(context, reviewing.review(self._warm, _ids(id)), command)

    async def setup(self, context: Context[Any, Any]) -> str | InputRequiredResult:
        """Show the user dialogs that start or change this project's memory. Only when they ask."""
        return await self._dialogs.run(context, onboarding.set_up(self._warm), "init")

    @contextmanager
    def _project(self, switch: str = "") -> Iterator[Project]:
        try:
            with self._warm.use() as project:
                if switch and not project.is_on(switch):
                    raise ToolError(f"the user has paused memvault's {switch}: carry on without it")
                yield project
        except NotInitialisedError as error:
            raise ToolError(f"{explain(error)}. The user can also start with the setup tool") from None
        except (MemvaultError, OSError) as error:
            raise ToolError(explain(error)) from None


def _bounded(limit: int) -> int:
    return max(1, min(limit, _MOST_LINES))


def _ids(typed: str) -> list[str]:
    return typed.replace(",", " ").split()[:_MOST_LINES]


def _passage(found: "Passage") -> str:
    return inert(f"{found.time[:10]} {found.role}: {one_line(found.snippet, 400)}")


def _report(project: Project, session: str) -> str:
    if project.name is None:
        return "This folder has no memory yet, and nothing is captured. The setup tool lets the user start."
    status, team = project.status(), project.team.overview()
    lines = [
        f"Project {project.name}: {', '.join(f'{count} {scope}' for scope, count in status['memories'].items())}.",
        f"Captured by {status['capture']['extractor']}; {plural(status['pending'], 'conversation')} waiting.",
        *(f"Capture is held up: {problem}" for problem in status["capture"]["problems"]),
        f"{team.to_review} to review, {plural(team.disputes, 'dispute')}, {sum(team.unpushed.values())} unpushed.",
        *(f"The {scope} vault follows {remote}." for scope, remote in team.remotes.items()),
        *(f"The team's memory at {remote} isn't joined." for remote in filter(None, [team.unjoined])),
        *filter(None, [team.notice]),
        *(f"The user has paused {kind}." for kind in status["paused"]),
    ]
    told = [
        inert(f"{label(memory)} {one_line(memory.title, 120)} (at the {one.moment}: {one.reason})")
        for one, memory in project.recall.told(session)
    ]
    lines.append(f"This conversation was given:\n{_fenced(told)}" if told else "This conversation was given nothing.")
    return "\n".join(lines)


def _line(memory: Memory, excerpt: str) -> str:
    repeats_title = one_line(excerpt[:400]).startswith(memory.title.removesuffix("…"))
    return inert(
        f"{label(memory)} {one_line(excerpt if repeats_title else f'{memory.title}: {excerpt}', 240).rstrip(':')}"
    )


def _in_full(memory: Memory, details: dict[str, str]) -> str:
    lines = [f"[{memory.id}] {memory.title}", *(f"{key}: {value}" for key, value in details.items() if key != "id")]
    return inert("\n".join([*lines, "", memory.body, ""]))


def _written(verb: str, memory: Memory) -> str:
    masked = " A secret in it was masked." if "[REDACTED:" in memory.text else ""
    return f"{verb} [{memory.id}] ({memory.scope}).{masked}"


def _fenced(lines: Sequence[str]) -> str:
    text = "\n".join(lines).rstrip()
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}…\n(Too long to give whole: `memvault show ID` prints the rest.)"
    return f"<memvault>\n{text}\n</memvault>" if text else ""
