"""Searching and erasing the dialogue archive."""

import pytest

from memvault.memory.record import Memory
from memvault.vault.archive import Archive


@pytest.mark.parametrize(
    ("said", "query"),
    [
        ("broken", "broken"),
        ("paid", "pay"),
        ("wrote", "wrote"),
        ("Café", "cafe"),
        ("ＡＰＩ", "api"),
        ("退款很慢", "退款"),
    ],
)
def test_words_are_found_as_the_index_finds_them(store, said, query):
    texts = ["Nothing to see", "Filler. " * 60 + f"It was {said}, they say."]
    archive = Archive(store)
    archive.add("c", [{"id": t, "role": "user", "kind": "prompt", "text": t, "conversation": "c"} for t in texts])
    (passage,) = archive.search(query)
    assert said in passage.snippet


def test_erasing_looks_in_a_turns_commands_and_errors_too(store):
    text, archive = "Zanzibar is the takeover target", Archive(store)
    extras = [{"steps": [[f"echo '{text}'", ""]]}, {"errors": [text]}, {"about": text}, {}]
    turn = {"role": "assistant", "kind": "reply", "text": "Done", "conversation": "c"}
    archive.add("c", [{"id": str(number), **turn, **extra} for number, extra in enumerate(extras)])
    archive.erase(Memory(id="m1", body=text))
    assert [turn["id"] for turn in archive.turns("c")] == ["3"]
