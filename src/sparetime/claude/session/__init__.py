"""One run's conversation with Claude Code."""
