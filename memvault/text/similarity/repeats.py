"""Whether two texts are the same statement."""

import re
import unicodedata

_CLOSING = ".。!！;；,，"
_OPENING_WORD = re.compile(r"[A-Za-z]+(?=[ ,:']|[^\x00-\x7f])")
# Beside Chinese, after a comma and before a unit. Elsewhere a space can matter: `rm -r / tmp`.
_OPTIONAL_SPACE = re.compile(r" (?:(?=[^\x00-\x7f])|(?<=[^\x00-\x7f] )|(?<=[\d,;] )(?=[A-Za-z%]))")


def is_repeat(one: str, other: str) -> bool:
    """Whether they are the same text, apart from spacing, closing punctuation and the capital that opens a sentence."""
    return repeat_key(one) == repeat_key(other)


def repeat_key(text: str) -> str:
    """What a text shares with all its repeats and with nothing else, for use in sets and dictionaries."""
    line = unicodedata.normalize("NFC", " ".join(text.split()))
    bare = line.rstrip(_CLOSING)
    if bare and bare[-1] not in " /":  # the dots of `git add .` and `go test ./...` close nothing
        line = bare
    if (opening := _OPENING_WORD.match(line)) and opening[0].istitle():
        line = line[0].lower() + line[1:]
    return _OPTIONAL_SPACE.sub("", line)
