"""Reasons given in commit messages and pull requests: what is so and forced a choice, not what was changed."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.wording import LONGEST_SENTENCE, candidate, cue, is_list_item, joined, plain, span
from memvault.text import one_line
from memvault.text.sentences import sentences

# In the present tense, so that it still holds after the commit.
_LIMIT = (
    r"\b(?:does not|doesn't|do not|don't|cannot|can't|is not|isn't|are not|aren't|has no|must|requires|needs|expects|"
    r"prevents|ignores|rejects|breaks|fails|only \w+s)\b"
)
_ZH_LIMIT = r"(?:不支[持援]|[无無]法|不能|不[会會]|必[须須]|只[能支会會]|[会會][导導]致|需要)"
_CONSTRAINT = cue(
    rf"(?:\b(?:because|since)\b|\Aroot cause\b).*{_LIMIT}|{_LIMIT}.*(?:, so |\botherwise\b)",
    rf"(?:因[为為]|由[于於]|原因).*{_ZH_LIMIT}|{_ZH_LIMIT}.*(?:所以|因此|否[则則])",
)
_PURPOSE = cue(r"\bto (?:avoid|prevent|work around)\b|以免|避免")
_NEEDS_THE_ONE_BEFORE = cue(
    r"\A(?:this|that|these|it|they|without (?:this|it)|otherwise|since|because)\b|\A(?:[这這]|因)"
)
_MOST = 2  # from one message
_MOST_PATHS = 3


def reasons(turn: Turn, changed: Sequence[str]) -> Iterator[Candidate]:
    """The constraints in one message. `changed` are the files that the conversation has changed so far."""
    said = [sentence for sentence in sentences(turn.text) if not sentence.startswith(("#", ">", "|", "- ["))]
    telling = [at for at, sentence in enumerate(said) if at and _gives_reason(sentence)]
    for at in telling[:_MOST]:
        first = at - 1 if _NEEDS_THE_ONE_BEFORE.match(plain(said[at])) else at
        body = joined(map(plain, said[first : at + 1]))
        if len(body) <= LONGEST_SENTENCE:
            kind = "gotcha" if _CONSTRAINT.search(plain(said[at])) else "decision"
            found = candidate(kind, body, span(turn, said[first], said[at]), turn)
            named = [path for path in changed if PurePosixPath(path).name in turn.text and not path.startswith("/")]
            paths = found.paths or (tuple(named) if len(named) <= _MOST_PATHS else ())
            yield found._replace(title=one_line(body.rstrip(".。"), 100), paths=paths)


def _gives_reason(sentence: str) -> bool:
    """A list item's purpose is a detail of the change. One that got a sentence of its own is why it was made."""
    return bool(_CONSTRAINT.search(plain(sentence)) or (_PURPOSE.search(sentence) and not is_list_item(sentence)))
