"""A vault of plain files with a searcher over it, and embedding models both fake and real."""

import os
import zlib
from pathlib import Path

import numpy as np
import pytest

from memvault.errors import MemvaultError
from memvault.index import model_files as models
from memvault.index.catalogue import Catalogue
from memvault.index.embedder import Embedding
from memvault.index.searcher import Searcher
from memvault.index.terms import tokens
from memvault.memory import codec
from memvault.memory.record import SCOPES, Memory, derived_id
from memvault.secrets import Scanner
from memvault.system import config

TOOLS = Path(__file__).resolve().parents[2] / ".tools"


class Shelf:
    """Memory files, their catalogue and a searcher. Searches give bodies, which tests use as names."""

    def __init__(self, folder, model="none", threshold=None, **options):
        self.folder, self.cache = folder, folder / "cache"
        self.catalogue = Catalogue(self.cache, {scope: folder / scope for scope in SCOPES}, Scanner, "")
        settings = config.Settings(embeddings_model=str(model), similarity_threshold=threshold)
        self._searcher = Searcher(self.catalogue, self.cache, settings, folder, **options)

    @property
    def searcher(self):
        self.catalogue.refresh()
        return self._searcher

    def add(self, body, scope="team", **keys):
        defaults = {"id": derived_id(body), "title": codec.title_from(body), "created": "2024-01-01"}
        memory = Memory(body=body, **defaults | keys)
        file = self.folder / scope / "memories" / f"{memory.id}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(codec.render(memory), encoding="utf-8")
        return file

    def fill(self, bodies):
        return [self.add(body) for body in bodies]

    def search(self, query, *arguments, **options):
        return [hit.memory.body for hit in self.searcher.search(query, *arguments, **options)]

    def relevant(self, prompt, **options):
        return [hit.memory.body for hit in self.searcher.relevant(prompt, **options)]


class FakeEmbedder:
    """Gives each word a direction of its own, but for a few that mean the same. It reads only ASCII."""

    trust = 1.0
    SAME = (("automobile", "car"), ("physician", "doctor"))

    def __init__(self, name="fake", width=256):
        self.name, self.width, self.embedded = name, width, []

    def baseline(self, text):
        return 0.0

    def readable(self, text):
        return text if text.isascii() else ""

    def embed(self, text):
        self.embedded.append(text)
        words = [(dict(self.SAME).get(word[0], word[0]), word.span()) for word in tokens(text.lower())] or [
            ("", (0, 0))
        ]
        vectors = [np.random.default_rng(zlib.crc32(word.encode())).normal(size=self.width) for word, _ in words]
        spans = np.array([span for _, span in words])
        return Embedding(np.array(vectors, np.float32), spans, np.ones(len(words), np.float32))


def real_model(name):
    """The folder of a hub model, fetched once for all tests."""
    try:
        return models.download(name, TOOLS)
    except MemvaultError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
