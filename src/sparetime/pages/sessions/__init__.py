"""Conversations that the user began in Claude Code itself, shown as tasks. Their files are only read."""
