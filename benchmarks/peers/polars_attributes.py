"""An as-of join in Polars. It does not look for overlapping versions."""

from pathlib import Path

import polars as pl


def join_as_of(inputs: Path, output: Path) -> None:
    spine = pl.scan_parquet(inputs / "spine.parquet").sort("as_of")
    versions = pl.scan_parquet(inputs / "versions.parquet").sort("dbt_valid_from")
    joined = spine.join_asof(
        versions,
        left_on="as_of",
        right_on="dbt_valid_from",
        by="user_id",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    in_force = (pl.col("as_of") <= pl.col("dbt_valid_to")).fill_null(True)
    joined.select("id", "user_id", "as_of", price=pl.when(in_force).then("price")).sink_parquet(output)
