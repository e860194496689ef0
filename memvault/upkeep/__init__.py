"""Keeping memories true and tidy: verify, confirm, lint, compact, backup and restore."""
