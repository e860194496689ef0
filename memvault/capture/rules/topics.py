"""Moved to `memvault.capture.subjects`."""

from memvault.capture.subjects import content_words

__all__ = ["content_words"]
