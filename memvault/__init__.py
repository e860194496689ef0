"""Long-term memory for coding agents, kept as Markdown in git. Start from `Project`."""

TYPE_CHECKING = False  # importing `typing` would slow every hook

if TYPE_CHECKING:
    from memvault.api.project import Project
    from memvault.errors import MemvaultError
    from memvault.index.filter import Filter
    from memvault.memory.record import Memory

__version__ = "0.2.0"
__all__ = ["Filter", "Memory", "MemvaultError", "Project", "__version__"]

_MODULES = {"Project": "api.project", "MemvaultError": "errors", "Filter": "index.filter", "Memory": "memory.record"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'memvault' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"memvault.{_MODULES[name]}"), name)
