"""Small operations on people's text, English or Chinese."""

import re
from functools import cache

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"  # for use inside [...]

_CONTROLS = [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0)]
_INVISIBLE = [*range(0x202A, 0x202F), *range(0x2066, 0x206A), *range(0xE0000, 0xE0080)]  # bidi overrides, tag letters
_UNPRINTABLE = dict.fromkeys([*_CONTROLS, *_INVISIBLE])


def count_tokens(text: str) -> int:
    """A cautious estimate: four ASCII characters to a token, and a token for each other character."""
    ascii_length = len(text.encode("ascii", errors="ignore"))
    return (ascii_length + 3) // 4 + len(text) - ascii_length


def one_line(text: str, width: int | None = None) -> str:
    """The text on one line. If it is longer than `width`, it ends at a word with an ellipsis."""
    line = " ".join(text.split())
    if width is None or len(line) <= width:
        return line
    cut = line[: width - 1]
    last_space = line.rfind(" ", width * 2 // 3, width)
    return (cut[:last_space] if last_space > 0 else cut).rstrip(" ,;:，、；：") + "…"


def both_ends(text: str, each: int, gap: str = "\n") -> str:
    """The text or, if it is longer, so many characters from each of its ends."""
    return text if len(text) <= 2 * each else f"{text[:each]}{gap}{text[-each:]}"


def printable(text: str) -> str:
    """The text without characters that steer a terminal or hide from the reader. Tabs and newlines stay."""
    if text.replace("\n", "").isprintable():
        return text
    return without_colours(text).translate(_UNPRINTABLE).encode(errors="replace").decode()


def without_colours(text: str) -> str:
    """Text pasted or piped from a terminal, without its colour codes."""
    return re.sub(r"\x1b\[[0-9;:]*[mK]", "", text) if "\x1b" in text else text


def has_cjk(text: str) -> bool:
    """Whether the text holds Chinese, Japanese or Korean."""
    return not text.isascii() and max(text) >= CJK[0] and _cjk().search(text) is not None


def plural(count: int, noun: str) -> str:
    """A count with its noun: "1 memory", "2 memories"."""
    if count == 1:
        return f"1 {noun}"
    consonant_then_y = noun.endswith("y") and noun[-2] not in "aeiou"
    return f"{count} {noun[:-1]}ies" if consonant_then_y else f"{count} {noun}s"


@cache
def _cjk() -> re.Pattern[str]:
    return re.compile(f"[{CJK}]")  # compiling so wide a class takes milliseconds
