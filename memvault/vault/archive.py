"""The redacted dialogue that memories came from, and the quotation that each rests on. None of it is ever in git.

state/dialogue/NAME.jsonl    a conversation, one turn to a line
state/evidence/ID.json       a memory's quotation
"""

import hashlib
import heapq
import json
import math
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memvault.memory.record import Memory
from memvault.system import files
from memvault.text import one_line
from memvault.vault.sightings import open_sightings

if TYPE_CHECKING:
    from memvault.vault.store import Store

Record = dict[str, Any]  # a turn, as capture writes it: id, role, kind, text, time, conversation, agent and more

_LABELS = ("id", "role", "kind", "time", "conversation", "agent")  # the keys of a turn that hold nobody's words
_REQUIRED = {"id", "role", "kind", "text", "conversation"}
_SNIPPET_WIDTH = 240
_TURNS_BEFORE, _TURNS_AFTER = 2, 1
_SHORTEST_TRACE = 20  # bytes; a shorter quotation, such as "yes", is in unrelated turns too


class Evidence(NamedTuple):
    """The words that a memory was drawn from, and who said them when."""

    quote: str
    role: str = ""
    time: str = ""
    agent: str = ""
    conversation: str = ""
    turn: str = ""


class Said(NamedTuple):
    """One turn of a conversation."""

    role: str
    text: str
    time: str = ""


class Passage(NamedTuple):
    """A turn that answers a search."""

    conversation: str
    turn: str
    agent: str
    role: str
    time: str
    text: str
    snippet: str
    score: float


