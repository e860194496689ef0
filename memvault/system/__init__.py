"""What is on this machine: files, git, checkouts, the home with its settings and projects, and Claude Code's files."""
