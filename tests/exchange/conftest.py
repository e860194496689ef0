from pathlib import Path

import pytest


@pytest.fixture
def write(person, checkout):
    """Write files, by default in the checkout. `track=True` also commits them."""

    def write(files, *, track=False):
        for name, text in files.items():
            path = checkout / Path(name).expanduser()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        if track:
            person.git(checkout, "add", "--", *files)
            person.git(checkout, "commit", "--quiet", "--message", "Add files")

    return write
