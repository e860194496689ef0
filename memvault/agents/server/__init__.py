"""`memvault mcp`: the MCP server, which also answers hooks while it runs."""
