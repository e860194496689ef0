"""Whether two texts are the same statement."""

import re
import unicodedata

_CLOSING = ".。!！;；,，"
_SPACE_BESIDE_WIDE = re.compile(r" (?=[^\x00-\u2e7f])|(?<=[^\x00-\u2e7f]) ")


def is_repeat(one: str, other: str) -> bool:
    """Whether they are the same text, apart from spacing, closing punctuation and the capital that opens a sentence."""
    return repeat_key(one) == repeat_key(other)


def repeat_key(text: str) -> str:
    """What a text shares with all its repeats and with nothing else, for use in sets and dictionaries."""
    line = " ".join(text.split())
    if not line.isascii():
        line = _SPACE_BESIDE_WIDE.sub("", unicodedata.normalize("NFC", line))
    bare = line.rstrip(_CLOSING)
    if bare and bare[-1] not in " /":  # the dots of `git add .` and `go test ./...` close nothing
        line = bare
    opening = line.partition(" ")[0].rstrip(",:").replace("'", "")
    return line[0].lower() + line[1:] if opening.isalpha() and opening.istitle() else line
