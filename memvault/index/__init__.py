"""The disposable index: a catalogue of memories, and keyword and vector search over it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # the stage or file, how much is done, and of how much (0 if unknown)
