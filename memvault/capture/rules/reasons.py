"""Reasons given in commit messages and pull requests: what is so and forced a change, not what was changed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.capture.wording import candidate, cue, is_list_item, joined, plain
from memvault.text import one_line
from memvault.text.sentences import sentences

# In the present tense, so that it still holds after the commit.
_LIMIT = (
    r"\b(?:does not|doesn't|do not|don't|cannot|can't|is not|isn't|are not|aren't|has no|must|requires|needs|expects|"
    r"prevents|ignores|rejects|breaks|fails|only \w+s)\b"
)
_ZH_LIMIT = r"(?:不支[持援]|[无無]法|不能|不[会會]|必[须須]|只[能支会會]|[会會][导導]致|需要)"
_CONSTRAINT = cue(
    rf"\Aroot cause\b.*{_LIMIT}|{_LIMIT}.*(?:, so |\botherwise\b)", rf"{_ZH_LIMIT}.*(?:所以|因此|否[则則])"
)
_BECAUSE = cue(r"(?P<effect>.*)(?:\b(?:because|since)\b|因[为為]|由[于於])(?P<cause>.*)")
_STILL_SO = cue(rf"{_LIMIT}|{_ZH_LIMIT}|不再|\A (?!it is )(?:\S+ ){{1,4}}(?:is|are|has|(?!was )[a-z]+[^s\W]s) ")
_OVER = cue(
    r"\b(?:was|were|had|did(?:n't)?|my|earlier|previous\w*)\b|\A(?:(?!is |are )\S+ ){1,2}\w+ed\b|之前|原[本来來]|先前"
)
_NAME = re.compile(r"`|[a-z][A-Z(]| [A-Z]")
# What a fix ran into: "The database stores bare hex while the SDK returns 0x…".
_SURPRISE = cue(
    r"\A(?!this |it |now |when )(?:(?!\w+ed |was |were |now )\S+ ){1,4}(?:is|are|has|have|(?-i:(?!was )[a-z]+[^s\W]s)) "
    r"(?:only |no longer |.*\b(?:but|while)\b)"
)
_FIX = cue(r"\A\W*fix|\A修")
_PURPOSE = cue(r"\bto (?:avoid|prevent|work around)\b|以免|避免")
_NEEDS_THE_ONE_BEFORE = cue(
    r"\A(?:this|that|these|it|they|without (?:this|it)|otherwise|since|because)\b|\A(?:[这這]|因)"
)
_WRAP = re.compile(r"(?<=[^\n.:。])\n(?= {0,3}(?![-*] |\d+\. )[^\s#>|])")
_MOST = 2  # from one message
_MOST_PATHS = 3
_LONGEST = 240  # characters; a longer sentence describes the change


def reasons(turn: Turn, changed: Sequence[str]) -> Iterator[Candidate]:
    """The constraints in one message. `changed` are the files that the conversation has changed so far."""
    prose = _WRAP.sub(" ", turn.text)  # of the same length, so a place in it is one in the message
    said = [sentence for sentence in sentences(prose) if not sentence.startswith(("#", ">", "|", "- ["))]
    kinds = [(at, kind) for at, sentence in enumerate(said) if (kind := _kind_of_reason(sentence, said[0]))]
    for at, kind in kinds[:_MOST]:
        first = at - 1 if at and _NEEDS_THE_ONE_BEFORE.match(plain(said[at])) else at
        body = joined(map(plain, said[first : at + 1]))
        if len(body) <= _LONGEST:
            start = max(prose.find(said[at]), 0)
            found = candidate(kind, body, turn.text[start : start + len(said[at])], turn)
            named = [path for path in changed if PurePosixPath(path).name in turn.text and not path.startswith("/")]
            paths = found.paths or (tuple(named) if len(named) <= _MOST_PATHS else ())
            yield found._replace(title=one_line(body.rstrip(".。"), 100), paths=paths)


def _kind_of_reason(sentence: str, subject: str) -> str:
    """The type of memory that a sentence gives, if any. A purpose counts only in prose: in a list it is a detail."""
    claim, is_prose = plain(sentence), not is_list_item(sentence)
    is_surprise = is_prose and sentence != subject and _FIX.match(subject) and _SURPRISE.match(claim)
    if is_surprise or _CONSTRAINT.search(claim) or _has_lasting_cause(claim):
        return "gotcha"
    return "decision" if is_prose and sentence != subject and _PURPOSE.search(claim) else ""


def _has_lasting_cause(claim: str) -> bool:
    """Whether "because…" tells what is still so. The cause of a bug that is now fixed must name something else."""
    found = _BECAUSE.match(claim)
    if not found or not _STILL_SO.search(found["cause"]) or _OVER.search(found["cause"]):
        return False
    return not _OVER.search(found["effect"]) or bool(_NAME.search(found["cause"]))
