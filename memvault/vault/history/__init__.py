"""What the vaults' git history says about their memories."""
