"""A vault as a documentation site: pages made from memories, and the MkDocs build that themes them."""
