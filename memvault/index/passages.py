"""Find where in a memory the query's words stand together, and cut a snippet there."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from memvault.index.matching import Match
from memvault.index.terms import is_unspaced, normalise, token_terms, tokens, unspaced_spans
from memvault.memory.record import Memory
from memvault.text import one_line, printable

_WINDOW = 200  # characters: a sentence or two
_SNIPPET = 160
_LEAD = 30  # characters shown before the first match


class Snippet(NamedTuple):
    """One line of a memory, safe to print, with the start and end of each match in it."""

    text: str
    highlights: tuple[tuple[int, int], ...] = ()

    def __str__(self) -> str:
        return self.text

    def marked(self, mark: Callable[[str], str]) -> str:
        """The text with `mark` applied to each match."""
        pieces, position = [], 0
        for start, end in self.highlights:
            pieces += [self.text[position:start], mark(self.text[start:end])]
            position = end
        return "".join(pieces) + self.text[position:]


class Mention(NamedTuple):
    """A place in a text that answers to one of a match's clues."""

    start: int
    end: int
    clue: int
    weight: float


class Locator:
    """Finds one query's words in texts."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._clues: dict[str, list[tuple[int, float]]] = {}
        for number, clue in enumerate(match.clues):
            for form, credit in clue.forms.items() if clue.strengths else ():
                self._clues.setdefault(form, []).append((number, clue.weight * credit / match.weight))
        self._by_token: dict[str, list[tuple[int, float]]] = {}

    def coverage(self, row: int, memory: Memory) -> float:
        """The share of the query's weight that the best place in a memory mentions, with its title and labels."""
        if row not in self._match.scores:
            return 0
        in_body = self._mentions(memory.body)
        paths = (*memory.paths, *(cite.path for cite in memory.cites))
        in_labels = self._mentions(" ; ".join((memory.title, *memory.tags, *memory.keywords, *paths)))
        labelled = {mention.clue for mention in in_labels}
        best = _best_window([mention for mention in in_body if mention.clue not in labelled], _WINDOW)
        mentioned = labelled.union(mention.clue for mention in best)
        clues = self._match.clues
        return sum(clues[number].weight * clues[number].credit(row) for number in mentioned) / self._match.weight

    def snippet(self, memory: Memory) -> Snippet:
        """The best place in the body, or else its opening."""
        text = one_line(printable(memory.body or memory.title))
        if len(text) > _SNIPPET:
            best = _best_window(self._mentions(text), _SNIPPET - _LEAD)
            start = 0
            if best and best[-1].end >= _SNIPPET - _LEAD:
                start = max(min(best[0].start - _LEAD, len(text) - _SNIPPET + 1), 0)
                start = text.find(" ", start, best[0].start) + 1 or start
            text = one_line(("…" if start else "") + text[start : start + 2 * _SNIPPET], _SNIPPET)
        return Snippet(text, merged((mention.start, mention.end) for mention in self._mentions(text)))

    def _mentions(self, text: str) -> list[Mention]:
        found: list[Mention] = []
        by_token = self._by_token
        for token in tokens(text):
            word = token[0]
            clues = by_token.get(word)
            if clues is None:
                if is_unspaced(word):
                    found += self._chinese_mentions(word, token.start())
                    continue
                forms = token_terms(normalise(word))
                clues = by_token[word] = [clue for form in forms if form in self._clues for clue in self._clues[form]]
            for clue, weight in clues:
                found.append(Mention(*token.span(), clue, weight))
        return found

    def _chinese_mentions(self, run: str, offset: int) -> Iterator[Mention]:
        for start, end in unspaced_spans(run):
            for clue, weight in self._clues.get(run[start:end], ()):
                yield Mention(offset + start, offset + end, clue, weight)


def _best_window(mentions: Sequence[Mention], width: int) -> Sequence[Mention]:
    """The first run of mentions within `width` characters whose distinct clues weigh most."""
    best, best_weight, first = (0, 0), 0.0, 0
    inside: dict[int, Mention] = {}  # the latest mention of each clue
    for last, mention in enumerate(mentions):
        inside[mention.clue] = mention
        while first < last and mention.end - mentions[first].start > width:
            if inside.get(mentions[first].clue) is mentions[first]:
                del inside[mentions[first].clue]
            first += 1
        weight = sum(held.weight for held in inside.values())
        if weight > best_weight + 1e-9:
            best, best_weight = (first, last + 1), weight
    return mentions[best[0] : best[1]]


def merged(spans: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    """The spans in order, with those that touch or overlap made one."""
    ranges: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if ranges and start <= ranges[-1][1]:
            ranges[-1] = (ranges[-1][0], max(end, ranges[-1][1]))
        else:
            ranges.append((start, end))
    return tuple(ranges)
