"""The commands, a module for each heading of `sparetime --help`."""
