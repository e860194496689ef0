"""For phrasings that no rule lists: a value near a word for a secret, judged by its look and its place in the sentence.

The less a value looks like a secret, the more its surroundings must say.
"""

import re
from collections.abc import Iterator

from memvault.secrets import values
from memvault.secrets.grammar import KEY_WORD, NAMING, OPENING, PASSWORD_WORD, PASSWORD_WORD_AS_HEAD, WORD_TRIGGERS
from memvault.secrets.rule import Span, compiled, has, words

_REACH = 100
TRIGGERS = frozenset(
    words(
        f"{WORD_TRIGGERS} auth login logon log+in log+on logged sign+in signin user account admin root ssh sudo sql"
        " connect unlock crypt wifi wi-fi +-u+ u/p 登 账 帐 帳 用户"
    )
)
# Words for getting into something.
_ENTERING = (
    r"(?<![a-z_])(?:log(?:ged)? ?[io]n|sign ?in|authenticat[a-z]+|ssh|sudo|unlock[a-z]*|(?:en|de)crypt[a-z]*|wi-?fi)"
    r"(?![a-z_])|登[录陆入錄]|[加解]密"
)
_ACCOUNT_WORD = (
    rf"{_ENTERING}|(?<![a-z])(?:auth|user(?:name)?|account|admin|root)(?![a-z])|connect|sql|(?:login|auth|credential)\("
    r"| -u |\bu/p\b|[账帐帳][号號户戶]|用户"
)
_KEYWORD = rf"{PASSWORD_WORD}|{KEY_WORD}|{_ACCOUNT_WORD}|(?:keys?|(?<![a-z])pass)(?![a-z])"
# A whole word with a digit in it. Quotes, brackets and commas part words; a slash or a dot does not.
_CHARACTER = r"[!#-&*+\--9?-Z\\^_a-z~]"
_WORD = rf"(?<!{_CHARACTER})(?={_CHARACTER}{{0,60}}?\d){_CHARACTER}{{6,200}}+"
_DIGIT_IN_A_WORD = r"\d(?:(?<=[A-Za-z!#$%&*@^]\d)|(?<=[A-Za-z][-_.]\d)|[A-Za-z])"
_WORTH_JUDGING = r"\A(?!.*/[a-z]{3,}/)(?=.*[A-Za-z].*[A-Za-z])(?!.*\.[a-z]{1,5}\Z)"  # no path, file, number or version
# Words before a value that looks random and is no secret, such as a commit or an id.
_NAMES_SOMETHING_PUBLIC = (
    r"(?i)(?<![a-z])(?:ids?|sha\d*|md5|(?<!_)pub|etag|jti|kms|rev|ref|salt|nonce|kid|ssh-\w+|h1)(?![a-z])|(?-i:[a-z]I[dD]\b)"
    r"|hash|pubkey|commit(?!ted)|digest|checksum|fingerprint|integrity|publi[cs]|cache|idempot|page|cursor|uuid|version|base64,"
    r"|primary|partition|trace|request(?!ed)|session|build(?!er)|fixed|revision|merged|提交|哈希|指纹|公钥|缓存|摘要|校验"
)
# Words and signs that present a value, as in "it is X" and "try X".
_HANDING = (
    r"(?i)(?:(?<![a-z])(?:is|was|be|are|it'?s|to|now|still|just|use|using|try|type|enter|with|reads|equals|remains)"
    rf"|[:=：→>/,，–—-]|[是为為用成试試填入打]){OPENING}"
)
# An account just before the value, as in "admin / X" and "-u bob -p X".
_AFTER_AN_ACCOUNT = (
    r"""(?:[\w"'`] ?/ |\w:|["'], ?(?=["'])|\s-(?:[uUl]|-user)\b.*\s-[pPwaAX] |/p:|\bp: """
    rf"|(?:(?:\buser(?:name)?:?|\s-u|账号|用户名) ?[\w.@-]+|\badmin|\broot)(?: |[,，] ?)){OPENING}"
)
# In "the key for the ops account: X", X is the key, although "account" stands just before it.
_STATES_IT = rf"(?:{PASSWORD_WORD}|{KEY_WORD})(?: [a-z]+)? (?:for|of|on|to) [^.,;:]{{1,60}}(?: is|:){OPENING}"
# Words that make a value the means of doing something, as in "log in with X".
_AS_A_MEANS = (
    rf"(?:(?<![a-z])(?:with|using|use|type|enter|and|then|wants|needs|takes|accepts|expects)\s|[用入和]){OPENING}"
)
_ENDS_A_CLAUSE = r"""["'`*”’」)]*(?:\s*\Z|[,;.!?\n]| ?[^\0-~]| [(-]| (?:and|but|or|for|now|if|when|until|so|on|at)\b)"""


def spans(text: str, lowered: str, places: list[int]) -> Iterator[Span]:
    """The values that share a line with a word for a secret, at one of `places`, and are taken for that secret."""
    covered = 0
    for place in places:
        if place + _REACH // 2 < covered:
            continue
        start, end = _surroundings(text, place, place)
        start, covered = max(start, covered), end
        if not compiled(_DIGIT_IN_A_WORD).search(text, start, end + 40):
            continue
        # A word that starts within reach is read to its end.
        for match in compiled(_WORD).finditer(text, start, end if text[end : end + 1] == "\n" else end + 200):
            if match.start() < end and (span := _judged(text, lowered, match.start(), match[0].rstrip(".?"))):
                yield span


