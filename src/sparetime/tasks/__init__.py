"""Tasks: their records, the legal moves, and every operation on them."""
