import tempfile
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from memvault.agents.server.model import SharedModel
from memvault.index import embedder
from tests.support.searching import FakeEmbedder


@pytest.fixture
def loaded(monkeypatch):
    """The models that were loaded."""
    models = []
    monkeypatch.setattr(embedder, "OnnxEmbedder", lambda folder: models.append(FakeEmbedder()) or models[-1])
    return models


@pytest.fixture
def share():
    """Opens a model as another server would."""
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:  # a socket's path must be short
        Path(home, "run").mkdir()
        yield lambda name="model": stack.enter_context(closing(SharedModel(Path(home), Path(name))))


def test_one_copy_serves_all(loaded, share):
    first, second = share(), share()
    assert (second.embed("red car").vector == first.embed("red car").vector).all()
    assert (len(loaded), second.name) == (1, "fake")
    share("another")
    assert len(loaded) == 2


def test_a_holder_that_ends_is_replaced_and_one_that_stalls_is_done_without(loaded, share):
    first, second = share(), share()
    first.close()
    second.close()  # as the end of the first process would
    assert second.readable("text") == "text"
    third = share()
    assert len(loaded) == 2
    released = threading.Event()
    loaded[1].readable = lambda text: released.wait(30) and "late"
    assert third.readable("text") == "text"
    released.set()
