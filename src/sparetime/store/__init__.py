"""The database, on SQLite or PostgreSQL. All of Sparetime's SQL is in this package."""
