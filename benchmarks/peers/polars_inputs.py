"""Staging in Polars, told the file's layout and types."""

from pathlib import Path

import polars as pl


def _stage(orders: pl.LazyFrame, output: Path) -> None:
    amount = pl.col("quantity") * pl.col("price")
    staged = orders.select("line", pl.col("user_id").cast(pl.String), "occurred_at", "event_type", amount=amount)
    staged.sink_parquet(output)


def read_csv(inputs: Path, output: Path) -> None:
    types = {"user_id": pl.String, "occurred_at": pl.Datetime("us"), "price": pl.Float64}
    _stage(pl.scan_csv(inputs / "orders.csv", schema_overrides=types), output)


def read_parquet(inputs: Path, output: Path) -> None:
    _stage(pl.scan_parquet(inputs / "orders.parquet"), output)
