"""A task queue that runs Claude Code on plan capacity you would not have used."""

__version__ = "0.2.0"
