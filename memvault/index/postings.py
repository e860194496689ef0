"""The only module that knows Whoosh. It writes an index of ready-made terms once, and reads it back."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from whoosh import fields, formats
from whoosh.codec.whoosh3 import W3Codec
from whoosh.filedb.filestore import FileStorage
from whoosh.reading import TermNotFound

from memvault.index.terms import plain_words

_FIELD = "terms"
_WORDS = "words.txt"  # walking Whoosh's own list of terms takes a hundred times as long as searching this


class _CountedTerms(fields.FieldType):  # type: ignore[misc]
    """A field whose value is each term with its weighted count."""

    def __init__(self) -> None:
        super().__init__(formats.Existence(), analyzer=None)

    def index(self, value: Mapping[str, float], **_: Any) -> Iterator[tuple[bytes, int, float, bytes]]:
        return ((term.encode(), 1, count, b"") for term, count in value.items())


def write(folder: Path, documents: Sequence[Mapping[str, float]]) -> None:
    """Make an index in a new folder. Documents are numbered from 0."""
    folder.mkdir(parents=True)
    index = FileStorage(str(folder)).create_index(fields.Schema(**{_FIELD: _CountedTerms()}))
    with index.writer(codec=W3Codec(blocklimit=4096, compression=0, inlinelimit=0)) as writer:
        for counts in documents:
            writer.add_document(**{_FIELD: counts})
    (folder / _WORDS).write_text("\n".join(plain_words(documents)), encoding="utf-8")


class PostingsReader:
    """An open index."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # A mapped file that is cut short kills the process.
        self._reader = FileStorage(str(folder), readonly=True, supports_mmap=False).open_index().reader()

    def postings(self, term: str) -> tuple[list[int], list[float]]:
        """The documents that hold a term, and the term's weighted count in each."""
        numbers, counts = list[int](), list[float]()
        with suppress(TermNotFound):
            matcher = self._reader.postings(_FIELD, term)
            while matcher.is_active():
                matcher.id(), matcher.weight()  # these decode the block, which Whoosh gives only a posting at a time
                numbers += matcher._ids
                counts += matcher._weights
                matcher.skip_to(matcher.block_max_id() + 1)
        return numbers, counts

    @cached_property
    def words(self) -> list[str]:
        """Its plain words, in alphabetical order."""
        return (self._folder / _WORDS).read_text(encoding="utf-8").split()

    def close(self) -> None:
        """Let go of the files."""
        self._reader.close()
