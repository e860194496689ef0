"""The `memvault` command. Hooks are told apart here, before anything slow is imported."""

import gc
import os
import sys


def main() -> None:
    """Run the command in `sys.argv`."""
    if sys.getfilesystemencoding() == "ascii":  # Python's UTF-8 mode was switched off, and Chinese names would fail
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "memvault", *sys.argv[1:]])
    gc.set_threshold(100_000)  # collecting while modules load finds nothing, and takes a tenth of a command's time
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from memvault.hook.client import run

        run()
    else:
        from memvault.cli import run

        try:
            run()
        finally:
            gc.freeze()  # as does the last collection


if __name__ == "__main__":
    main()
