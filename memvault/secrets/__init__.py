"""Find and remove secrets. One scanner serves the write path, capture, `scan` and the git hooks."""

from memvault.secrets.allowed import allowed_in
from memvault.secrets.masker import Masker
from memvault.secrets.private import drop_private, refuse_private
from memvault.secrets.scanner import RULES_VERSION, Scanner, Secret, refusal

__all__ = ["RULES_VERSION", "Masker", "Scanner", "Secret", "allowed_in", "drop_private", "refusal", "refuse_private"]
