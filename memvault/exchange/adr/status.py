"""What a decision record's status says, however it is worded: its state, and which records replace which.

The text is cut into clauses, and each clause that opens with a state is a claim. The latest claim holds. A link to
another record is first rewritten as ⟦its file name⟧, so that the punctuation in it ends no clause.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

PROPOSED, ACCEPTED, RETIRED, REJECTED, REPLACED = "proposed", "accepted", "retired", "rejected", "replaced"

_SUPERSEDE = r"(?:super[sc]ede|replace)"
_TAKE_OVER = "(?:取代|替代|替换|替換)"
# From the earliest state to the latest.
_STATES = {
    PROPOSED: r"propos(?:ed|al)|draft|pending|(?:in|under) (?:review|discussion)"
    r"|已?提[议議案]|草[案稿]|待|[讨討][论論]中",
    ACCEPTED: r"accepted|approved|adopted|implemented|decided|active|reinstated"
    r"|已?(?:接受|[采採][纳納用]|批准|通[过過])",
    RETIRED: r"deprecated|obsoleted?|retired|outdated|archived|reverted|reversed|revoked|no longer \w+"
    r"|已?(?:[废廢][弃棄止除]|[弃棄]用|作[废廢]|[过過][时時]|失效)",
    REJECTED: r"rejected|declined|withdrawn|abandoned|cancell?ed|not (?:accepted|adopted)"
    r"|已?被?(?:拒[绝絕]|否[决決]|撤[回销銷]|[驳駁]回)|[未不][采採][纳納]",
    REPLACED: rf"{_SUPERSEDE}d|(?:已?[被由].*?|已){_TAKE_OVER}(?!了?[\s:：]*(?:⟦|adr|\d))",
}
_STATE = re.compile("(?i)" + "|".join(f"(?P<{state}>{words})" for state, words in _STATES.items()))
_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)(?:[-/.月](\d\d?)日?)?|\b(20\d\d)\b(?![-\w])")
_SUBJECT = r"this (?:\w+ )?(?:decision|adr|record|proposal|document|rfc)\b|[本此该該] ?(?:[决決][策定]|adr|方案)"
_OPENING = re.compile(
    rf"(?i)[^\w⟦]*(?P<subject>(?:{_SUBJECT}) ?)?"
    r"(?:(?:it|has|been|is|was|and|but|fully|(?P<later>now|later|then|since))\b[^\w⟦]*|(?P<now>[现現]在?))*"
)
# What may follow a state that stands alone, unlike that of "Rejected options" or "is superseded if".
_ENDING = re.compile(r"(?i)\s*(?:$|[^\w\s]|(?:by|in favou?r|on|in|as of|since|after|because|due|with|at|see)\b)")
_CLAUSE_END = re.compile(r"(?:[;；，。（→—]|[.,:](?=\s)(?! (?:⟦|(?i:adr)|\d))|\(|->| - )(?![^⟦]{0,200}⟧)")
_IN_PART = r"\bpart(?:s? of|ly|ial)|\bin part\b|部分"
_REPLACES = re.compile(rf"(?i)(?:{_SUPERSEDE}s|{_TAKE_OVER})了?([\s:：]*(?:⟦|\[|adr|#?\d).*)")
_NAMES_NOTHING = re.compile(rf"(?i){_SUPERSEDE}d by[\W_]*+(none|n/?a|null|[无無])?[\W_]*+")


class Status(NamedTuple):
    """`state` is empty if none is named. Other records are named by file name or number."""

    state: str = ""
    replaces: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()


class _Claim(NamedTuple):
    state: str
    text: str
    date: tuple[int, ...]
    is_later: bool  # it says "now" or "then"


def read_status(stated: str, banners: Iterable[str] = (), prose: Iterable[str] = ()) -> Status:
    """The status in the text given as such, in notices at the record's top, and in what its prose says of itself."""
    about_itself = (text for text in prose if re.search(_SUBJECT, text, re.IGNORECASE))
    clauses = [
        *((clause, date, place == 0) for place, (clause, date) in enumerate(_clauses(stated))),
        *((clause, date, False) for text in banners for clause, date in _clauses(text)),
        *((clause, date, False) for text in about_itself for clause, date in _clauses(text) if clause["subject"]),
    ]
    claims, replaces = [], []
    for opening, date, is_first in clauses:
        text = opening.string[opening.end() :]
        if older := _REPLACES.match(text):
            replaces.append(older[1])
        word = None if older or _NAMES_NOTHING.fullmatch(text) else _STATE.match(text)
        if word and (is_first or _ENDING.match(text, word.end())):
            claims.append(_Claim(word.lastgroup or "", text, date, bool(opening["later"] or opening["now"])))
    state = _latest(claims).state if claims else ""
    is_over = state in (RETIRED, REJECTED, REPLACED)
    newer = _references(claim.text for claim in claims if claim.state == REPLACED and is_over)
    return Status(REPLACED if newer else state, _references(replaces), newer)


