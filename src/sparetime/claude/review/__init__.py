"""The second opinion: a fresh agent that reads a task's work, and can change nothing."""
