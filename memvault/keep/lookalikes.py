"""Find the few memories worth comparing with a text. `add` does this, so it scans the catalogue and opens no index."""

import json
import re

from memvault.index.filter import ACTIVE, Filter
from memvault.memory.record import Memory
from memvault.similarity import words
from memvault.store import Store

_MOST_PIECES = 16
_SIEVE_PIECES = 4
_MOST_MEMORIES = 40
_STEM_LENGTH = 5
_TITLE, _BODY = (f"json_extract(data, '$[{Memory._fields.index(field)}]')" for field in ("title", "body"))
_TEXT = f"lower({_TITLE} || ' ' || {_BODY})"


def lookalikes(store: Store, text: str, filter: Filter = ACTIVE) -> list[Memory]:
    """The memories that share most pieces of `text`, best first. Summaries are left out."""
    pieces = _pieces(text)
    # A lookalike has one of any few pieces, and looking for those in the raw JSON spares most rows the rest.
    # Numbers come last: they are what a correction changes, and a small one is in every row's dates.
    few = sorted(pieces, key=str.isdigit)[:: 2 if len(pieces) >= 2 * _SIEVE_PIECES else 1][:_SIEVE_PIECES]
    sieve = [f"%{json.dumps(piece)[1:-1]}%" for piece in few or [""]]
    shared = " + ".join(["0", *["(instr(text, ?) > 0)"] * len(pieces)])
    # "LIMIT -1" keeps SQLite from working out `text` again for each piece.
    sql = f"""SELECT row FROM (
            SELECT row, {shared} AS shared, abs(length(text) - ?) AS distance FROM (
                SELECT row, {_TEXT} AS text FROM content CROSS JOIN memory USING (row)
                WHERE ({" OR ".join(["data LIKE ?"] * len(sieve))}) AND type != 'summary' LIMIT -1) LIMIT -1)
        WHERE shared >= ? ORDER BY shared DESC, distance, row DESC LIMIT ?"""
    catalogue = store.catalogue
    rows = [row for (row,) in catalogue.query(sql, [*pieces, len(text), *sieve, len(pieces) // 3, _MOST_MEMORIES])]
    found = catalogue.load(rows, filter)
    return [found[row] for row in rows if row in found]


def _pieces(text: str) -> list[str]:
    """Numbers, the starts of the longest words, and letters of other scripts."""
    lowered = text[:2000].encode(errors="replace").lower().decode()  # only ASCII, as SQLite does it
    found = dict.fromkeys(re.findall(r"[0-9]+|[a-z]+|[^\W\x00-\x7f]", lowered))
    telling = sorted((piece for piece in found if words(piece)), key=lambda piece: (not piece.isdigit(), -len(piece)))
    return [piece[:_STEM_LENGTH] for piece in telling[:_MOST_PIECES]]
