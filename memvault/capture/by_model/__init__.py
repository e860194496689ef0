"""Extraction by a model: what it is shown, and what is believed of its reply."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from memvault.capture import rules, shell
from memvault.capture.by_model import chunks, grounding, prompt
from memvault.capture.by_model.known import Known, known_memories, label
from memvault.capture.candidates import Action, Candidate, Handoff
from memvault.capture.dialogue import Turn
from memvault.llm import Model, ModelError
from memvault.memory.codec import title_from
from memvault.text import one_line, printable
from memvault.vault.curation import handoffs
from memvault.vault.store import Store

_MOST_COMMANDS = 20
_MOST_MEMORIES = 40  # from one reply
_LONGEST_BODY = 2000
_LONGEST_LINE = 300


def extract(
    store: Store, model: Model, turns: Sequence[Turn], earlier: Sequence[Turn], repeated: Sequence[Candidate] = ()
) -> tuple[list[Candidate], Handoff | None]:
    """Ask the model about new turns, and about the `repeated` things in them that are no memory yet.

    Raises ModelError.
    """
    ids, so_far = {turn.id for turn in turns}, handoffs.locate(store, turns[0].conversation)[1]
    repeated = [candidate for candidate in repeated if candidate.turn is None or candidate.turn.id in ids]
    known, context = known_memories(store, turns), chunks.context(earlier)
    proposals = {label(candidate.body): candidate for candidate in repeated if candidate.action == "new"}
    text = prompt.request_text(
        turns,
        context,
        known=[one.line for one in known],
        repeated=[f"{id} {one.type}: {one_line(one.body, _LONGEST_LINE)}" for id, one in proposals.items()],
        handoff=so_far.body if so_far else "",
        shell=_commands(store, turns, earlier),
    )
    reply = model.ask(prompt.SYSTEM, text, prompt.SCHEMA)
    if not isinstance(reply["memories"], list):
        raise ModelError("the model's reply holds no list of memories: try another `model`", billed=True)
    written = [fields for fields in reply["memories"][:_MOST_MEMORIES] if isinstance(fields, dict)]
    kept = [found for fields in written if (found := _believed(fields, [*context, *turns], known, proposals))]
    if len(kept) < len(written):
        store.log(f"capture: dropped {len(written) - len(kept)} of {len(written)} memories for want of evidence")
    candidates = _with_requests(kept, rules.explicit_requests(turns, earlier))
    return _with_sightings(candidates, repeated), _handoff(reply["handoff"])


def _commands(store: Store, turns: Sequence[Turn], earlier: Sequence[Turn]) -> list[str]:
    """What the person ran in their own shell meanwhile."""
    times = [turn.time for turn in (*earlier[-1:], *turns) if turn.time]
    ran = shell.recent(store, times[0], times[-1]) if times else []
    return [f"$ {one_line(one.command, 200)}  (exit {one.exit_code})" for one in ran[-_MOST_COMMANDS:]]


def _believed(
    fields: dict[str, Any], turns: Sequence[Turn], known: Sequence[Known], proposals: Mapping[str, Candidate]
) -> Candidate | None:
    """One memory of the reply, as far as the dialogue or the repetition that it words bears it out."""
    named = _lines(fields.get("targets"), _MOST_MEMORIES)
    candidate = _candidate(fields, tuple(one.memory.id for one in known if one.label in named))
    if candidate is None:
        return None
    findings = {one.memory.id for one in known if one.is_finding}
    grounded = grounding.ground(candidate, turns, findings)
    worded = [one for id, one in proposals.items() if id in named or _answers(candidate, one)]
    if not worded:
        return grounded
    grounded = grounded or grounding.ground(candidate._replace(quote=worded[0].quote), turns, findings)
    return grounded and grounded._replace(
        commands=grounded.commands or worded[0].commands,
        errors=grounded.errors or worded[0].errors,
        sightings=tuple(row for one in worded for row in one.sightings),
    )


def _candidate(fields: dict[str, Any], targets: tuple[str, ...]) -> Candidate | None:
    """Not every server enforces the schema, and a model can name an id that it was never shown."""
    action = _text(fields.get("action")) or "new"
    if action not in prompt.ACTIONS or (action in ("closes", "forget") and not targets):
        return None
    if not targets:
        action = "new"
    body = _text(fields.get("text"))[:_LONGEST_BODY]
    if action in ("new", "supersedes") and not body:
        return None
    return Candidate(
        type=fields["type"] if fields.get("type") in prompt.TYPES else "fact",
        title=title_from(body),
        body=body,
        quote=_text(fields.get("quote"))[:_LONGEST_BODY],
        tags=_lines(fields.get("tags"), 3),
        keywords=_lines(fields.get("keywords"), 12),
        paths=_lines(fields.get("paths"), 8),
        commands=_lines(fields.get("commands"), 4),
        errors=_lines(fields.get("errors"), 4),
        cites=_lines(fields.get("cites"), 3),
        pinned=fields.get("pinned") is True,
        action=cast(Action, action),
        targets=() if action == "new" else targets,
    )


def _with_sightings(found: Sequence[Candidate], repeated: Sequence[Candidate]) -> list[Candidate]:
    """With the known memories that returned, each counted once although the model may have noticed it too."""
    seen = [candidate for candidate in repeated if candidate.action == "seen"]
    counted = {id for candidate in seen for id in candidate.targets}
    return [*seen, *(one for one in found if one.action != "seen" or not counted.issuperset(one.targets))]


def _with_requests(found: list[Candidate], requests: list[Candidate]) -> list[Candidate]:
    """The person's "remember…" and "forget…" hold even if the model overlooked them."""
    for request in requests:
        answering = [at for at, candidate in enumerate(found) if _answers(candidate, request)]
        for at in answering:
            found[at] = found[at]._replace(explicit=True)
        if not answering:
            found.append(request)
    return found


def _answers(candidate: Candidate, request: Candidate) -> bool:
    same_place = grounding.holds(request.quote, candidate.quote) or grounding.holds(candidate.quote, request.quote)
    return same_place and (candidate.action == "forget") == (request.action == "forget")


def _handoff(fields: Any) -> Handoff | None:
    if not isinstance(fields, dict):
        return None
    lists = {key: _lines(fields.get(key), 8) for key in ("decisions", "details", "next_steps")}
    goal, state = (one_line(_text(fields.get(key)), 2 * _LONGEST_LINE) for key in ("goal", "state"))
    return Handoff(goal, lists["decisions"], lists["details"], state, lists["next_steps"]) if goal or state else None


def _text(value: Any) -> str:
    return printable(value).strip() if isinstance(value, str) else ""


def _lines(value: Any, most: int) -> tuple[str, ...]:
    lines = (one_line(_text(item), _LONGEST_LINE) for item in (value if isinstance(value, list) else [value]))
    return tuple(dict.fromkeys(filter(None, lines)))[:most]