def _latest(claims: list[_Claim]) -> _Claim:
    """Dates settle the order, or else a word such as "now", or else the usual course of a record's life."""
    course = list(_STATES)
    if all(claim.date for claim in claims):
        return max(claims, key=lambda claim: (claim.date, course.index(claim.state)))
    return max(claims, key=lambda claim: (claim.state == REPLACED, claim.is_later, course.index(claim.state)))


def _clauses(text: str) -> Iterator[tuple[re.Match[str], tuple[int, ...]]]:
    """Each clause's opening, with the date that goes with it."""
    for line in map(_plain, text[:5000].splitlines()):
        dates = list(_DATE.finditer(re.sub("⟦.*?⟧", "", line)))
        for clause in _CLAUSE_END.split(line):
            found = _DATE.search(re.sub("⟦.*?⟧", "", clause)) or (dates[0] if len(dates) == 1 else None)
            date = tuple(int(part) for part in found.groups() if part) if found else ()
            undated = re.sub(rf"(⟦.*?⟧|(?i:adr)[-_ ]?\d+)|{_DATE.pattern}", r"\1", clause).strip()
            is_whole = not re.search(_IN_PART, re.sub("⟦.*?⟧", "", clause.lower()))
            if is_whole and re.search(r"\w", undated) and (opening := _OPENING.match(undated)):
                yield opening, date


def _plain(line: str) -> str:
    """A line without markup, and without what is struck out or left unticked."""
    line = _chosen(_with_plain_links(re.sub(r"~~.*?~~|<!--.*?-->|^\W*\[ \].*|\[[xX]\]|\[![A-Z]+\]", "", line)))
    line = re.sub(r"[*`]|(?<!\w)_|_(?!\w)", "", line)
    return re.sub(rf"(?i) ?[(（](?={_IN_PART})", " ", line)  # "(in part)" is no clause


def _chosen(line: str) -> str:
    """A line such as a template's "Proposed | Accepted | Rejected" gives only its choice in bold, if any."""
    choices = [part for part in re.split(r"[|/]", line) if _STATE.match(part.strip(" *_[{"))]
    return line if len(choices) < 3 else next((choice for choice in choices if "**" in choice), "")


def _with_plain_links(line: str) -> str:
    """The line with each link to a Markdown file as ⟦its name⟧, and any other link as its label."""
    line = re.sub(r"\[[^][]*\]\(<?(?:[^()]*/)?([^/()]+)\.md\b[^()]*\)", lambda link: f"⟦{unquote(link[1])}⟧", line)
    line = re.sub(r"\[\[([^][|#]+)[^][]*\]\]|(?<![\w/.-])(?:[\w.-]+/)*([\w-]+)\.md\b", r"⟦\1\2⟧", line)
    return re.sub(r"\[([^][]*)\]\([^()]*\)", r"\1", line)


def _references(clauses: Iterable[str]) -> tuple[str, ...]:
    names = []
    for text in clauses:
        numbers = re.findall(r"(?i)(?:adr[-_ #]*|^[\W_]*|(?:,|and|by) [#[]?)(\d{1,5})(?!\d)", text)
        names += [name.lower() for name in re.findall("⟦(.*?)⟧", text)] or [str(int(number)) for number in numbers]
    return tuple(dict.fromkeys(names))
