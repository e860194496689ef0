"""Choosing the few memories that matter now, and fitting them into a block for a model."""
