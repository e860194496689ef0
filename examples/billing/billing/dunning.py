"""When a failed payment is tried again."""

RETRY_AFTER_DAYS = (1, 3, 7)
GRACE_DAYS = 14
