"""Long-term memory for coding agents, kept as Markdown in git."""

__version__ = "0.1.0"
