"""An as-of join of simulated samples to a table of versions."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import shapes
from benchmarks.case import Case, Peer, equal_on


def make(directory: Path, rows: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    changes = rows // 4
    keys = shapes.keys(rng, rows + changes, rows // 20, shape)
    spine = pl.DataFrame({"user_id": keys[:rows], "as_of": shapes.times(rng, rows, shape)})
    spine.with_row_index("id").write_parquet(directory / "spine.parquet")
    versions = pl.DataFrame(
        {"user_id": keys[rows:], "dbt_valid_from": shapes.times(rng, changes, shape), "price": rng.random(changes)}
    ).unique(["user_id", "dbt_valid_from"], keep="first", maintain_order=True)
    versions = versions.with_columns(dbt_valid_to=pl.col("dbt_valid_from").shift(-1).over("user_id"))
    versions.filter(rng.random(len(versions)) < 0.9).write_parquet(directory / "versions.parquet")


CASES = [
    Case(
        "join_as_of",
        4_000_000,
        make,
        {"joined": "{{ trainset.join_as_of(ref('spine'), 'as_of', ref('versions'), 'user_id') }}"},
        [Peer("Polars", "polars_attributes:join_as_of")],
        equal_on("id"),
        shapes.KEY_SHAPES,
    )
]
