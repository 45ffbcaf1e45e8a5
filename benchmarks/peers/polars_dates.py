"""Date parts in Polars."""

from pathlib import Path

import polars as pl


def parts(inputs: Path, output: Path) -> None:
    at = pl.col("t").dt
    pl.scan_parquet(inputs / "data.parquet").with_columns(
        t_year=at.year(), t_month=at.month(), t_day=at.day(), t_weekday=at.weekday() - 1, t_hour=at.hour()
    ).drop("t").sink_parquet(output)
