"""For phrasings that no rule lists: a value that is plainly generated, in a sentence that speaks of a secret."""

from collections.abc import Iterator

from memvault.secrets import values
from memvault.secrets.rule import Span, compiled, positions

_REACH = 90
_TRIGGERS = ("pass", "pwd", "cred", "login", "log in", "sign in", "secret", "token", "key", "auth")
_ZH_TRIGGERS = ("密码", "密碼", "口令", "登录", "密钥", "秘钥", "密鑰", "金鑰", "令牌", "凭证")
_KEYWORD = (
    r"(?:pass(?:words?|wd|phrase|code)|(?<![a-z])pass|pwd|cred(?:ential)?s?|log ?in|sign in|secrets?|tokens?|keys?"
    r"|(?<![a-z])auth)(?![a-z])|[^ -~]"
)
_SENTENCE_END = r"[\n。！？]|[.!?] "
# A whole word with a digit in it. Quotes, brackets and commas part words; a slash or a dot does not.
_CHARACTER = r"[!#-&*+\--9?-Z\\^_a-z~]"
_WORD = rf"(?<!{_CHARACTER})(?={_CHARACTER}{{0,40}}?\d){_CHARACTER}{{10,200}}+"
_NAMES_SOMETHING_PUBLIC = (
    r"(?i)(?<![a-z])(?:ids?|sha\d*|md5|pub|etag|rev|ref|salt|nonce|kid|ssh-\w+|h1)(?![a-z])|(?-i:[a-z]I[dD]\b)"
    r"|hash|pubkey|commit|digest|checksum|fingerprint|integrity|publi[cs]|cache|idempot|page|cursor|uuid|version|base64,"
    r"|primary|partition|trace|request|session|build|fixed|提交|哈希|指纹|公钥|缓存|摘要|校验"
)


def nearby_spans(text: str, lowered: str) -> Iterator[Span]:
    """The generated values that share a sentence with a word for a secret."""
    if not any(map(text.__contains__, "0123456789")):
        return
    triggers = filter(lowered.__contains__, _TRIGGERS if text.isascii() else _TRIGGERS + _ZH_TRIGGERS)
    covered = 0
    for place in sorted(place for trigger in triggers for place in positions(lowered, trigger)):
        if place < covered or not compiled(_KEYWORD).match(lowered, place):
            continue
        start, end = _sentence(text, place)
        start, covered = max(start, covered), end
        if not compiled(r"\d").search(text, start, end):
            continue
        # A word that starts in the sentence is read to its end.
        for match in compiled(_WORD).finditer(text, start, end if text[end : end + 1] == "\n" else end + 200):
            word = match[0].rstrip(".?")
            if match.start() < end and (rule := _rule_for(word)) and not _is_public(text, match.start()):
                yield match.start(), match.start() + len(word), rule


def _sentence(text: str, place: int) -> tuple[int, int]:
    ends = compiled(_SENTENCE_END)
    start = max(place - _REACH, text.rfind("\n", max(place - _REACH, 0), place) + 1)
    for earlier in ends.finditer(text, start, place):
        start = earlier.end()
    later = ends.search(text, place, place + _REACH)
    return start, later.start() if later else place + _REACH


def _rule_for(word: str) -> str | None:
    if values.is_generated_password(word):
        return "password"
    is_hex = compiled(r"[0-9a-f]{32}|[0-9a-f]{48}").fullmatch(word)  # the lengths of no commit and of no SHA-256
    return "api-key" if (is_hex and values.is_key(word)) or values.is_plainly_generated(word) else None


def _is_public(text: str, start: int) -> bool:
    before = text[max(start - 40, 0) : start].rpartition("\n")[2]
    return compiled(_NAMES_SOMETHING_PUBLIC).search(before) is not None
