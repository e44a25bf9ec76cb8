"""The conversation with Claude Code, and what confines it."""
