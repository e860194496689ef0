"""Invoice numbers and billing periods."""

from calendar import monthrange
from datetime import date

NEXT_NUMBER = "UPDATE invoice_counter SET value = value + 1 WHERE entity = %s RETURNING value"


def renewal(anchor_day: int, year: int, month: int) -> date:
    return date(year, month, min(anchor_day, monthrange(year, month)[1]))
