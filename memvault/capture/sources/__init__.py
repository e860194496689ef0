"""Reading transcripts, exports and plain text into dialogue. The format is told by content, never by file name."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, BinaryIO

from memvault.capture.dialogue import Dialogue, Reading
from memvault.capture.sources.claude_code import ClaudeCode
from memvault.capture.sources.codex import Codex
from memvault.capture.sources.collector import Collector, TranscriptReader
from memvault.capture.sources.exports import ChatGpt, ClaudeAi, Messages
from memvault.capture.sources.gemini import Gemini
from memvault.capture.sources.plain import read_plain
from memvault.capture.sources.streams import (
    LINE_LIMIT,
    ZSTD,
    Line,
    Record,
    decompressed,
    documents,
    lines,
    page_data,
    parse,
    sniff,
)
from memvault.errors import InvalidInputError
from memvault.secrets import Scanner

__all__ = ["first_record", "read_file", "read_stream"]

_READERS: tuple[type[TranscriptReader], ...] = (Gemini, Codex, ClaudeAi, ChatGpt, ClaudeCode, Messages)
_BUFFER = 1 << 18
_OVERLAP = 1 << 16  # bytes before the offset that are parsed again, for tool calls still waiting on their results
_EXPECTED = "give a Claude Code, Codex or Gemini CLI transcript, a claude.ai or ChatGPT export, or UTF-8 text"


def read_file(path: Path, scanner: Scanner, offset: int = 0, masked: Iterable[str] = ()) -> Reading:
    """The dialogue in a file, or what was appended after `offset`.

    The file is read whole if the offset no longer fits it, or if something new may undo what came before.
    """
    try:
        with path.open("rb", buffering=_BUFFER) as stream:
            collector = Collector(scanner, masked)
            reading = _read(stream, collector, offset if offset and _ends_a_line(stream, offset) else 0)
            if not (offset and collector.needs_whole):
                return reading
            stream.seek(0)
            return read_stream(stream, scanner)
    except OSError as error:
        raise InvalidInputError(f"can't read {path}: {error.strerror}") from None
    except InvalidInputError as error:
        raise InvalidInputError(f"{path.name}: {error}") from None


def read_stream(stream: BinaryIO, scanner: Scanner) -> Reading:
    """The dialogue in a binary stream, such as standard input."""
    return _read(stream, Collector(scanner), 0)


def first_record(path: Path) -> Record:
    """The first line of a JSON Lines file, compressed or not; empty if it can't be read."""
    import zstandard

    with suppress(OSError, zstandard.ZstdError), path.open("rb") as stream:
        unpacked = decompressed(iter(stream)) if stream.peek(4).startswith(ZSTD) else stream
        return parse(unpacked.readline(LINE_LIMIT)) or {}
    return {}


def _ends_a_line(stream: BinaryIO, offset: int) -> bool:
    stream.seek(offset - 1)
    around = stream.read(2)
    stream.seek(0)
    return b"\n" in around or around in (b"}", b"}\r")


def _read(stream: IO[bytes], collector: Collector, offset: int) -> Reading:
    shape, chunks = sniff(stream)
    if shape == "zip":
        return _read_zip(stream, collector.scanner)
    if shape == "zstd":
        return _read_zstd(chunks, collector)
    if shape == "binary":
        raise InvalidInputError(f"this is not UTF-8 text: {_EXPECTED}")
    source = _Source(collector)
    if shape == "html":
        return source.read_documents(documents(page_data(chunks), one_array=True))
    if shape == "jsonl":
        return source.read_lines(lines(chunks), offset)
    if shape == "json":
        return source.read_documents(documents(chunks))
    read_plain(chunks, source.collector)
    return source.collector.reading()


def _read_zstd(chunks: Iterator[bytes], collector: Collector) -> Reading:
    """Codex compresses its older rollouts. Such a file never grows, so there is no offset to resume from."""
    import zstandard

    try:
        shape, unpacked = sniff(decompressed(chunks))
        if shape != "jsonl":
            raise InvalidInputError("this zstd file is cut short or holds no transcript: unpack it with `zstd -d`")
        return _Source(collector).read_lines(lines(unpacked), 0, is_complete=True)._replace(offset=0)
    except zstandard.ZstdError:
        raise InvalidInputError("this zstd file is damaged: copy it again") from None


def _read_zip(stream: IO[bytes], scanner: Scanner) -> Reading:
    """The conversations in the archive that claude.ai or ChatGPT sends. Nothing is unpacked to disk."""
    import zipfile
    import zlib

    if not stream.seekable():
        raise InvalidInputError("a zip archive can't be read from a pipe: give its file name")
    conversations: list[Dialogue] = []
    skipped: list[int] = []
    try:
        with zipfile.ZipFile(stream) as archive:
            members = [name for name in archive.namelist() if Path(name).match("conversations*.json")]
            if not members:
                raise InvalidInputError(f"the archive holds no conversations.json: {_EXPECTED}")
            for name in members:
                with archive.open(name) as member:
                    reading = _Source(Collector(scanner)).read_documents(documents(sniff(member)[1]))
                conversations += reading.conversations
                skipped += reading.skipped
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InvalidInputError("the archive is damaged or encrypted: download it again, or unpack it") from None
    return Reading(tuple(conversations), skipped=tuple(skipped))


class _Source:
    """Hands records to the reader that recognised the first familiar one."""

    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self._reader: TranscriptReader | None = None
        self._saw_a_record = False
        self._skipped: list[int] = []

    def read_lines(self, source: Iterable[Line], offset: int, *, is_complete: bool = False) -> Reading:
        end = offset
        for line in source:
            if line.end < offset - _OVERLAP and self._can_resume():
                self._replay(line)
                end = line.end
                continue
            record = parse(line.data)
            if record is None and not (line.terminated or is_complete):
                if not self._saw_a_record:  # nothing at all could be read, which the user should hear of
                    return Reading((), skipped=(*self._skipped, line.number))
                break  # still being written
            end = line.end
            if record is not None or line.data is None or line.data.strip():
                self._feed(record, line.number, keep=line.start >= offset)
        return self._finish(end if self._can_resume() else 0)

    def read_documents(self, source: Iterable[tuple[int, Record | None]]) -> Reading:
        for number, record in source:
            self._feed(record, number, keep=True)
        return self._finish(0)

    def _can_resume(self) -> bool:
        return self._reader is not None and self._reader.appends

    def _replay(self, line: Line) -> None:
        """A line that was read before is parsed again only if later lines depend on it."""
        if self._reader and line.data and self._reader.has_context(line.data):
            self._feed(parse(line.data), line.number, keep=False)

    def _feed(self, record: Record | None, number: int, *, keep: bool) -> None:
        if record is None:
            if keep:
                self._skipped.append(number)
            return
        self._saw_a_record = True
        if self._reader is None:
            self._reader = next((kind(self.collector) for kind in _READERS if kind.recognises(record)), None)
        if self._reader:
            self.collector.muted = self._reader.appends and not keep
            self._reader.feed(record, number)

    def _finish(self, offset: int) -> Reading:
        if self._reader is None and self._saw_a_record:
            raise InvalidInputError(f"this JSON is not a conversation in a known format: {_EXPECTED}")
        if self._reader is None and self._skipped:
            raise InvalidInputError(f"the JSON is damaged at line {self._skipped[0]}: save or export it again")
        return self.collector.reading(offset, self._skipped)
