"""What was spent on the model each day, by every project and process of this user."""

from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memvault.llm.backend import CapReachedError
from memvault.system import files

# By the first of these that a model's name holds, as Claude Code reports them. A bill is the provider's.
_PRICES = {
    "haiku-4": (1, 5),
    "haiku": (0.1, 0.5),
    "sonnet-4": (3, 15),
    "sonnet": (2, 10),
    "opus-5-": (4, 20),
    "opus": (5, 25),
    "fable-5-2": (8, 40),
    "fable": (10, 50),
    "claude": (15, 75),
    "": (3, 15),
}
_DAYS_KEPT = 31
_NOTHING = {"dollars": 0.0, "calls": 0, "input_tokens": 0, "output_tokens": 0}


class Prices(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float

    @classmethod
    def assumed(cls, model: str) -> "Prices":
        """The prices that a model's name suggests."""
        return cls(*next(prices for name, prices in _PRICES.items() if name in model.lower()))

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        """What so many tokens cost, in US dollars."""
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Budget:
    """The daily cap. A call reserves its worst case first, so calls made at once, or killed, can't pass the cap."""

    def __init__(self, home: Path, cap: float) -> None:
        self._path = home / "spending.json"
        self._lock = home / "spending.lock"
        self._cap = cap

    def today(self) -> dict[str, Any]:
        """Today's `dollars`, `calls`, `input_tokens` and `output_tokens`, and the `cap`."""
        return {**_NOTHING, **files.read_json(self._path).get(date.today().isoformat(), {}), "cap": self._cap}

    def reserve(self, least: float, most: float) -> tuple[str, float]:
        """Set aside as much of `most` dollars as the cap leaves. Raises CapReachedError if that is under `least`.

        Returns the day to settle the call on, and the amount.
        """
        day = date.today().isoformat()
        with files.lock(self._lock):
            spent = self.today()["dollars"]
            dollars = min(most, max(0, self._cap - spent))
            if dollars < least:
                wait = "wait for tomorrow, or " if least <= self._cap else ""
                raise CapReachedError(
                    f"the daily cap of ${self._cap:.2f} leaves no room for a call of up to ${least:.3f} "
                    f"(${spent:.2f} spent): {wait}raise `capture.daily_cap`"
                )
            self._add(day, dollars=dollars, calls=1)
        return day, dollars

    def settle(self, day: str, difference: float, input_tokens: int = 0, output_tokens: int = 0) -> None:
        """Correct a reservation by the `difference` between the real cost and it."""
        with files.lock(self._lock):
            self._add(day, dollars=difference, input_tokens=input_tokens, output_tokens=output_tokens)

    def _add(self, day: str, **amounts: float) -> None:
        days = files.read_json(self._path)
        totals = _NOTHING | days.get(day, {})
        days[day] = totals | {name: max(0, round(totals[name] + amount, 6)) for name, amount in amounts.items()}
        files.write_json(self._path, dict(sorted(days.items())[-_DAYS_KEPT:]))
