"""Everything that speaks to a client: hooks, the MCP server and set-up."""
