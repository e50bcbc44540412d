"""The DuckDB database: models, views and loading."""
