"""Events from the payment provider."""

import hashlib
import hmac

TOLERANCE_SECONDS = 300


def is_genuine(raw_body: bytes, signature: str, signing_key: bytes) -> bool:
    expected = hmac.new(signing_key, raw_body, hashlib.sha256).hexdigest()
    return hmac.compare_digest(expected, signature)
