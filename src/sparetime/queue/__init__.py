"""The operations on the queue, grouped by what a user does. `sparetime.core` puts them together."""
