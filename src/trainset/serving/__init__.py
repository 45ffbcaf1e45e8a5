"""Online serving: a model's transform on an in-memory DuckDB. Only `compiler` imports dbt."""
