"""The disposable index: a catalogue of memories, and keyword and vector search over it."""
