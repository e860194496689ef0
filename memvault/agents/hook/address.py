"""How a hook finds a warm server. Runs on every prompt, so it imports only what Python has already loaded."""

import os
import sys

from memvault import __version__
from memvault.system.home import short_hash

ANSWERED = b"+"  # starts a reply; a server that declines just closes the connection
COMMAND = b"command\0"  # starts a request that is not a hook's event
SUFFIX = ".sock"
RELAY = "relay.sh"
_SHARED_SETTINGS = ("MEMVAULT_DISABLE", "CLAUDE_CONFIG_DIR")


def socket_folder(home_folder: str) -> str:
    """Where the servers of a home listen."""
    return os.path.join(home_folder, "run")


def launch_folder() -> str:
    """The folder in which the agent was started."""
    return os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or ".")


def prefix(folder: str) -> str:
    """How the socket names start of the servers that would answer as this process would, launched in this folder."""
    same = (__version__, sys.prefix, folder, *(os.environ.get(name, "") for name in _SHARED_SETTINGS))
    return f"{short_hash(chr(0).join(same))}-"
