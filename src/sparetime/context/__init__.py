"""A project's .agent/ folder, and the context that is compiled from it."""
