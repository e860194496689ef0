"""Erasing memories for good: from history, from this machine's state, from the remote and from other clones."""
