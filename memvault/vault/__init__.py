"""The vaults of a project: one repository and its write path, the store of three, their history and their guard."""
