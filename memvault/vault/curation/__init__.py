"""The rules for keeping memories: where each goes, and what updating, repeating and forgetting one mean."""
