"""Where memvault itself keeps copies of memories outside their history. Upkeep writes them, and a purge names them."""

BACKUPS, REPLACED = "backups", "replaced"  # folders of the home
MANIFEST = "memvault-backup.json"
FOLDS = "folds"  # the key in which a digest lists its originals
