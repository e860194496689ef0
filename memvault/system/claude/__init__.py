"""What Claude Code keeps on disk: its folders, its settings and the instruction files that it loads."""
