"""Levels, and what each one lets a task touch."""
