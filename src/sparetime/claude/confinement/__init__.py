"""Turns a task's bounds into Claude Code's settings, and judges its tool calls."""
