"""Agent tasks: how agents hand each other work, over MCP and through files."""
