"""Standing work for an empty queue."""
