from pathlib import Path

import duckdb


def copy(inputs: Path, output: Path) -> None:
    with duckdb.connect(inputs / "wide.duckdb", read_only=True) as connection:
        connection.execute(f"copy wide to '{output}'")
