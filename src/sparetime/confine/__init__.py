"""What a level means in practice: the sandbox, the gate on tool calls, and confined commands."""
