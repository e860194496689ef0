"""Decisions, rules and facts that the person states in so many words."""

from collections.abc import Iterator, Sequence

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules import cues
from memvault.capture.rules.remarks import is_telling, starts_a_topic
from memvault.capture.rules.sentences import (
    LONGEST_SENTENCE,
    bare,
    candidate,
    cue,
    is_list_item,
    is_question,
    joined,
    sentences,
    span,
    without_reason,
)
from memvault.capture.rules.topics import content_words, tools

_TYPES = (
    ("todo", cues.TODO),
    ("decision", cue(r"\b(?:decided|agreed|decision)\b|决定")),  # settles the type, but is no cue by itself
    ("preference", cues.RULE),
    ("decision", cues.DECISION),
    ("gotcha", cues.GOTCHA),
    ("fact", cues.FACT),
)
_ANY_CUE = (cues.TODO, cues.RULE, cues.DECISION, cues.GOTCHA, cues.FACT)
_OPENER = cue(r"\A(?:let's(?: also| just)?|\[ \]|todo\s*:|remind me to)\s+")
_NEW_CLAUSE = cue(r"(?:[,;] (?:but |and |so )?|\.\.\. ?(?:but )?)(?=(?:i|we|let's)\b)")
_SETTING = cue(
    r"\A(?:for|in|on|when|whenever|if|after|before|since|because|given|as|with|during|at)\b|.*\b(?:is|are|was|keeps)\b"
)
_REFERS_BACK = cue(r"\b(?:them|those|there|too)\b")
_POLITE_RULE = cue(
    r"(?:can|could|would) you (?:please )?((?:always|never|stop using) .+?|.+? (?:from now on|going forward))\??"
)
_LASTING = cue(r"\b(?:always|never|from now on|going forward|decided|agreed)\b|以后|决定")
_LONGEST_BACKGROUND = 150
_LEAD_IN = cue(
    r"\A(?:\S+ ){0,3}(?:(decisions?|decided|agreed)|rules|conventions|preferences)\W*\Z|"
    r"\A(?:(决定|决策)|约定|规范)\W*\Z"
)


def type_of(claim: str) -> str | None:
    """The type of memory that a bare sentence's wording marks, if any."""
    own_words = cues.QUOTATION.sub("…", claim)
    if not any(pattern.search(own_words) for pattern in _ANY_CUE):
        return None
    return next(kind for kind, pattern in _TYPES if pattern.search(own_words))


def statements(turn: Turn, skip: Sequence[str] = ()) -> Iterator[Candidate]:
    """The turn's lasting statements, except in the sentences that `skip` already quotes."""
    said = [
        sentence
        for sentence in sentences(turn.words)
        if len(sentence) <= LONGEST_SENTENCE and not any(sentence in quote for quote in skip)
    ]
    listed_type = None
    position = taken = 0
    while position < len(said):
        first, claim = said[position], _claim(said[position])
        position += 1
        if lead_in := _LEAD_IN.match(claim):  # "Decisions:" above a list
            listed_type = "decision" if lead_in.lastindex else "preference"
            continue
        if first.startswith("#") or not is_list_item(first):
            listed_type = None
        kind = type_of(claim) or listed_type or _bare_choice(claim, turn)
        if not kind or not is_lasting(claim, kind):
            continue
        parts, last = [_OPENER.sub("", _without_lead_up(claim))], first
        before = said[position - 2] if position - 2 >= taken else ""
        while position < len(said) and len(parts) < 3 and _continues(claim, said[position]):
            last = said[position]
            parts.append(_claim(last))
            position += 1
        taken = position
        kept = candidate(kind, joined(parts), span(turn, first, last), turn)
        if 0 < len(before) <= _LONGEST_BACKGROUND and not starts_a_topic(first) and _adds_to_a_claim(before):
            whole = candidate(kind, joined([_claim(before), claim, *parts[1:]]), span(turn, before, last), turn)
            kept = whole._replace(title=kept.title)
        yield kept


def is_lasting(claim: str, kind: str) -> bool:
    """Whether a claim is meant, outlives the task at hand and can be understood alone."""
    head = without_reason(claim)
    if is_question(claim) or cues.UNSURE.search(head) or cues.DANGLING.search(head) or claim.endswith((":", "：")):
        return False
    holds_anyway = kind == "todo" or _LASTING.search(head) or (tools(head) and "for now" in head)
    if cues.PASSING.search(head) and not holds_anyway:
        return False
    if cues.ONE_OFF_REQUEST.match(claim) and not (_LASTING.search(claim) and not _describes_the_work(claim)):
        return False
    return len(content_words(claim)) >= (1 if kind in ("decision", "preference") else 2)


def _describes_the_work(request: str) -> bool:
    """In "write a function that never throws", the rule binds the function, not the agent."""
    return any(word in request for word in (" that ", " which ", " why ", " whether "))


def _claim(sentence: str) -> str:
    claim = bare(sentence)
    if rule := _POLITE_RULE.fullmatch(claim):
        claim = rule[1]
    return cues.TRAILING_REQUEST.sub("", claim)


def _bare_choice(claim: str, turn: Turn) -> str | None:
    """ "Use X" is an instruction for the moment, unless X is a tool that projects commit to or replaces a decision."""
    if cues.BARE_CHOICE.match(claim) and (tools(claim[:30]) or cues.RETRACTION.search(turn.words[:LONGEST_SENTENCE])):
        return "decision"
    return None


def _without_lead_up(claim: str) -> str:
    """The claim from the clause where the person starts on it: "Look at this, I prefer tabs" gives "I prefer tabs"."""
    for clause in _NEW_CLAUSE.finditer(claim):
        lead_up, rest = claim[: clause.start()], claim[clause.end() :]
        if type_of(lead_up) or _SETTING.match(lead_up):
            break
        if type_of(rest) and not _REFERS_BACK.search(without_reason(rest)[:40]):
            return rest
    return claim


def _continues(claim: str, sentence: str) -> bool:
    """Whether the next sentence gives the claim's reason, or its other half: "Don't use npm. We use pnpm." """
    following = _claim(sentence)
    if is_list_item(sentence) or is_question(following) or cues.CHANGE_OF_MIND.search(sentence):
        return False
    if cues.REASON.match(following):
        return True
    if cues.PROHIBITION.match(claim) and cues.BARE_CHOICE.match(following):
        return True
    same_job = not set(tools(claim).values()).isdisjoint(tools(following).values())
    if same_job and (type_of(following) is None or cues.PROHIBITION.match(following)):
        return True
    return not starts_a_topic(sentence) and _adds_to_a_claim(sentence)


def _adds_to_a_claim(sentence: str) -> bool:
    """Whether a neighbouring sentence is background, such as the subject or the reason, and no memory of its own."""
    claim = _claim(sentence)
    if type_of(claim) or cues.ERRAND.match(claim) or cues.PASSING.search(claim) or _LEAD_IN.match(claim):
        return False
    return is_telling(sentence) and not is_list_item(sentence)
