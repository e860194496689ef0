"""What the vaults' git history says about their memories."""

from memvault.vault.history.commits import read_log

__all__ = ["read_log"]
