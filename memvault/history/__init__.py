"""What the vaults' git history says about their memories."""

from memvault.history.commits import Commit, FileChange, read_log, read_texts

__all__ = ["Commit", "FileChange", "read_log", "read_texts"]
