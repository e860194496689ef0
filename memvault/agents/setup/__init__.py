"""Connect memvault to coding agents: their hooks and their MCP servers."""
