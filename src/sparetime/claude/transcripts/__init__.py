"""Reads the transcript files that Claude Code keeps."""
