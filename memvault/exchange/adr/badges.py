"""Put into words a decision record's status that is shown as a picture."""

import re
from html import unescape
from urllib.parse import parse_qs, unquote

_PICTURE = re.compile(
    r"(?P<link>\[)?!\[(?P<alt>[^][]{0,200})\](?:\((?P<address>[^()]{0,500})\)|\[(?P<name>[^][]{0,200})\])?"
    r"(?(link)\](?:\([^()]{0,500}\)|\[[^][]{0,200}\]))|<img\s(?P<attributes>[^<>]{0,800})>"
)
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^][\n]{1,200})\]: *<?([^\s>]+).*")


def with_badges_in_words(text: str, label: str) -> str:
    """The text with each badge whose label matches, or that has none, as its message. Other pictures go."""
    if "![" not in text and "<img" not in text:
        return text
    addresses = {name.lower(): address for name, address in _DEFINITION.findall(text)}

    def read(picture: re.Match[str]) -> tuple[str, str]:
        attributes = dict(re.findall(r"""\b(src|alt)=["']([^"']*)""", picture["attributes"] or ""))
        alt = picture["alt"] or attributes.get("alt", "")
        address = picture["address"] or attributes.get("src") or addresses.get((picture["name"] or alt).lower(), "")
        name, message = _in_address(unescape(address).strip("<>").partition(" ")[0])
        if message and (not name or re.fullmatch(label, name, re.IGNORECASE)):
            return name, message
        said = re.fullmatch(rf"({label})[-:： ]+(?!badge)(.+)", alt, re.IGNORECASE)
        return (said[1], said[2]) if said and not message else ("", "")

    def in_words(line: str) -> str:
        badges = [badge for badge in map(read, _PICTURE.finditer(line)) if badge[1]]
        if badges and not re.search(r"[\w|#]", re.sub(r"<[^<>]*>", "", _PICTURE.sub("", line))):
            return "\n".join(": ".join(filter(None, badge)) for badge in badges)
        frame = "({})" if line.startswith("# ") else "{}"
        return _PICTURE.sub(lambda picture: frame.format(words) if (words := read(picture)[1]) else "", line)

    return "\n".join(map(in_words, text.split("\n")))


def _in_address(address: str) -> tuple[str, str]:
    """A badge's label and message, as shields.io and badgen.net spell them."""
    path, _, query = address.partition("?")
    options = {key: values[0] for key, values in parse_qs(query).items()}
    spelled = path.partition("/badge/")[2]
    parts = spelled.split("/")[:2] if "/" in spelled else re.split(r"(?<!-)-(?!-)", spelled)[:-1]
    *_, name, message = "", "", *(unquote(part).replace("--", "-").replace("_", " ") for part in parts)
    return options.get("label", name), options.get("message", message)
