"""Amounts are integers in a currency's minor unit."""

MINOR_DIGITS = {"USD": 2, "EUR": 2, "CNY": 2, "JPY": 0, "KWD": 3}


def split(total: int, parts: int) -> list[int]:
    """Shares that add up to the total. The first ones take the remainder."""
    share, remainder = divmod(total, parts)
    return [share + (index < remainder) for index in range(parts)]
