"""Tie a memory to lines of code, and find those lines again by their content."""

from memvault.memory.citations.making import make_cite
from memvault.memory.citations.verifier import STATES, CiteCheck, Verifier

__all__ = ["STATES", "CiteCheck", "Verifier", "make_cite"]
