"""The HTTP API, its live stream and login, and the dashboard's files."""
