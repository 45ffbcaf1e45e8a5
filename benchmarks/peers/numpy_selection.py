"""Drops correlated columns by one matrix product."""

from pathlib import Path

import numpy as np
import polars as pl


def drop_correlated(inputs: Path, output: Path) -> None:
    rows = pl.read_parquet(inputs / "training.parquet")
    features = rows.select("^x.*$")
    is_close = np.abs(np.corrcoef(features.to_numpy().T)) >= 0.95
    is_kept = np.zeros(features.width, bool)
    for i in range(features.width):
        is_kept[i] = not (is_close[i] & is_kept).any()
    rows.drop(np.array(features.columns)[~is_kept].tolist()).write_parquet(output)
