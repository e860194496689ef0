"""Where memvault keeps things. Apart from `config`, because the hook needs it before it can afford `pathlib`."""

import os

MEMORIES = "memories"  # the folder in each vault


def home_folder() -> str:
    """The folder that holds all of this user's memvault data."""
    return os.path.abspath(os.path.expanduser(os.environ.get("MEMVAULT_HOME") or "~/.memvault"))


def short_hash(text: str) -> str:
    """A hash for a file's name, which needs no import."""
    return f"{int.from_bytes(os.fsencode(text)) % (2**61 - 2373):x}"
