"""False alarms that a person has allowed: one empty file each, named by its fingerprint, so merges never conflict.

A fingerprint lets its reader confirm a guess at a weak password. So an allowance starts inside `.git`, where it
stays on this machine, and is committed only beside the text that it stands for.
"""

import os

SHARED_FOLDER = ".allowed"
LOCAL_FOLDER = ".git/memvault-allowed"
FINGERPRINT_LENGTH = 16
# A pulled vault can't switch a rule off by listing a whole dictionary of passwords.
MAX_ALLOWED = 1000


def fingerprint(value: str) -> str:
    """The name by which a flagged value is allowed."""
    import hashlib

    return hashlib.sha256(b"memvault:" + value.encode(errors="replace")).hexdigest()[:FINGERPRINT_LENGTH]


def is_fingerprint(name: str) -> bool:
    """Whether `name` has the form of a fingerprint."""
    return len(name) == FINGERPRINT_LENGTH and not name.strip("0123456789abcdef")


def listed_in(vault_path: str | os.PathLike[str], folder: str) -> set[str]:
    """The fingerprints in one of a vault's two folders of allowances."""
    path = os.path.join(vault_path, folder)
    if not os.path.isdir(path) or os.path.islink(path):
        return set()
    return set(sorted(filter(is_fingerprint, os.listdir(path)))[:MAX_ALLOWED])


def allowed_in(vault_path: str | os.PathLike[str]) -> set[str]:
    """The fingerprints allowed in a vault, by the team or on this machine."""
    return listed_in(vault_path, SHARED_FOLDER) | listed_in(vault_path, LOCAL_FOLDER)
