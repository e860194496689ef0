"""Failures that a user can act on. Each message is one line: the cause, then the next step."""


class MemvaultError(Exception):
    """The base of every expected failure."""


class InvalidInputError(MemvaultError):
    """A value, setting or file can't be used as it is."""


class NotFoundError(MemvaultError):
    """No memory, or more than one, answers to an id."""


class NotInitialisedError(MemvaultError):
    """The folder belongs to no project."""


class SecretError(MemvaultError):
    """Text holds a secret. The message names the rule, never the secret."""


class BusyError(MemvaultError):
    """Another process held a lock for too long."""


class GitError(MemvaultError):
    """git is missing, or a git command failed."""
