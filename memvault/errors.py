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


def explain(error: Exception) -> str:
    """One line for a failure, ours or the system's: the cause, then the next step."""
    import errno

    if isinstance(error, UnicodeDecodeError):
        return "the input is not UTF-8 text: convert it and try again"
    if isinstance(error, FileNotFoundError) and not error.filename:
        return "the current folder no longer exists: change to one that does"
    if not isinstance(error, OSError):
        return " ".join(str(error).splitlines())
    steps = {
        **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "free some space and try again"),
        **dict.fromkeys(
            (errno.EACCES, errno.EPERM, errno.EROFS), "fix its permissions, or set MEMVAULT_HOME elsewhere"
        ),
    }
    place = f" at {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{place}: {steps.get(error.errno or 0, 'check the path and try again')}"
