"""The time, in the one form that memvault writes."""

import time


def now(seconds: float | None = None) -> str:
    """The present, or a Unix time, as memories write it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
