"""The Python API, which the command line, the hooks and the MCP server all call."""
