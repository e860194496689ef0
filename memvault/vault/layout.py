"""What a vault holds where, and how its commits are labelled."""

import re
from collections.abc import Iterable
from pathlib import Path

from memvault.errors import InvalidInputError
from memvault.system.home import MEMORIES
from memvault.text import one_line, printable

FORMAT = 1
MARKER = "memvault.toml"
ID_TRAILER = "Memory-Id"
ORIGIN_TRAILER = "Memvault-Origin"
WORKFLOW = ".github/workflows/vault.yml"  # in the template, but copied only on request

_PACKAGE = Path(__file__).parents[1]
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
MAX_PICTURE_BYTES = 10_000_000


def template_folder() -> Path:
    """`vault-template/`: inside the package when installed, beside it in a source tree."""
    return next(folder for base in (_PACKAGE, _PACKAGE.parent) if (folder := base / "vault-template").is_dir())


def check_format(marker_text: str, where: object) -> None:
    """Refuse a vault whose `memvault.toml` names a newer format."""
    match = re.search(r"""(?mi)^\s*["']?format["']?\s*=\s*["']?(\d{1,9})""", marker_text)
    if match and int(match[1]) > FORMAT:
        raise InvalidInputError(f"{where} has format {match[1]} and this memvault reads {FORMAT}: upgrade memvault")


def is_memory_path(path: str) -> bool:
    """Whether a file at this path in a vault is a memory."""
    return path.startswith(f"{MEMORIES}/") and path.lower().endswith(".md") and "/." not in path


def is_content(path: str) -> bool:
    """Whether a file at this path is a memory or a picture among them."""
    return is_memory_path(path) or (path.startswith(f"{MEMORIES}/") and path.lower().endswith(PICTURES))


def commit_message(subject: str, origin: str, ids: Iterable[str] = ()) -> str:
    """A commit's subject, and trailers for the memories that it touches and for what made it."""
    trailers = [*(f"{ID_TRAILER}: {id}" for id in dict.fromkeys(ids)), f"{ORIGIN_TRAILER}: {origin}"]
    return f"{one_line(printable(subject), 100)}\n\n" + "\n".join(trailers) + "\n"
