"""Keeps the queue fed: lists, GitHub issues and standing chores."""
