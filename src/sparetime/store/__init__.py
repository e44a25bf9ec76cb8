"""The database: one SQL layer over SQLite and PostgreSQL."""
