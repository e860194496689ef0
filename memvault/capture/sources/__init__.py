"""Reading transcripts, exports and plain text into dialogue. The format is told by content, never by file name."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from memvault.capture.dialogue import Reading
from memvault.capture.sources.claude_code import ClaudeCode
from memvault.capture.sources.codex import Codex
from memvault.capture.sources.collector import Collector, TranscriptReader
from memvault.capture.sources.exports import ChatGpt, ClaudeAi, Messages
from memvault.capture.sources.gemini import Gemini
from memvault.capture.sources.plain import read_plain
from memvault.capture.sources.streams import LINE_LIMIT, Record, documents, lines, parse, sniff, unpacked
from memvault.errors import InvalidInputError
from memvault.secrets import Scanner

__all__ = ["first_record", "read_file", "read_stream"]

_READERS: tuple[type[TranscriptReader], ...] = (Gemini, Codex, ClaudeAi, ChatGpt, ClaudeCode, Messages)
_OVERLAP = 1 << 16  # bytes before the offset that are parsed again, for tool calls still waiting on their results
_EXPECTED = "give a Claude Code, Codex or Gemini CLI transcript, a claude.ai or ChatGPT export, or UTF-8 text"


def read_file(path: Path, scanner: Scanner, offset: int = 0, masked: Iterable[str] = ()) -> Reading:
    """The dialogue in a file, or what was appended after `offset`.

    The file is read whole if the offset no longer fits it, or if something new may undo what came before.
    `masked` is that of the reading which gave the offset.
    """
    try:
        with path.open("rb") as stream:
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


def read_stream(stream: IO[bytes], scanner: Scanner) -> Reading:
    """The dialogue in a binary stream, such as standard input."""
    return _read(stream, Collector(scanner), 0)


def first_record(path: Path) -> Record:
    """The first line of a JSON Lines file, compressed or not; empty if it can't be read."""
    import zstandard

    with suppress(OSError, InvalidInputError, zstandard.ZstdError), path.open("rb") as file:
        shape, stream = sniff(file)
        return parse((sniff(unpacked(stream))[1] if shape == "zstd" else stream).readline(LINE_LIMIT)) or {}
    return {}


def _ends_a_line(stream: IO[bytes], offset: int) -> bool:
    stream.seek(offset - 1)
    around = stream.read(2)
    stream.seek(0)
    return b"\n" in around or around in (b"}", b"}\r")


def _read(given: IO[bytes], collector: Collector, offset: int) -> Reading:
    shape, stream = sniff(given)
    source = _Source(collector)
    if shape == "binary":
        raise InvalidInputError(f"this is not UTF-8 text: {_EXPECTED}")
    if shape == "jsonl":
        return source.reading(source.read_lines(stream, offset))
    if shape == "zip":
        source.read_zip(given)
    elif shape == "zstd":
        source.read_zstd(stream)
    elif shape == "text":
        read_plain(stream, collector)
    else:
        source.read_documents(documents(stream, in_page=shape == "html"))
    return source.reading()


class _Source:
    """Hands records to the reader that recognised the first familiar one."""

    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._reader: TranscriptReader | None = None
        self._saw_a_record = False
        self._skipped: list[int] = []
        self._is_cut_short = False  # the last line is still being written

    def read_lines(self, stream: IO[bytes], offset: int, *, is_complete: bool = False) -> int:
        """Read JSON Lines, keeping what follows `offset`. Returns the offset from which to resume."""
        end = 0
        for number, (line, size) in enumerate(lines(stream), 1):
            start, end = end, end + size
            if end < offset - _OVERLAP and self._reader and self._reader.can_skip(line):
                continue
            record = parse(line)
            if record is None and not (is_complete or line.endswith(b"\n")):
                self._is_cut_short, end = True, start
                if not self._saw_a_record:  # nothing at all could be read, which the user should hear of
                    self._skipped.append(number)
                break
            if record is not None or line.strip():
                self._feed(record, number, keep=start >= offset)
        return end if self._reader and self._reader.appends else 0

    def read_documents(self, records: Iterable[tuple[int, Record | None]]) -> None:
        for number, record in records:
            self._feed(record, number, keep=True)

    def read_zstd(self, stream: IO[bytes]) -> None:
        """Read one of the older rollouts that Codex has compressed."""
        import zstandard

        try:
            shape, content = sniff(unpacked(stream))
            if shape != "jsonl":
                raise InvalidInputError("this zstd file is cut short or holds no transcript: unpack it with `zstd -d`")
            self.read_lines(content, 0, is_complete=True)
        except zstandard.ZstdError:
            raise InvalidInputError("this zstd file is damaged: copy it again") from None

    def read_zip(self, stream: IO[bytes]) -> None:
        """Read the archive that claude.ai or ChatGPT sends. Nothing is unpacked to disk."""
        import zipfile
        import zlib

        if not stream.seekable():
            raise InvalidInputError("a zip archive can't be read from a pipe: give its file name")
        try:
            with zipfile.ZipFile(stream) as archive:
                members = [name for name in archive.namelist() if Path(name).match("conversations*.json")]
                if not members:
                    raise InvalidInputError(f"the archive holds no conversations.json: {_EXPECTED}")
                for name in members:
                    with archive.open(name) as member:
                        self.read_documents(documents(member))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise InvalidInputError("the archive is damaged or encrypted: download it again, or unpack it") from None

    def reading(self, offset: int = 0) -> Reading:
        """All that was read. Raises InvalidInputError if no reader knew any of it."""
        if self._reader is None and self._saw_a_record:
            raise InvalidInputError(f"this JSON is not a conversation in a known format: {_EXPECTED}")
        if self._reader is None and self._skipped and not self._is_cut_short:
            raise InvalidInputError(f"the JSON is damaged at line {self._skipped[0]}: save or export it again")
        return self._collector.reading(offset, self._skipped)

    def _feed(self, record: Record | None, number: int, *, keep: bool) -> None:
        if record is None:
            if keep:
                self._skipped.append(number)
            return
        self._saw_a_record = True
        if self._reader is None:
            self._reader = next((kind(self._collector) for kind in _READERS if kind.recognises(record)), None)
        if self._reader:
            self._collector.muted = self._reader.appends and not keep
            self._reader.feed(record, number)
