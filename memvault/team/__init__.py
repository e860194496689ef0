"""Memory shared over git: review, sync, and merges that keep disagreement."""
