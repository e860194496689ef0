"""Bytes into JSON records, in bounded memory."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, Any, Literal, NamedTuple, cast

import jiter

from memvault.errors import InvalidInputError

MEGABYTE = 1 << 20
LINE_LIMIT = 16 * MEGABYTE
DOCUMENT_LIMIT = 64 * MEGABYTE  # one conversation of a JSON export
ZSTD = b"\x28\xb5\x2f\xfd"  # how such a file begins

Record = dict[str, Any]
Shape = Literal["jsonl", "json", "html", "zip", "zstd", "binary", "text"]

_SNIFFED_LINES = 20
_OBJECT_LINE = re.compile(rb'\s*\{\s*"')
_DOCUMENT = re.compile(rb'\s*(?:\[\s*\{\s*"|\[\s*\]\s*$|\{[ \t]*\r?\n\s*")')
_CR_RECORDS = re.compile(rb'\s*+\{\s*+"[^\r\n]*+\r++[ \t]*+\{')
_PAGE = re.compile(rb"\s*<(?:!doctype html|html)[\s>]", re.IGNORECASE)
_PAGE_DATA = re.compile(rb"\bjsonData\s*=\s*(?=\[)")
_BETWEEN_DOCUMENTS = re.compile(r"[\s,\[\]]*")


class Line(NamedTuple):
    """One line of JSONL. `data` is None when it is longer than LINE_LIMIT."""

    number: int
    start: int
    end: int
    terminated: bool
    data: bytes | None


def sniff(stream: IO[bytes]) -> tuple[Shape, Iterator[bytes]]:
    """What a stream holds, and all its bytes in chunks that each end at a newline or after a megabyte."""
    chunks = iter(partial(stream.readline, MEGABYTE), b"")
    head: list[bytes] = []
    size = 0
    for chunk in chunks:
        head.append(chunk)
        size += len(chunk)
        if len(head) == _SNIFFED_LINES or size > 4 * MEGABYTE:
            break
    return _shape(b"".join(head).removeprefix(codecs.BOM_UTF8)), chain(head, chunks)


def _shape(head: bytes) -> Shape:
    if head.startswith(b"PK\x03\x04"):
        return "zip"
    if head.startswith(ZSTD):
        return "zstd"
    if _PAGE.match(head):
        return "html"
    if _DOCUMENT.match(head):
        return "json"
    if _CR_RECORDS.match(head):
        raise InvalidInputError("its lines end in a bare carriage return: save it with LF or CRLF line ends")
    filled = [line for line in head.split(b"\n") if line.strip()]
    if filled and (_OBJECT_LINE.match(head) or 2 * sum(line.startswith(b'{"') for line in filled) > len(filled)):
        return "jsonl"
    return "binary" if b"\0" in head else "text"


def decompressed(chunks: Iterator[bytes]) -> IO[bytes]:
    """The content of a zstd stream, unpacked as it is read."""
    import zstandard

    reader = zstandard.ZstdDecompressor().stream_reader(cast(IO[bytes], _Chunked(chunks)), read_across_frames=True)
    return io.BufferedReader(cast(io.RawIOBase, reader))


class _Chunked(NamedTuple):
    chunks: Iterator[bytes]

    def read(self, size: int) -> bytes:
        return next(self.chunks, b"")


def page_data(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """ChatGPT's chat.html, from where its script begins the array that conversations.json holds too."""
    for chunk in chunks:
        if found := _PAGE_DATA.search(chunk):
            return chain([chunk[found.end() :]], chunks)
    raise InvalidInputError("this web page is not the chat.html of a ChatGPT export: save its text as a text file")


def lines(chunks: Iterator[bytes]) -> Iterator[Line]:
    """Whole lines, with their numbers and byte positions."""
    number, start, end = 1, 0, 0
    parts: list[bytes] = []
    for chunk in chain(chunks, [b""]):
        end += len(chunk)
        if end - start == len(chunk) <= LINE_LIMIT and chunk.endswith(b"\n"):  # nearly every line is one chunk
            yield Line(number, start, end, True, chunk)
            number, start = number + 1, end
            continue
        fits = end - start <= LINE_LIMIT
        if fits:
            parts.append(chunk)
        terminated = chunk.endswith(b"\n")
        if terminated or (not chunk and end > start):
            data, parts = b"".join(parts) if fits else None, []
            yield Line(number, start, end, terminated, data)
            number, start = number + 1, end


def parse(data: bytes | None) -> Record | None:
    """The object on a line, or None if the line holds anything else."""
    try:
        value = jiter.from_json(data or b"", cache_mode="keys")
    except ValueError:  # jiter is quick but strict, and clients that cut a text short leave half a character
        try:
            value = json.loads((data or b"").decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None


def documents(chunks: Iterator[bytes], *, one_array: bool = False) -> Iterator[tuple[int, Record | None]]:
    """The objects of a JSON document or array, one at a time, each with its first line.

    None ends a damaged one. With `one_array`, whatever follows the array is ignored.
    """
    pieces = codecs.iterdecode(chunks, "utf-8-sig", errors="replace")
    decoder = json.JSONDecoder()
    buffer, position, number, more = "", 0, 1, True
    while True:
        gap = _BETWEEN_DOCUMENTS.match(buffer, position)
        start = gap.end() if gap else position
        number += buffer.count("\n", position, start)
        if one_array and "]" in buffer[position:start]:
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
            addition = _take(pieces, max(MEGABYTE, len(buffer)))  # doubling keeps the retries linear
            buffer, more = buffer + addition, bool(addition)
        else:
            yield number, value if isinstance(value, dict) else None
            number += buffer.count("\n", start, position)
    if buffer:
        yield number, None


def _take(pieces: Iterator[str], size: int) -> str:
    taken = []
    for piece in pieces:
        taken.append(piece)
        size -= len(piece)
        if size <= 0:
            break
    return "".join(taken)
