"""The `memvault` command. Hooks are told apart here, before anything slow is imported."""

import sys


def main() -> None:
    """Run the command in `sys.argv`."""
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from memvault.hook.client import run

        run()
    else:
        from memvault.cli import run

        run()


if __name__ == "__main__":
    main()
