"""Decisions made by responding: accepting a proposal, picking an option, answering a question, refusing a tool."""

import re
from collections.abc import Iterator

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import PASTE_OPEN, Turn
from memvault.capture.rules import cues, signs
from memvault.capture.rules.remarks import is_telling
from memvault.capture.rules.sentences import (
    LONGEST_SENTENCE,
    as_statement,
    bare,
    candidate,
    cue,
    is_list_item,
    is_question,
    joined,
    plain,
    sentences,
    without_reason,
)
from memvault.capture.rules.statements import is_lasting, type_of
from memvault.capture.rules.topics import content_words, tools
from memvault.text import has_cjk, one_line

_YES = (
    r"(?:yes|yeah|yep|yup|ya|y|sure|ok|okay|k|go|fine|alright|agreed|sounds good|sounds great|looks good|lgtm|"
    r"go ahead|go for it|do it|"
    r"do that|"
    r"let's do (?:it|that)|let's go with (?:it|that)|makes sense|good idea|please|thanks|perfect|great|"
    r"[换改做加用上]吧|要|好的?|好啊|可以|行|同意|没问题|是的|对|嗯|就这么[办做定]|就这样|就按你?(?:说的|"
    r"这个)[来做办]?|吧|的)"
)
_APPROVAL = cue(rf"\A(?:{_YES}[\s,.!，。！]*){{1,5}}\Z")
_APPROVAL_AND_MORE = cue(rf"\A(?:{_YES}[\s,.!，。！]+){{1,3}}(?:and|also|另外|然后)")
_AFFIRMED = cue(r"\A(?:yes|yeah|yep|yup|sure|ok|okay|agreed|好的?|行|可以|对)[\s,.，。]+(?P<echo>[^?？]{1,40})\Z")
_DECLINED = cue(r"\A(?:no|nope)\b[\s,.]*(?:don't|do not) (?P<verb>\w+) (?:it|that)\b")
_PICKED = cue(
    r"\A(?:(?:let's |we'll )?(?:go with|go for|do|use|take|pick|try) |i prefer |"
    r"就?(?:用|选|按)\s*)?(?:the )?(?:option |approach |方案\s*|第)?"
    r"(?P<label>[1-9a-d一二三四]|first|second|third)(?:[个种]|个方案|种方案| one| option| approach)?(?: please|"
    r"吧)?(?:\Z|[.,!，。]\s*(?!\d))"
)
_NAMED = cue(
    r"\A(?:(?:let's|we'll)(?: also| just)? (?:do|go with|use|take)|go with|"
    r"就?(?:用|选))\s*(?P<name>[\w.+-]+?)\s*(?:then|please|吧)?[.!。]?\Z"
)
_ORDINALS = {"first": "1", "second": "2", "third": "3", "一": "1", "二": "2", "三": "3", "四": "4"}
_OPTION = cue(
    r"\A(?:[-*#]+ )?\W{0,2}(?:(?:option|approach|方案)\s*)?(?P<label>[1-9a-d一二三四])(?:\*\*)?(?:[.):]\**\s|"
    r"[：、]|\** [—–-] )\s*"
)
_RECOMMENDED_OPTION = cue(
    r"\b(?:option|approach) (\w)\b[^.]{0,20}\b(?:is|seems|would be) "
    r"(?:\w+ ){0,2}(?:clean|simpl|bett|best|saf|easi|prefer)",
    r"\b(?:recommend|suggest|go with|prefer|lean towards?)\w* (?:starting with )?(?:option|approach) (\w)\b|"
    r"(?:推荐|建议)(?:用|采用|选)?方案\s*(.)",
)
_OFFER = cue(
    r"\A(?:or )?(?:(?:do you )?want me to|would you like (?:me )?to|(?:shall|should|can) (?:i|we)|"
    r"ok(?:ay)? (?:if i|to)|how about we)"
    r"(?: also| just| go ahead and)? (?P<what>.+?)\?\Z",
    r"\A(?:要不要|需要|是否需要|是否|要)(?:我们|我)?(?:帮你)?(?P<zh>.+?)吗?[？?]\Z",
)
_SUGGESTION = cue(
    r"\A(?:i(?:'d| would)? (?:recommend|suggest|propose)(?: that)?(?: we| you)?|i’d|i would|i think we should|"
    r"we should|"
    r"my (?:recommendation|suggestion|proposal)(?: is(?: to)?|:)|"
    r"the (?:\w+ )?(?:fix|approach|solution)(?: is(?: to)?|:| would be to))"
    r" (?P<what>.+)|\A我?(?:建议|推荐)(?:我们)?[：:]?(?P<zh>.+)"
)
_DESIGN_VERB = cue(
    r"\A(?:us|switch|migrat|mov|stor|keep|replac|adopt|standardi[sz]|default|drop|disabl|enabl|pin|cach|split|"
    r"requir|enforc|"
    r"limit|cap|retry|set|hav|mak|go with|going with|stick|treat)(?:e|ing|ping|ning|"
    r"ting)?\b(?! (?:up|sure|a look|going|on|it|that|this|these|the changes?)\b)",
    r"改用|改成|改为|换成|使用|采用|迁移|统一|存|默认|禁用|启用|拆分|限制|\A用",
)
_PROCEDURAL_QUESTION = cue(
    r"\b(?:proceed|continue|next|commit (?:this|these|the|now)|push|ready|"
    r"(?:like|want) (?:me )?to (?:do|work|start)|which (?:file|task|issue|pr)s?)\b",
    r"继续|接下来|下一步|现在提交",
)
_THIS_ONE = cue(r"\b(?:this|these)\b(?! (?:project|repo|app|service))|这[篇次张条段个](?!项目)")
_PLAN = re.compile(
    rf"\A(?:Implement the following plan|(?:请?按|实现|执行)[^\n]{{0,6}}计划)[:：]\s*(?:{PASTE_OPEN})?#+ "
    r"(?:Plan[:：] *)?([^\n<]+)"
)
_RECOMMENDED_MARK = cue(r"\s*[(（](?:recommended|推荐)[)）]")
_ADVICE = cue(
    r"\b(?:i’d|i would|recommend\w*|suggest\w*|propose|we (?:could|should|can)|better|simpler|cleaner|safer)\b",
    r"建议|推荐|不如|可以[改换把用]|更(?:好|简单|稳|合适)",
)
_ARGUED_WORDS = 7
_LONGEST_RESPONSE = 200


