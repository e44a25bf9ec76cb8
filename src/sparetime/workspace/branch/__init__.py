"""The workspace of a task in a git repository: a private clone on its own branch."""
