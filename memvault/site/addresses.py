"""Where each page lives. Addresses are files, so that a site works from disk and on any static host."""

import hashlib
import re
from functools import lru_cache

_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


@lru_cache(maxsize=50_000)
def address(folder: str, name: str) -> str:
    """The page for a memory id, tag, author or file. It depends on the name alone, and no two names share one."""
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[:60].strip("-")
    if slug != name or not slug or _RESERVED_ON_WINDOWS.fullmatch(slug):
        slug += "_" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return f"{folder}/{slug}.html"


def memory_address(memory_id: str) -> str:
    """The page of a memory, which outlives any change of title, type or file name."""
    return address("m", memory_id)


def numbered(first: str, number: int) -> str:
    """Page `number` of a long list that starts at `first`."""
    return first if number == 1 else f"{first.removesuffix('.html')}.{number}.html"