def from_response(turn: Turn, reply: Turn | None) -> Iterator[Candidate]:
    """What the person settled by this turn, read together with what it responds to."""
    if turn.kind == "answer":
        yield from _answer(turn)
    elif plan := _PLAN.match(turn.text):  # the client's wording once the person has approved a plan
        if len(content_words(plan[1])) >= 3:
            yield candidate("decision", plan[1], plan[1], turn)
    elif turn.kind == "refusal":
        yield from _correction(turn)
    elif reply and turn.kind == "prompt" and len(turn.words) <= _LONGEST_RESPONSE and (said := sentences(turn.words)):
        told = [sentence for sentence in sentences(reply.text) if len(sentence) <= LONGEST_SENTENCE]
        if not cues.PASSING.search(turn.words) and (decision := _accepted(said, reply.text, told)):
            yield candidate("decision", decision, said[0], turn)


def _answer(turn: Turn) -> Iterator[Candidate]:
    answer = one_line(_RECOMMENDED_MARK.sub("", turn.words), LONGEST_SENTENCE)
    if not turn.about or _PROCEDURAL_QUESTION.search(turn.about) or is_question(answer) or cues.UNSURE.search(answer):
        return
    if _APPROVAL.match(answer):
        if offered := _design(_OFFER.match(turn.about)):
            yield candidate("decision", offered, turn.words, turn)
    elif content_words(answer) and not cues.PASSING.search(answer) and not _THIS_ONE.search(turn.about):
        kept = candidate("decision", f"{turn.about} {as_statement(answer)}", turn.words, turn)
        yield kept._replace(title=one_line(f"{turn.about} {without_reason(answer)}", 100))


def _correction(turn: Turn) -> Iterator[Candidate]:
    """A refusal's "use pnpm" is a rule, though the same words in a prompt would be only an instruction."""
    for sentence in sentences(turn.words)[:1]:
        claim = bare(sentence)
        if cues.BARE_CHOICE.match(claim) and not type_of(claim) and is_lasting(claim, "preference"):
            chosen = tools(claim)
            refused = [name for name, job in tools(turn.about).items() if job in chosen.values() and name not in chosen]
            if refused:
                claim = claim.rstrip(".。") + (f"，不用 {refused[0]}" if has_cjk(claim) else f", not {refused[0]}")
            yield candidate("preference", claim, sentence, turn)


