"""Where memvault keeps things. Apart from `config`, because the hook needs it before it can afford `pathlib`."""

import os

MEMORIES = "memories"  # the folder in each vault


def home_folder() -> str:
    """The folder that holds all of this user's memvault data."""
    return os.path.abspath(os.path.expanduser(os.environ.get("MEMVAULT_HOME") or "~/.memvault"))
