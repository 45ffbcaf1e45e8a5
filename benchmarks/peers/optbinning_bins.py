"""Supervised bins of every column, fitted and applied."""

from pathlib import Path

import pandas as pd
from optbinning import BinningProcess


def bins(inputs: Path, output: Path) -> None:
    rows = pd.read_parquet(inputs / "training.parquet")
    names = list(rows.filter(regex="^x"))
    free = {name: {"monotonic_trend": None} for name in names}
    process = BinningProcess(names, max_n_bins=8, min_bin_size=0.05, binning_fit_params=free)
    rows[names] = process.fit_transform(rows[names], rows["label"], metric="indices")
    rows.to_parquet(output)
