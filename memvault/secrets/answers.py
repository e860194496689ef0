"""Secrets that stand apart from their name: under a title, a label or a column's heading, or after a question."""

from collections.abc import Iterator

from memvault.secrets import values
from memvault.secrets.grammar import KEY_WORD, NAMING, PASSWORD_WORD, PASSWORD_WORD_AS_HEAD, WORD_TRIGGERS
from memvault.secrets.rule import Span, compiled, has, words

_LONGEST_LEAD = 300
_LONGEST_ANSWER = 200
TRIGGERS = frozenset(words(f"{WORD_TRIGGERS} login"))
_NAMES_A_PASSWORD = rf"{PASSWORD_WORD_AS_HEAD}|(?<![a-z])login\W*\Z"
_NAMES_A_KEY = rf"{KEY_WORD}|{PASSWORD_WORD}|(?<![a-z])key(?! ?[a-z])|which key"
_IS_PUBLIC = r"public|finger|hash|commit|cache|primary|foreign|\bids?\b|name\b(?!\W+\w)|公钥|哈希"
_ASKS = r"[?？:：]|\b(?:need|provide|give|tell|enter|paste|send|share)\b|请|請|需要|告[诉訴]|什[么麼]|多少"
# A plain word counts as the password only under a bare title or after a request for it: "great" may follow any remark.
_WANTS_IT = (
    r"\A[^.!?。！？\n]{1,60}\Z|(?:\b(?:what|which|need|provide|give|tell|enter|paste|send|share)\b|请|請|告[诉訴])"
    rf"[^.!?。！？\n]{{0,40}}(?:{PASSWORD_WORD})|(?:{PASSWORD_WORD})[^.!?。！？\n]{{0,6}}(?:什[么麼]|多少|啥)"
)
_VALUE = r"[!#-&*+\--9;?A-Z\\^_a-z~][!#-&(-+\--9;?-Z\\^_a-z~]{3,199}+={0,2}"
# What may stand around a value that is given alone.
_LEAD_IN = (
    r"(?i)\s*+(?:```\w{0,9}\n)?\s*+(?:[-*>] )?"
    r"""(?:it'?s |it is |use |try |(?:value|default)\W{1,3}|就?是|用)? ?["'`*“「]{0,2}"""
)
_ALONE = rf"""{_LEAD_IN}(?:[\w.@-]{{2,40}}(?: ?/ ?|:))??({_VALUE})["'`”」]?[.,。]?[ \t]*(?:\r?\n|\Z)"""
# A heading, words that lead to a value, a name in a list of settings, or a few words alone. Not a line of code.
_LABEL = r"""\s*(?:#+ .*|[^=(]*(?:[:：={]|\bis)\W*|(?:- )?"?(?:name|key)"?: \S+|[^=(:,"]{1,60})\s*"""
# A memory's front matter, with its title.
_TITLE = r"\A---\r?\n(?:.*\n){0,40}?title: (.{1,300})\n(?:.*\n){0,200}?---\r?\n"


def answer_spans(lead: str, text: str, start: int = 0) -> Iterator[Span]:
    """The secret in the opening of `text`, if `lead` asks for one or is its title."""
    lead = lead[-_LONGEST_LEAD:].lower()
    if not any(map(lead.__contains__, TRIGGERS)):
        return
    if len(sentences := compiled(r"(?<=[.!?])\s+|(?<=[。！？\n])").split(lead.strip())) > 1:
        lead = " ".join(sentences[-2:]) if has(_ASKS, lead) else ""
    if not (rule := _named(lead)):
        return
    opening = text[start : start + _LONGEST_ANSWER + 200]
    alone = compiled(_ALONE).match(opening)
    if alone:
        word = alone[1].rstrip(".*")
        is_plain = values.is_plain_password(word) and not opening[alone.end() :].strip() and has(_WANTS_IT, lead)
        is_simple = values.is_password(word) and has(r"\d|[^!]\Z", word)
        if _fits(word, rule) or (rule == "password" and (is_simple or is_plain)):
            yield start + alone.start(1), start + alone.start(1) + len(word), rule
            return
    for match in compiled(_VALUE).finditer(opening.lstrip().partition("\n")[0]):
        word, place = match[0].rstrip(".?)"), start + len(opening) - len(opening.lstrip()) + match.start()
        is_secret = values.is_chosen(word) if rule == "password" else values.is_long_key(word)
        if is_secret and match.start() < _LONGEST_ANSWER and not has(NAMING, match.string[: match.start()]):
            yield place, place + len(word), rule


def layout_spans(text: str, lowered: str, places: list[int]) -> Iterator[Span]:
    """The secrets under a memory's title, on the line after their label, and in a table's column."""
    covered = 0
    for place in places:
        if place < covered:
            continue
        start, end = text.rfind("\n", covered, place) + 1 or covered, text.find("\n", place)
        if end < 0:
            return
        covered, line = end, lowered[start:end]
        if len(line) > _LONGEST_LEAD:
            continue
        if line.startswith("title: ") and (title := compiled(_TITLE).match(text)) and title.start(1) == start + 7:
            yield from answer_spans(title[1], text, title.end())
        elif (alone := compiled(_ALONE).match(text, end + 1, end + 400)) and compiled(_LABEL).fullmatch(line):
            if _fits(word := alone[1].rstrip(".*"), rule := _named(line)):
                yield alone.start(1), alone.start(1) + len(word), rule
        elif separator := next((sign for sign in "|\t," if sign in line), ""):
            spans, covered = _table(text, line.split(separator), separator, end + 1)
            yield from spans


def _table(text: str, headings: list[str], separator: str, start: int) -> tuple[list[Span], int]:
    """The secrets in the rows from `start`, and where those rows end."""
    rules = [_named(heading) if compiled(r"[^=(.]{2,24}").fullmatch(heading.strip()) else "" for heading in headings]
    spans = []
    is_table = any(rules) and (separator == "|" or all(map(str.strip, headings)))  # not a list with an item a line
    while is_table and len(cells := text[start : start + 1000].partition("\n")[0].split(separator)) == len(rules):
        for cell, rule in zip(cells, rules, strict=True):
            word = cell.strip(" \r`\"'")
            if rule and " " not in word and _fits(word, rule):
                spans.append((start + cell.index(word), start + cell.index(word) + len(word), rule))
            start += len(cell) + 1
    return spans, start - 1


def _named(lead: str) -> str:
    """The rule for the kind of secret that a label or a question names, or nothing."""
    if has(_NAMES_A_PASSWORD, lead):
        return "password"
    return "api-key" if has(_NAMES_A_KEY, lead) and not has(_IS_PUBLIC, lead) else ""


def _fits(word: str, rule: str) -> bool:
    """Whether a word looks like the kind of secret that `rule` names."""
    if rule == "password":
        return values.is_chosen(word) or values.is_numbered_word(word)
    return bool(rule) and (values.is_long_key(word) or values.is_generated_password(word))
