# For clones that use https://pre-commit.com. It runs the memvault on your PATH and downloads nothing.
# `memvault init` installs git hooks that make the same check without this file.
repos:
  - repo: local
    hooks:
      - id: memvault-scan
        name: memvault scan
        entry: memvault scan --
        language: system
        require_serial: true
