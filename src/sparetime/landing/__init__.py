"""Getting a task's work into the user's branch: diffs, merges and pull requests."""
