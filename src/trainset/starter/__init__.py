"""`trainset init`: from files to a dbt project that is ready to build."""
