"""DuckDB statements, one a file."""
