"""Where a run works, and how its work gets back to the user's repository."""
