"""What can be said of a check without running it: which one fits, why it failed, and what weakens it."""
