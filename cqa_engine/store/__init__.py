"""The SQLite store: what was seen, and when."""
