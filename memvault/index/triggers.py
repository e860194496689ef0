"""The commands and errors that call a memory up."""

from memvault.memory.record import Memory

VERSION = 1  # raise it when the links of a memory change


def links(memory: Memory) -> dict[str, list[str]]:
    """What the catalogue keeps of a memory's triggers, by kind of link."""
    return {"command": list(memory.commands), "error": list(memory.errors)}
