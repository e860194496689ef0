"""Refusals and blunt corrections, with their reason."""

import re
from collections.abc import Iterator

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.rules.statements import RULE_TAG, as_rule
from memvault.capture.subjects import content_words
from memvault.capture.wording import (
    ONLY_THIS_TIME,
    UNSURE,
    as_statement,
    bare,
    candidate,
    cue,
    in_language_of,
    is_question,
    joined,
    plain,
    punctuated,
    span,
)
from memvault.text import one_line
from memvault.text.commands import simple_commands, start_of
from memvault.text.sentences import sentences

_BLUNT = cue(
    r"\A(?:no+|nope|wrong)\b(?: no)*[\s,.!—–-]*(?=\w)",
    r"\A(?:不[对對行是]|[错錯]了|不是[这這][样樣])[的啦啊吧喔哦耶]?[，,。！\s]+|\A(?:你[搞弄记記])?[错錯]了[，,。！\s]*",
)
_FORBIDS = cue(
    r"\A(?:(?:don't|do not|let's not|(?:we|you) (?:can't|cannot|shouldn't)) (?!worry|bother|know|think|see|need|forget)"
    r"|stop \w+ing )",
    r"\A[^，,。]{0,8}?(?:不要|不能|不可以|(?<![分特区區类類识識级級个個])[别別])(?!管|急|忘|的)",
)
_CONTRASTS = cue(r"\b(?:is|are|use|uses) [^,]{1,40},? not \w|[^，]{2,}不是.{1,20}[，,]")
_DENIES = cue(r", not \w", r"，而?不是")
# With a blunt "no" or a "not that", what "we" have or use is a fact about the project that the agent got wrong.
_OUR_WAY = cue(
    r"\A(?:we (?:use|run|are on|don't (?:use|have))|we're on)\b",
    r"\A(?:our|this (?:repo|project)) [^,]{0,30}\b(?:is|are|uses)\b",
    r"\A(?:[我咱][们們]|[这這][个個]?(?:[项項]目|[专專]案))[^，要先]{0,12}(?:是|用|[没沒]有)",
)
_ONLY_POINTS = cue(r"\b(?:do|use|try|run) (?:that|this|it)\W*\Z|[这這那][样樣么麼][做写寫办辦干幹搞弄改]?\Z")
_BREAK = re.compile(r",? (?=because|since|otherwise)|[,;:] | [—–-]+ |[，；：]", re.IGNORECASE)
# A reason tells what is so, or what would happen. Another order is no reason.
_TELLS = cue(
    r"\b(?:because|since|otherwise|is|are|was|were|has|have|will|won't|can't|doesn't|don't|isn't|\w{3,}(?:s|ed))\b",
    r"[^\x00-\u2fff]{4}",  # Chinese marks no tense, so any clause that is no order counts
)
_ORDERS = cue(
    r"\A(?:just|let's|please|use|go|do|try|run|make|put|add|keep|leave|wait|i'm|i am|i'll|i will)\b",
    r"\A(?:我(?![们們])|先|直接)",
)
_REDIRECTS = cue(r"\A(?:let's )?(?:just )?(?:use|prefer) (?P<way>.+)|\A(?:[请請]?用|改用)(?P<zh>.+)")
_FIRST = cue(r"\A(?:let's )?(?!wait|deal)\w[^,]{3,40} first\W*\Z|\A先[^，,]{2,20}\Z")
_LONGEST = 300
_SHORT = 60


def corrections(turn: Turn) -> Iterator[Candidate]:
    """What a message forbids or corrects, if it says why. A short order that refuses a tool call needs no reason."""
    said = sentences(turn.words)[:3]
    for position, sentence in enumerate(said):
        typed = punctuated(plain(sentence))
        opening = _BLUNT.match(typed)
        claim = bare(typed[opening.end() if opening else 0 :])
        rest = [text for text in said[position + 1 : position + 2] if _is_reason(bare(text)) or _REDIRECTS.match(text)]
        whole = joined([claim, *map(bare, rest)])
        if len(whole) > _LONGEST or is_question(claim) or UNSURE.search(claim) or ONLY_THIS_TIME.search(whole):
            continue
        order, *reasons = _BREAK.split(claim) + [bare(text) for text in rest]
        quote = span(turn, sentence, rest[0] if rest else sentence)
        objects = _FORBIDS.match(order) or (opening and _CONTRASTS.search(claim))
        if objects and any(map(_is_reason, reasons)):
            yield _with_reason(order, reasons, whole, quote, turn)
            return
        if _OUR_WAY.match(claim) and (opening or _DENIES.search(claim)):
            yield candidate("fact", whole, quote, turn)
            return
        if opening and _is_reason(order) and (turn.kind == "refusal" or any(map(_REDIRECTS.match, reasons))):
            yield _with_reason("", [order], whole, quote, turn)
            return
        if turn.kind == "refusal" and len(said) == 1 and len(claim) <= _SHORT:
            yield from _short_refusal(claim, sentence, turn)


def _is_reason(clause: str) -> bool:
    tells = bool(_TELLS.search(clause)) and len(content_words(clause)) > 1
    return tells and not (is_question(clause) or _ORDERS.match(clause))


def _with_reason(order: str, reasons: list[str], whole: str, quote: str, turn: Turn) -> Candidate:
    """A rule if the order names what it forbids. Of "don't do that, WAL breaks on NFS", only the reason can be kept."""
    if content_words(order) and not _ONLY_POINTS.search(order):
        return as_rule(candidate("decision", whole, quote, turn))
    reason = whole[whole.lower().find(reasons[0][:20].lower()) :].removeprefix("because ")
    found = candidate("gotcha", reason, quote, turn)
    return _with_call(found, turn) if turn.kind == "refusal" else found


def _short_refusal(claim: str, sentence: str, turn: Turn) -> Iterator[Candidate]:
    """An order without a reason that takes its meaning from the refused call: "use pnpm", "rebase first"."""
    order = re.sub(r"(?i)\Alet['’]?s not ", "don't ", claim)
    order = re.sub(r"(?i)\Alet['’]?s (?:just )?", "", order).rstrip(".!。！ ")
    command = _refused_command(turn)
    if (redirect := _REDIRECTS.match(claim)) and command and len((redirect["way"] or redirect["zh"]).split()) == 1:
        form = in_language_of(order, "{}, not {}", "{}，不要用 {}", "{}，不要用 {}")
        found = candidate("decision", form.format(order, command[0]), sentence, turn)
        yield found._replace(commands=(start_of(command, 1),), tags=(RULE_TAG,))
    elif _FIRST.match(claim) or (command and _FORBIDS.match(claim)):
        yield _with_call(candidate("preference", order, sentence, turn), turn)


def _with_call(found: Candidate, turn: Turn) -> Candidate:
    """The memory with the call that was refused, which is what "this" and "first" refer to."""
    if command := _refused_command(turn):
        call = f"`{one_line(' '.join(command), _SHORT)}`"
    else:
        call = in_language_of(found.body, "an edit", "一次修改", "一次修改")
    form = in_language_of(found.body, "{} (said when refusing {})", "{}（拒绝 {} 时所说）", "{}（拒絕 {} 時所說）")
    body = as_statement(form.format(found.body.rstrip(".。"), call))
    return found._replace(
        title=one_line(body.rstrip(".。"), 120), body=body, commands=(start_of(command),) * bool(command)
    )


def _refused_command(turn: Turn) -> list[str]:
    tool, _, target = turn.about.partition(" ")
    commands = simple_commands(target) if tool == "Bash" else []
    return next((words for words in commands if words[0] != "cd"), [])
