"""The only module that knows Whoosh. It writes an index of ready-made terms once, and reads it back."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from whoosh import fields, formats
from whoosh.codec.whoosh3 import W3Codec
from whoosh.filedb.filestore import FileStorage
from whoosh.reading import TermNotFound

_FIELD = "terms"


class _CountedTerms(fields.FieldType):  # type: ignore[misc]
    """A field whose value is each term with its weighted count."""

    def __init__(self) -> None:
        super().__init__(formats.Existence(), analyzer=None)

    def index(self, value: Mapping[str, float], **_: Any) -> Iterator[tuple[bytes, int, float, bytes]]:
        return ((term.encode(), 1, count, b"") for term, count in value.items())


def write(folder: Path, documents: Iterable[Mapping[str, float]]) -> None:
    """Make an index in a new folder. Documents are numbered from 0."""
    folder.mkdir(parents=True)
    index = FileStorage(str(folder)).create_index(fields.Schema(**{_FIELD: _CountedTerms()}))
    with index.writer(codec=W3Codec(blocklimit=4096, compression=0)) as writer:
        for counts in documents:
            writer.add_document(**{_FIELD: counts})


class PostingsReader:
    """An open index."""

    def __init__(self, folder: Path) -> None:
        # A mapped file that is cut short kills the process.
        self._reader = FileStorage(str(folder), readonly=True, supports_mmap=False).open_index().reader()

    def postings(self, term: str) -> list[tuple[int, float]]:
        """Each document that holds a term, with the term's weighted count."""
        try:
            matcher = self._reader.postings(_FIELD, term)
        except TermNotFound:
            return []
        found, is_active, number, count, advance = [], matcher.is_active, matcher.id, matcher.weight, matcher.next
        while is_active():
            found.append((number(), count()))
            advance()
        return found

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        """The first terms, in alphabetical order, that start so."""
        return [term.decode() for term in islice(self._reader.expand_prefix(_FIELD, prefix), limit)]

    def close(self) -> None:
        """Let go of the files."""
        self._reader.close()
