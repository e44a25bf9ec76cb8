"""Git itself: running it, and reading and writing repositories without running their scripts."""
