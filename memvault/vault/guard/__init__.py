"""The second net: scans of files, staged content and commits, and the git hooks that run them."""
