"""The share of rows whose cluster id changes when one other row is dropped and `trainset cluster` runs again.

python -m benchmarks.cluster_ids online_retail.parquet

It samples 616 product descriptions of UCI's Online Retail (Daqing Chen), and needs the extra `embeddings`.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa

from trainset import scratch, warehouse
from trainset.learn.cluster import cluster
from trainset.learn.embed import embed

ROW_COUNT, TRIAL_COUNT = 616, 3


def measure_changed_share(
    connection: warehouse.Warehouse, rows: pa.Table, dropped: int, **settings: str
) -> list[float]:
    """For a refit, and for one with `reset`."""

    def fit_ids(table: pa.Table, reset: bool) -> np.ndarray:
        connection.write("items", table)
        return cluster(connection, "items", "id", reset=reset, **settings).column(1).to_numpy()

    is_kept = np.arange(len(rows)) != dropped
    before = fit_ids(rows, reset=True)[is_kept]
    return [np.mean(fit_ids(rows.filter(is_kept), reset) != before) for reset in (False, True)]


def main(file: str) -> None:
    query = "select distinct Description from read_parquet(?) where trim(Description) <> '' order by 1"
    titles = duckdb.execute(query, [file]).fetchnumpy()["Description"]
    rng = np.random.default_rng(0)
    titles = rng.choice(titles, ROW_COUNT, replace=False)
    rows = pa.table({"id": range(ROW_COUNT), "title": titles, "split": ["train"] * ROW_COUNT})
    dropped_rows = rng.choice(ROW_COUNT, TRIAL_COUNT, replace=False)
    with TemporaryDirectory() as directory, warehouse.connect(scratch.create(Path(directory)).path) as connection:
        connection.write("items", rows)
        rows = rows.append_column("vector", embed(connection, "items", "id", "title")["title_embedding"])
        for column, metric in [("title", "cosine"), ("vector", "cosine"), ("vector", "euclidean")]:
            shares = [
                measure_changed_share(connection, rows, row, column=column, metric=metric) for row in dropped_rows
            ]
            refit, reset = np.mean(shares, axis=0)
            print(f"{column}, {metric}: {refit:.1%} of ids change, and {reset:.1%} with --reset")


if __name__ == "__main__":
    main(sys.argv[1])
