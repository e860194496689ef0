"""Plain text and Markdown: a conversation with speaker labels, or notes."""

import re
from collections.abc import Iterator
from typing import IO

from memvault.capture.dialogue import PASTE_CLOSE, PASTE_OPEN, Kind
from memvault.capture.sources.collector import Collector, Place
from memvault.capture.sources.fields import digest
from memvault.capture.sources.pastes import mark_pastes
from memvault.capture.sources.streams import MEGABYTE
from memvault.errors import InvalidInputError

TEXT_LIMIT = 10 * MEGABYTE
_PASSAGE_LENGTH = 2000

_PERSON = "user|human|me|you|you said|prompt|用户|我"
_AGENT = "assistant|claude(?: code)?|chatgpt(?: said)?|gpt|gemini|codex|ai|agent|助手|助理"
_NAME = rf"(?:(?P<person>{_PERSON})|{_AGENT})"
_LABEL = re.compile(
    rf"^[ \t]*(?:\[[\d:/ T-]{{4,25}}\] ?)?(?P<heading>#{{1,6}} +)?(?P<bold>\*\*|__|\[)?{_NAME}"
    r"(?:(?:\*\*|__|\])?[ \t]*[:：](?:\*\*|__)?|(?(heading)(?:\*\*)?|(?(bold)(?:\*\*|__|\])|(?!)))[ \t]*$)[ \t]*",
    re.IGNORECASE | re.MULTILINE,
)
_TERMINAL_LABEL = re.compile(r"^(?:(?P<person>[>❯])|[⏺●]) ", re.MULTILINE)  # Claude Code's /export
_TERMINAL_TOOL = re.compile(r"\A[\w -]{1,40}\(.*|^ +⎿.*", re.DOTALL | re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w -].*\n){1,50}?---\n")
_PASSAGE_END = re.compile(rf"{PASTE_OPEN}.*?{PASTE_CLOSE}|(\n[ \t]*\n(?![-*+] |\d+\. )|\n(?=#))|(\n)", re.DOTALL)

Passage = tuple[Kind, int, str]  # with its first line


def read_plain(stream: IO[bytes], out: Collector) -> None:
    """Report a text's turns. Ids come from the content, so a file that grew or moved yields the same ones."""
    raw = _decode(stream.read(TEXT_LIMIT + 1))
    out.learn(raw, from_person=True)
    text = out.clean(raw)  # as a whole: a private span or a key may cross passages
    conversation = previous = ""
    for kind, line, passage in _spoken(text) or _notes(text):
        if not passage.strip():
            continue
        conversation = conversation or digest(passage.strip())
        turn = digest(kind, passage.strip(), previous)
        out.place = Place("text", conversation, turn, line)
        if kind == "note":
            out.say_cleaned(kind, passage)
        else:
            out.say(kind, passage)
            previous = turn  # the same "yes" means something else after another proposal


def _decode(data: bytes) -> str:
    if len(data) > TEXT_LIMIT:
        raise InvalidInputError(f"the text is longer than {TEXT_LIMIT // MEGABYTE} MB: split it")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInputError("this is not UTF-8 text: save it as UTF-8") from None


def _spoken(text: str) -> list[Passage]:
    """The messages of a labelled conversation; none if the text isn't one."""
    labels = list(_LABEL.finditer(text))
    from_terminal = {bool(label["person"]) for label in _TERMINAL_LABEL.finditer(text)} == {True, False}
    if from_terminal:
        labels = list(_TERMINAL_LABEL.finditer(text))
    elif len({bool(label["person"]) for label in labels}) < 2 and not _LABEL.match(text.lstrip("\n")):
        return []
    passages: list[Passage] = []
    line, counted = 1, 0
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), len(text)], strict=True):
        line, counted = line + text.count("\n", counted, label.start()), label.start()
        message = text[label.end() : end]
        if from_terminal:
            message = _TERMINAL_TOOL.sub("", message).replace("\n  ", "\n")
        passages.append(("prompt" if label["person"] else "reply", line, message.strip().removesuffix("---")))
    return passages


def _notes(text: str) -> Iterator[Passage]:
    """Paragraphs, each with the heading above it and the list below. Lines are counted after pastes were shortened."""
    text = _FRONT_MATTER.sub(lambda header: "\n" * header[0].count("\n"), text)
    line = 1 + len(text) - len(text.lstrip("\n"))
    text = mark_pastes(text, whole_documents=False)
    start = 0
    for gap in _PASSAGE_END.finditer(text + "\n\n"):
        if gap[1] or (gap[2] and gap.start() - start > _PASSAGE_LENGTH):
            passage = text[start : gap.start()]
            only_heading = passage.lstrip().startswith("#") and "\n" not in passage.strip()
            if not only_heading or gap.end() > len(text):
                yield "note", line, passage
                line, start = line + text.count("\n", start, gap.end()), gap.end()
