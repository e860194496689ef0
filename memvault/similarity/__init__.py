"""Whether a new statement repeats an old one, corrects it, or is about something else.

A similarity score can't tell: "pnpm, not npm" and its reverse are nearly the same text. So the two are aligned word by
word and the difference itself is judged. Both mistakes lose something (a swallowed correction, a hidden true memory),
so whatever isn't plain is `UNCERTAIN`, and the caller keeps both.
"""

from memvault.similarity.judge import Relation, compare, overlap
from memvault.similarity.reading import words
from memvault.similarity.repeats import is_repeat, repeat_key

__all__ = ["Relation", "compare", "is_repeat", "overlap", "repeat_key", "words"]
