"""The conversation with Claude Code."""