def _surroundings(text: str, start: int, end: int) -> tuple[int, int]:
    """The part of the line that is within reach."""
    first, line_end = max(start - _REACH, 0), text.find("\n", end, end + _REACH)
    return max(first, text.rfind("\n", first, start) + 1), line_end if line_end >= 0 else end + _REACH


def _judged(text: str, lowered: str, start: int, word: str) -> Span | None:
    """The secret in the word at `start`, if its look and its line say that it holds one."""
    if word.startswith("**"):
        start, word = start + 2, word[2:].removesuffix("**")
    if not has(_WORTH_JUDGING, word):
        return None
    first, last = _surroundings(text, start, start + len(word))
    if pair := _pair(word, text[first:start]):
        start, word = start + pair.start(1), pair[1]
    end = start + len(word)
    before, around = text[first:start], f"{lowered[first:start]} {lowered[end:last]}"
    if not ((values.is_password(word) or values.is_long_key(word)) and has(_KEYWORD, around)):
        return None
    reach = 15 if has(PASSWORD_WORD_AS_HEAD, lowered[first:start]) else 40
    if has(_NAMES_SOMETHING_PUBLIC, before[-reach:]) and not has(r"[!$&*^]", word):
        return None
    if _is_key(word, before, text[end:last], around):
        return start, end, "api-key"
    return (start, end, "password") if _is_password(word, before, text[end:last], around, bool(pair)) else None


def _pair(word: str, before: str) -> re.Match[str] | None:
    """The password in a word such as `scott/X@db` or `bob%X`. A lower-case `a/b` is more often a path or a branch."""
    pair = compiled(r"(?:[A-Za-z][\w.@\\-]{0,40}[/%]|-[pPw])(.{6,}?)(?:@[a-z][\w./-]*|@//.*)?").fullmatch(word)
    if not pair or not values.is_chosen(pair[1]) or values.is_plainly_generated(word):
        return None
    is_path = has(r"\A(?!(?:root|admin|sa|user|guest|postgres|demo)\d*/)[a-z0-9_.-]+/[a-z0-9_.-]+\Z", word)
    return pair if not is_path or has(rf"(?:{PASSWORD_WORD})\W{{1,3}}\Z", before.lower()) else None


def _is_key(word: str, before: str, after: str, around: str) -> bool:
    if values.is_plainly_generated(word) or (has(r"\A(?:[0-9a-f]{32}|[0-9a-f]{48})\Z", word) and values.is_key(word)):
        return has(rf"{PASSWORD_WORD}|{KEY_WORD}|{_ENTERING}|(?:keys?|auth)(?![a-z])", around)
    # It might be a commit, a hash or an id, so the sentence must speak of a key and hand the value over.
    is_one_run = has(r"\A(?:[\w+]{20,}|[0-9a-fA-F-]{32,}|[A-Z0-9]{4,6}(?:-[A-Z0-9]{4,6}){2,})\Z", word)
    if not (is_one_run and values.is_key(word)) or _is_a_name(before):
        return False
    if has(rf"login{OPENING}", before):  # as the command's argument
        return True
    is_given = has(f"{KEY_WORD}|{PASSWORD_WORD}", before.lower()) or not has(r"\A[0-9a-f-]+\Z", word)
    is_given |= has(r"""\A["'`]?,? ?(?:(?:is|as|in|into|for|which|that)\b|[是作当就])""", after)
    is_position = has(r"(?i)(?:page|next|sync|lock).?token", before)
    return is_given and not is_position and has(rf"{PASSWORD_WORD}|{KEY_WORD}", around)


def _is_a_name(before: str) -> bool:
    return has(NAMING, before) and not has(_STATES_IT, before.lower())


def _is_password(word: str, before: str, after: str, around: str, is_paired: bool) -> bool:
    if values.is_generated_password(word):
        return True
    if not values.is_password(word) or (not is_paired and _is_a_name(before)):
        return False
    is_handed_over = has(_HANDING, before) and compiled(_ENDS_A_CLAUSE).match(after) is not None
    if values.is_chosen(word):
        return (
            has(PASSWORD_WORD if is_handed_over else PASSWORD_WORD_AS_HEAD, around)
            or ((is_paired or has(_AFTER_AN_ACCOUNT, before)) and has(f"{_ACCOUNT_WORD}|{PASSWORD_WORD}", around))
            or (has(rf"(?i)secret(?: is|:)?{OPENING}", before) and "-" not in word)
            or (has(_AS_A_MEANS, before) and has(_ENTERING, around))
        )
    if not values.is_numbered_word(word):
        return False
    if has(r"\s-[uU] .*\s-[pP] " + OPENING, before):
        return True
    if not compiled(_ENDS_A_CLAUSE).match(after):
        return False
    sentence = compiled(r"[.!] (?!it\b)|[。！]").split(before.lower())[-1]
    is_second = has(rf"\w / {OPENING}", before) or (has(_AS_A_MEANS, before) and word[0].islower())
    return (has(PASSWORD_WORD_AS_HEAD, sentence) and (is_handed_over or is_second or not word.istitle())) or (
        is_second and has(rf"{_ENTERING}|(?:admin|root) /", around)
    )
