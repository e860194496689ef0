"""Bytes into JSON records, in bounded memory."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any, Literal

import orjson

from memvault.errors import InvalidInputError

MEGABYTE = 1 << 20
LINE_LIMIT = 16 * MEGABYTE
DOCUMENT_LIMIT = 64 * MEGABYTE  # one conversation of a JSON export

Record = dict[str, Any]
Shape = Literal["jsonl", "json", "html", "zip", "zstd", "binary", "text"]

_BLOCK = 1 << 16
_HEAD_LINES = 20  # a stream's shape is told from so many lines
_OBJECT_LINE = re.compile(rb'\s*\{\s*"')
_DOCUMENT = re.compile(rb'\s*(?:\[\s*\{\s*"|\[\s*\]\s*$|\{[ \t]*\r?\n\s*")')
_CR_RECORDS = re.compile(rb'\s*+\{\s*+"[^\r\n]*+\r++[ \t]*+\{')
_PAGE = re.compile(rb"\s*<(?:!doctype html|html)[\s>]", re.IGNORECASE)
_PAGE_DATA = re.compile(r"\bjsonData\s*=\s*(?=\[)")
_BETWEEN_DOCUMENTS = re.compile(r"[\s,\[\]]*")


def sniff(stream: IO[bytes]) -> tuple[Shape, IO[bytes]]:
    """What a stream holds, and the stream from its start again. It need not be seekable."""
    head = b""
    while head.count(b"\n") < _HEAD_LINES and len(head) < 4 * MEGABYTE and (block := stream.read(_BLOCK)):
        head += block
    return _shape(head.removeprefix(codecs.BOM_UTF8)), io.BufferedReader(_Rejoined(head, stream), _BLOCK)


def _shape(head: bytes) -> Shape:
    if head.startswith(b"PK\x03\x04"):
        return "zip"
    if head.startswith(b"\x28\xb5\x2f\xfd"):
        return "zstd"
    if _PAGE.match(head):
        return "html"
    if _DOCUMENT.match(head):
        return "json"
    if _CR_RECORDS.match(head):
        raise InvalidInputError("its lines end in a bare carriage return: save it with LF or CRLF line ends")
    filled = [line for line in head.split(b"\n", _HEAD_LINES)[:_HEAD_LINES] if line.strip()]
    if _OBJECT_LINE.match(head) or 2 * sum(line.startswith(b'{"') for line in filled) > len(filled):
        return "jsonl"
    return "binary" if any(b"\0" in line for line in filled) else "text"


class _Rejoined(io.RawIOBase):
    """The bytes that were taken from a stream, and then the rest of it."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def unpacked(stream: IO[bytes]) -> IO[bytes]:
    """The content of a zstd stream. Reading it may raise ZstdError."""
    import zstandard

    return zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)


def lines(stream: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each line and its size. One that is longer than LINE_LIMIT comes as a short, malformed one."""
    while line := stream.readline(LINE_LIMIT):
        size = len(line)
        while len(line) == LINE_LIMIT and not line.endswith(b"\n"):
            line = stream.readline(LINE_LIMIT)
            size += len(line)
        yield line if size == len(line) else b"?" + line[-1:], size


def parse(data: bytes) -> Record | None:
    """The object on a line, or None if the line holds anything else."""
    try:
        value = orjson.loads(data)
    except ValueError:  # orjson is quick but strict, and clients that cut a text short leave half a character
        try:
            value = json.loads(data.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None


def documents(stream: IO[bytes], *, in_page: bool = False) -> Iterator[tuple[int, Record | None]]:
    """The objects of a JSON document or array, one at a time, each with its first line. None ends a damaged one.

    With `in_page`, they are those of the array in the script of ChatGPT's chat.html.
    """
    text, decoder = io.TextIOWrapper(stream, "utf-8-sig", errors="replace"), json.JSONDecoder()
    buffer, position, number, more = _page_data(text) if in_page else "", 0, 1, True
    while True:
        gap = _BETWEEN_DOCUMENTS.match(buffer, position)
        start = gap.end() if gap else position
        number += buffer.count("\n", position, start)
        if in_page and "]" in buffer[position:start]:
            return
        try:
            value, position = decoder.raw_decode(buffer, start)
        except (ValueError, RecursionError):
            buffer, position = buffer[start:], 0
            if not more:
                break
            if len(buffer) > DOCUMENT_LIMIT:
                raise InvalidInputError(
                    f"the JSON at line {number} is damaged or longer than {DOCUMENT_LIMIT // MEGABYTE} MB: "
                    "remove that conversation from the file"
                ) from None
            addition = text.read(max(MEGABYTE, len(buffer)))  # doubling keeps the retries linear
            buffer, more = buffer + addition, bool(addition)
        else:
            yield number, value if isinstance(value, dict) else None
            number += buffer.count("\n", start, position)
    if buffer:
        yield number, None


def _page_data(page: IO[str]) -> str:
    """Read up to the line in which the array begins, and return that line from there on."""
    while line := page.readline(MEGABYTE):
        if found := _PAGE_DATA.search(line):
            return line[found.end() :]
    raise InvalidInputError("this web page is not the chat.html of a ChatGPT export: save its text as a text file")
