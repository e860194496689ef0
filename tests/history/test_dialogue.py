"""Searching the dialogue archive."""

import pytest

from memvault.archive import Archive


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
