"""Statements that say in so many words what they change: "the port moved from 8080 to 9090"."""

import re
from functools import lru_cache
from typing import NamedTuple

from memvault.text.similarity.framing import unframed
from memvault.text.similarity.tokeniser import Words, stem

_LONGEST = 600  # characters; a longer memory says more than one change can replace
_VALUE = r"[^\s,;]+(?: (?!(?:to|for|in|on|at|as|with|and|but|if|when|only|except|until)\b)[^\s,;]+){0,2}"
_CHANGED = """moved switched changed migrated renamed upgraded downgraded updated bumped raised lowered increased
decreased reduced""".split()
_CHANGED_TO = r"(?:改|换|換|变|變|迁移?|遷移?|切换|切換|调整|調整|升级|升級|更新|提高|降低)[成为為到至用]"
# The ways to state a change. A pattern is compiled only for a text that holds one of the pieces before it. Its groups
# are the `old` and `new` value, `kept` for a subject inside the match, and `ended` if no new value is named.
_FORMS = (
    (
        _CHANGED,
        rf"(?<!\bis )(?<!\bare )(?<!\bbe )\b(?:{'|'.join(_CHANGED)})\b(?P<kept>[^,;]*?)"
        rf" from (?P<old>{_VALUE}) to (?P<new>{_VALUE})",
    ),
    (
        ("replaced by", "replaced with", "renamed to"),
        rf"^(?P<old>{_VALUE}) (?:was|has been) (?:replaced (?:by|with)|renamed to) (?P<new>{_VALUE})",
    ),
    (("replaced",), rf"^(?:we )?replaced (?P<old>{_VALUE}) (?:by|with) (?P<new>{_VALUE})"),
    (("replaced",), rf"^(?P<new>{_VALUE}?) (?:has )?replaced (?P<old>{_VALUE})"),
    ("从從由", rf"[从從由](?P<old>[^，,；;]+?){_CHANGED_TO}(?P<new>[^，,；;]+)"),
    (
        ("instead of", "rather than", ", not", "不", "而非"),
        rf"(?:instead of|rather than|, not\b|而不是|而非|[，,] ?不再?[要使]?用) ?(?P<old>{_VALUE})",
    ),
    (
        ("no longer", " using", "anymore", "any more", "不", "别", "別"),
        r"(?P<ended>\bno longer|\bstop(?:ped)?(?= using)|\bdo(?:n['’]t| not)(?= use [^,;]+ any ?more)"
        r"|(?:不要?|[别別])再|(?:不要?|[别別])(?=使?用[^,;，；]+了)) ?(?=(?P<old>[^,;，；]+))",
    ),
)
_FORM_BY_PIECE = [(piece, form) for pieces, form in _FORMS for piece in pieces]
# What follows "we no longer use X" names the new value if it matches _SUCCESSOR and not _RESERVATION.
_SUCCESSOR = r"(?i)\b(?:uses?|using|instead|now|switch(?:ed)? to|go(?:es)? to)\b|[改换換]|用"
_RESERVATION = (
    r"(?i)\b(?:but|except|only|still|if|when|unless|until|while|though|although|not|never|may|might|maybe)\b|n['’]t\b"
    r"|[但除只仍还還若不别別]|如果|可能|暂|暫"
)
_REASON = r"(?:\b(?:because|since)\b|因为|因為|由于|由於).*?(?=[.!?](?:\s|$)|[。！？\n]|$)"
_END = r"[.!?](?!\S)|[。！？\n]|$"
_TOKEN = r"--?\w[\w-]*|\d+(?:\.\d+)*|\w+(?:[-./:@]\w+)*[+#]*|[^\s\w,.;:!\"'`*()，。；：！、]"
# Words that tie a subject to its value and say nothing of either.
_LIGHT_CHINESE = (
    r"我们|我們|已经|已經|现在|現在|目前|一律|统一|統一|总是|總是"
    r"|使用|采用|放在|改用|[换換][用成]|[把将將已的了是为為用在都请請]"
)
_LIGHT = frozenset(
    stem(word)
    for word in """a an the we our i it its is are was were has have been now always anymore on in at to for with by of
    please instead use using runs run listen live host store set go""".split()
)


class _Change(NamedTuple):
    """A statement of change: the words around it, the value that goes, and the one that comes if its place is plain."""

    rest: Words
    old: Words
    new: Words
    only_ends: bool  # `rest` is the whole statement that ended, and `new` any clause that says what follows it


def replaces(new_text: str, old_text: str) -> bool:
    """Whether `new_text` says that it changes just what `old_text` says.

    Each must name all that the other does. So "the web app moved from Jest to Vitest" replaces neither "the mobile app
    uses Jest" nor "we use Jest", and a "might", "not" or "if" makes it replace nothing.
    """
    if len(old_text) > _LONGEST or (change := _change(new_text)) is None:
        return False
    said = _current(old_text)
    if change.only_ends:
        is_new = not change.new or not set(change.new) <= set(said)
        return is_new and tuple(word for word in said if word in change.rest or word not in change.new) == change.rest
    held, named = set(said), {*change.rest, *change.old}
    if change.new:
        return named <= held <= named.union(change.new) and not held.issuperset(change.new)
    return held <= named and len(named - held) == 1 and held.issuperset(change.old)


def mentions_change(new_text: str, old_text: str) -> bool:
    """Whether `new_text` says that something which `old_text` names has gone."""
    change = _change(new_text)
    return change is not None and set(change.old) <= set(_current(old_text[:_LONGEST]))


def _current(text: str) -> Words:
    """What a text says now holds. If it tells of a change itself, that is the new value."""
    change = _change(text)
    if change is None or (change.only_ends and not change.new):
        return _words(_bare(text))
    after = re.split(_END, _bare(text), maxsplit=1)[1]
    kept = () if change.only_ends else change.rest
    return (*kept, *change.new, *(word for word in _words(after) if word not in change.old))


def _bare(text: str) -> str:
    """The text without its frame and its reasons."""
    return unframed(re.sub(_REASON, "", text))


@lru_cache(maxsize=2**18)
def _change(text: str) -> _Change | None:
    """The first change that a text states. A question states none."""
    lowered = text[:_LONGEST].lower()
    forms = dict.fromkeys([form for piece, form in _FORM_BY_PIECE if piece in lowered])
    if not forms:
        return None
    before = ""
    for found in re.finditer(rf"\s*(.+?)({_END})", _bare(text[:_LONGEST])):
        sentence = found[1].strip(" ,，")
        match = next(filter(None, (re.search(form, sentence, re.IGNORECASE) for form in forms)), None)
        if match and found[2] not in ("?", "？"):
            parts = match.groupdict()
            old, new, end = _words(parts["old"]), _words(parts.get("new", "")), len(sentence)
            following = sentence[match.end("old") :]
            if "ended" in parts and re.search(_SUCCESSOR, following) and not re.search(_RESERVATION, following):
                new, end = _words(following), match.end("old")
            rest = _words(f"{before} {sentence[: match.start()]} {parts.get('kept', '')} {sentence[match.end() : end]}")
            return _Change(rest, old, new, "ended" in parts) if old else None
        before += f" {sentence}"
    return None


def _words(text: str) -> Words:
    """`tokeniser.words` takes "at least" and "at most" in Chinese for one word, so it can't decide what is hidden."""
    tokens = re.findall(_TOKEN, re.sub(_LIGHT_CHINESE, " ", text.replace("any more", "anymore")), re.ASCII)
    stems = (token if token[0] == "-" else stem(token.lower()) for token in tokens)
    return tuple(word for word in stems if word not in _LIGHT)
