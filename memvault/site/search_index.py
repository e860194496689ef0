"""The data that the browser searches. It is a script and not JSON, because a page opened from disk may not fetch."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from memvault.index.terms import normalise, stem
from memvault.index.vocabulary import CHINESE_STOP_PHRASES, ENGLISH_STOPWORDS, IRREGULAR_FORMS
from memvault.site.entries import SiteEntry
from memvault.site.markup import is_right_to_left


def search_index(entries: Sequence[SiteEntry]) -> bytes:
    """The content of `search-index.js`."""
    records = [_record(entry) for entry in entries]
    index = {
        "memories": records,
        "stopwords": f"{ENGLISH_STOPWORDS} {CHINESE_STOP_PHRASES}".split(),
        "forms": _forms(" ".join(record[key] for record in records for key in ("title", "text", "words"))),
    }
    text = json.dumps(index, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return f"window.memvaultIndex={text}".encode(errors="replace")


def _record(entry: SiteEntry) -> dict[str, Any]:
    memory = entry.memory
    optional = {
        "marks": entry.marks,
        "handoff": memory.is_handoff,
        "retired": not entry.is_current,
        "replacedBy": [successor.label for successor in entry.successors],
        "summaryAt": max(0, entry.detail.find(entry.body.decision)),
        "rtl": is_right_to_left(entry.label),
    }
    return {
        "id": memory.id,
        "address": entry.address,
        "title": entry.label,
        "text": entry.detail,
        "words": " ".join([*entry.keys, memory.author]),
        "type": memory.type,
        **{key: value for key, value in optional.items() if value},
    }


def _forms(text: str) -> list[str]:
    """Each stem that `memvault search` finds in the text, followed by its words: "retri retried retry"."""
    forms = defaultdict(list)
    for word in sorted(set(re.findall("[a-z]{2,30}", normalise(text).lower()))):
        forms[stem(word)].append(word)
    for word in IRREGULAR_FORMS:
        if stem(word) in forms:
            forms[stem(word)].append(word)
    return [" ".join(dict.fromkeys([root, *words])) for root, words in forms.items()]
