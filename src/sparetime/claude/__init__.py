"""All that knows Claude Code: its binary, protocol, settings, usage reports and transcripts."""