class Archive:
    """One project's archive. What it returns is masked by today's rules, which may be stricter than at capture."""

    def __init__(self, store: "Store") -> None:
        self._store = store
        self._dialogue = store.state / "dialogue"
        self._evidence = store.state / "evidence"

    def add(self, conversation: str, turns: Iterable[Record]) -> None:
        """Put turns into a conversation, in order of time. One with a known id replaces the earlier version."""
        with self._locked():
            file = self._file(conversation)
            merged = list({turn["id"]: turn for turn in (*_read(file), *turns)}.values())
            if all(turn.get("time") for turn in merged):
                merged.sort(key=lambda turn: (turn["time"], turn.get("line", 0)))
            _write(file, merged)

    def turns(self, conversation: str) -> list[Record]:
        """A conversation's turns, oldest first; none once retention has removed it."""
        return _read(self._file(conversation))

    def conversations(self) -> list[str]:
        """The id of every archived conversation."""
        return [turns[0]["conversation"] for turns in map(_read, self._files()) if turns]

    def keep_evidence(self, id: str, evidence: Evidence) -> None:
        """Save what a memory rests on. It outlives the conversation's archive."""
        files.write_json(self._evidence_file(id), evidence._asdict(), durable=False)

    def evidence(self, id: str) -> Evidence | None:
        """What the memory with this id rests on, if it was captured on this machine."""
        saved = files.read_json(self._evidence_file(id))
        if saved.keys() != set(Evidence._fields):
            return None
        return Evidence(**saved | {"quote": self._store.scanner.redact(saved["quote"])})

    def exchange(self, id: str) -> list[Said]:
        """The turns around the one that a memory was drawn from; only its quotation once those are gone."""
        evidence = self.evidence(id)
        if evidence is None:
            return []
        turns = [turn for turn in self.turns(evidence.conversation) if turn["text"].strip()]
        place = next((place for place, turn in enumerate(turns) if turn["id"] == evidence.turn), None)
        if place is None:
            return [Said(evidence.role, evidence.quote, evidence.time)]
        near = turns[max(0, place - _TURNS_BEFORE) : place + _TURNS_AFTER + 1]
        return [Said(turn["role"], self._store.scanner.redact(turn["text"]), turn.get("time", "")) for turn in near]

    def search(self, query: str, limit: int = 10) -> list[Passage]:
        """The turns that best match a plain-text query. Rare words count most, and newer turns win a tie."""
        from memvault.index.terms import terms
        from memvault.index.vocabulary import ENGLISH_STOPWORDS

        wanted = set(terms(query)) - set(terms(ENGLISH_STOPWORDS)) or set(terms(query))
        seen: set[str] = set()  # most words recur, so each is analysed once
        hits: dict[str, set[str]] = {}  # the wanted terms in a word
        matches, total = {}, 0
        for turn in (turn for file in self._files() for turn in _read(file)):
            words, total = turn["text"].split(), total + 1
            if not seen.issuperset(words):
                hits.update((word, found) for word in set(words) - seen if (found := wanted.intersection(terms(word))))
                seen.update(words)
            if matching := list(filter(hits.__contains__, reversed(words))):  # so that a term's first word is kept
                matches[turn["id"], turn["text"]] = turn, {term: word for word in matching for term in hits[word]}
        counts = Counter(term for _, found in matches.values() for term in found)
        weights = {term: math.log(1 + total / count) for term, count in counts.items()}
        scored = ((round(sum(map(weights.__getitem__, found)), 3), turn, found) for turn, found in matches.values())
        best = heapq.nlargest(limit, scored, key=lambda match: (match[0], match[1].get("time", "")))
        return [
            self._passage(turn, score, *min(found.items(), key=lambda hit: counts[hit[0]]))
            for score, turn, found in best
        ]

    def erase(self, memory: Memory) -> None:
        """Remove every trace of a memory: its evidence, conversation and sightings, and its words elsewhere.

        The whole conversation goes because replies restate things in other words.
        """
        evidence = self.evidence(memory.id)
        traces = {plain(memory.body or memory.title)} - {""}
        if evidence and len(evidence.quote.encode()) >= _SHORTEST_TRACE:
            traces.add(plain(evidence.quote))
        with self._locked():
            if conversation := memory.source.get("conversation"):
                self._file(str(conversation)).unlink(missing_ok=True)
            for file in self._files():
                turns = _read(file)
                kept = [turn for turn in turns if not any(_holds(text, traces) for text in _said_in(turn))]
                if kept != turns:
                    _write(file, kept)
            self._evidence_file(memory.id).unlink(missing_ok=True)
            for file in self._evidence.glob("*.json"):
                if _holds(files.read_json(file).get("quote", ""), traces):
                    file.unlink()
        with open_sightings(self._store.state) as sightings:
            sightings.erase(memory.id, memory.origin("conversation"), lambda text: _holds(text, traces))

    def prune(self, days: int, keep: Collection[str] = ()) -> None:
        """Remove the conversations that gained nothing for so many days, except those in `keep`."""
        kept = set(map(self._file, keep))
        with self._locked():
            for file in self._files():
                if file not in kept and (not days or file.stat().st_mtime < time.time() - days * 86400):
                    file.unlink()

    def _passage(self, turn: Record, score: float, term: str, word: str) -> Passage:
        """A turn, with a snippet around a word that holds its rarest term."""
        text = self._store.scanner.redact(turn["text"])
        line = one_line(text)
        start = max(0, line.find(word) + max(0, word.find(term)) - _SNIPPET_WIDTH // 4)
        snippet = ("…" if start else "") + one_line(line[start:], _SNIPPET_WIDTH)
        origin = (turn.get(key, "") for key in ("conversation", "id", "agent", "role", "time"))
        return Passage._make((*origin, text, snippet, score))

    def _locked(self) -> AbstractContextManager[None]:
        return files.lock(self._store.state / "dialogue.lock")

    def _files(self) -> list[Path]:
        return sorted(self._dialogue.glob("*.jsonl"))

    def _file(self, conversation: str) -> Path:
        return self._dialogue / f"{_file_stem(conversation)}.jsonl"

    def _evidence_file(self, id: str) -> Path:
        return self._evidence / f"{_file_stem(id)}.json"


def _file_stem(name: str) -> str:
    """A pulled memory can name anything as its conversation, so only plain names are used as they are."""
    is_plain = name.isascii() and name.replace("-", "").isalnum() and name == name.lower() and len(name) <= 100
    return name if is_plain else hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]


def _read(file: Path) -> list[Record]:
    """A damaged line costs only itself."""
    import orjson

    turns = []
    with suppress(FileNotFoundError), file.open("rb") as lines:
        for line in lines:
            with suppress(ValueError):
                turn = orjson.loads(line)
                if isinstance(turn, dict) and turn.keys() >= _REQUIRED:
                    turns.append(turn)
    return turns


def _write(file: Path, turns: Iterable[Record]) -> None:
    lines = (json.dumps(turn, ensure_ascii=False).encode(errors="replace") + b"\n" for turn in turns)
    files.write_atomic(file, b"".join(lines))


def strings_in(data: object) -> Iterator[str]:
    """Every string in parsed JSON, at any depth."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from strings_in(item)


def _said_in(turn: Record) -> Iterator[str]:
    """A turn's text, and the commands, error lines and whatever else is kept with it."""
    return strings_in([value for key, value in turn.items() if key not in _LABELS])


def plain(text: str) -> str:
    """A text without the spacing, case and full stop in which its copies may differ."""
    return one_line(text).casefold().strip(" .。")


def _holds(text: str, traces: set[str]) -> bool:
    return any(map(plain(text).__contains__, traces))
