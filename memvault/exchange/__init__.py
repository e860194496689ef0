"""Bring memories in from other tools' files, and write them out."""
