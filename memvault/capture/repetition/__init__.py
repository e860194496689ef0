"""Learning from what returns: instructions that the person gives again, and failures that the agent meets again."""

from collections.abc import Sequence

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.store import Store


def learn(store: Store, turns: Sequence[Turn], earlier: Sequence[Turn] = ()) -> list[Candidate]:
    """Note the sightings in new turns, and propose a memory for each that has now returned in another conversation."""
    return []