def _accepted(said: list[str], reply: str, told: list[str]) -> str:
    """The decision that a short response makes of the reply before it; empty if it makes none."""
    response, opening = plain(" ".join(said)), bare(said[0])
    closing = [plain(sentence) for sentence in told[-4:]]
    offer = next(filter(None, map(_OFFER.match, reversed(closing))), None)
    if picked := _PICKED.match(opening):
        return _option(reply, picked["label"]) if any(map(is_question, closing)) or "option" in opening else ""
    if named := _NAMED.match(opening):
        return _named(named["name"], told)
    if (declined := _DECLINED.match(response)) and (offered := _design(offer)):
        return f"Don't {offered.removesuffix(' now')}" if offered.startswith(declined["verb"]) else ""
    if not _approves(response, reply):
        return ""
    if recommended := _RECOMMENDED_OPTION.search(" ".join(closing)):
        return _option(reply, recommended[recommended.lastindex or 0])
    if offer and not cues.DANGLING.search(offer[0][:-1]) and len(content_words(offer[offer.lastgroup or 0])) > 1:
        return _argued(closing, about=offer[0]) or _suggested(closing, about=offer[0]) or _design(offer)
    return _argued(closing) or _suggested(closing)


def _approves(response: str, reply: str) -> bool:
    """A plain yes, or one that repeats a word or two of the proposal."""
    if _APPROVAL.match(response) or _APPROVAL_AND_MORE.match(response):
        return True
    affirmed = _AFFIRMED.match(response)
    if not affirmed or signs.SURPRISE.search(response) or cues.PROHIBITION.match(affirmed["echo"]):
        return False
    return content_words(affirmed["echo"]) <= content_words(reply[-LONGEST_SENTENCE:])


def _design(proposal: re.Match[str] | None) -> str:
    """A proposal's content, if it shapes the project. Offers to run, check or commit something do not."""
    what = proposal[proposal.lastgroup or 0] if proposal else ""
    claim = without_reason(what)
    if not (_DESIGN_VERB.search(claim) or (tools(claim) and proposal and proposal.re is _SUGGESTION)):
        return ""
    either_or = " or " in claim or "还是" in claim
    return "" if either_or or cues.PASSING.search(claim) or not content_words(claim) else what


def _suggested(closing: list[str], about: str = "") -> str:
    for sentence in reversed(closing):
        what = _design(_SUGGESTION.match(sentence))
        if what and (
            not about or len(content_words(what) & content_words(about)) > 1 or tools(what).keys() & tools(about)
        ):
            return f"Agreed on {what}" if what.split()[0].endswith("ing") or not _DESIGN_VERB.search(what) else what
    return ""


def _argued(closing: list[str], about: str = "") -> str:
    """A recommendation that the agent argued for and asked about, with the sentences that argue it."""
    claims = list(map(bare, closing))
    at = next((at for at, claim in enumerate(claims) if _ADVICE.search(claim) and not is_question(claim)), None)
    if at is None or not any(map(is_question, claims)) or cues.PASSING.search(claims[at]):
        return ""
    if len(content_words(about)) > 1 and not content_words(about) & content_words(" ".join(claims[: at + 1])):
        return ""
    suggestion = _SUGGESTION.match(claims[at])
    advice = _agreed(suggestion[suggestion.lastgroup or 0]) if suggestion else claims[at]
    before = claims[at - 1] if at else ""
    argument = list(filter(is_telling, [before, *claims[at + 1 :]]))[:2]
    body = joined([before, advice] if is_question(before) else [advice, *argument])
    is_design = _DESIGN_VERB.search(advice) or signs.CAUSAL.search(body) or signs.PRODUCT.search(advice)
    return body if is_design and len(content_words(body)) >= _ARGUED_WORDS else ""


def _agreed(what: str) -> str:
    return f"Agreed on {what}" if what.split()[0].endswith("ing") and not has_cjk(what) else what


def _option(reply: str, label: str) -> str:
    """The text of the last option with this label."""
    label = _ORDINALS.get(label.lower(), label.lower())
    for line in reversed(reply.splitlines()):
        option = _OPTION.match(line.strip())
        if option and _ORDINALS.get(option["label"], option["label"].lower()) == label:
            text = plain(line.strip()[option.end() :])[:LONGEST_SENTENCE]
            if _DESIGN_VERB.search(text):
                return text
            return _choice(text) if tools(without_reason(text)) or not is_list_item(line) else ""
    return ""


def _named(name: str, told: list[str]) -> str:
    """ "Let's do vite", with the reason that the agent gave for it."""
    if not content_words(name):
        return ""
    for sentence in map(plain, told):
        suggestion = _SUGGESTION.match(sentence)
        if suggestion and (what := suggestion[suggestion.lastgroup or 0]).lower().startswith(name.lower()):
            return _choice(what)
    return _choice(name) if tools(name) and not has_cjk(" ".join(told)) else ""


def _choice(text: str) -> str:
    return f"采用 {text}" if has_cjk(text) else f"Use {text}"
