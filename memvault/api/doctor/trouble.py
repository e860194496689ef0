"""How one of doctor's checks ends: it returns what it found, or raises `TroubleError`."""

from collections.abc import Callable

from memvault.errors import MemvaultError

OK, WARNING, FAILED = "ok", "warning", "failed"

Checks = dict[str, Callable[[], str]]  # by name


class TroubleError(MemvaultError):
    """What is wrong and the next step. `fix` mends it, where that is safe."""

    def __init__(self, detail: str, fix: Callable[[], object] | None = None, state: str = FAILED) -> None:
        super().__init__(detail)
        self.fix, self.state = fix, state
