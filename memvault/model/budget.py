"""What was spent on the model each day, by every project and process of this user."""

from datetime import date
from pathlib import Path
from typing import Any

from memvault import files
from memvault.model.backend import CapReachedError

# US dollars for a million tokens in and out, by family. These are assumptions: a bill is the provider's.
_PRICES = {"haiku": (1, 5), "sonnet": (3, 15), "opus": (5, 25), "claude": (15, 75)}
_OTHER_PRICE = _PRICES["sonnet"]
_DAYS_KEPT = 31
_NOTHING = {"dollars": 0.0, "calls": 0, "input_tokens": 0, "output_tokens": 0}


def price(model: str, input_tokens: int, output_tokens: int) -> float:
    """The estimated cost of a call in US dollars."""
    per_input, per_output = next((rates for family, rates in _PRICES.items() if family in model.lower()), _OTHER_PRICE)
    return (input_tokens * per_input + output_tokens * per_output) / 1e6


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
