"""The `memvault` command. What runs often is told apart here, before anything slow is imported."""

import gc
import os
import sys


def main() -> None:
    """Run the command in `sys.argv`."""
    if sys.getfilesystemencoding() == "ascii":  # Python's UTF-8 mode was switched off, and Chinese names would fail
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "memvault", *sys.argv[1:]])
    gc.set_threshold(100_000)  # garbage collection during imports frees nothing, and costs a tenth of a command
    command, *rest = sys.argv[1:] or [""]
    if command == "hook" and "--help" not in rest:
        from memvault.agents.hook import client

        options = dict(zip(rest[::2], rest[1::2], strict=False))
        client.run(options.get("--agent"), options.get("--home"))
    if command == "search" and not any(word.startswith(("--project", "-h", "--help")) for word in rest):
        from memvault.agents.hook import client

        if client.run_on_server(sys.argv[1:]):
            return
    from memvault.cli import run

    try:
        run()
    finally:
        gc.freeze()  # skips the garbage collection at exit, which is as slow


if __name__ == "__main__":
    main()
