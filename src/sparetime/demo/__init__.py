"""A sample project and a scripted model, to try Sparetime with no account."""
