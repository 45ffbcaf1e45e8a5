"""The documented examples as a dbt project, and the comparison of its tables between engines."""
