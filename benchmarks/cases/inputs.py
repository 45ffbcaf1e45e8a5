"""Staging a simulated order log from CSV and from Parquet."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import shapes
from benchmarks.case import Case, Peer, equal_on

STAGED = """{{ trainset.read_input(
    'orders',
    required={'line': 'integer', 'user_id': 'id', 'occurred_at': 'timestamp'},
    optional={'event_type': 'text', 'amount': 'number'}
) }}"""


def make(directory: Path, rows: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    orders = pl.DataFrame(
        {
            "line": np.arange(rows),
            "user_id": shapes.keys(rng, rows, rows // 20, shape),
            "occurred_at": shapes.times(rng, rows, shape),
            "event_type": pl.Series(["view", "cart", "order"]).gather(rng.integers(3, size=rows)),
            "quantity": rng.integers(1, 10, size=rows),
            "price": rng.lognormal(size=rows).round(2),
        }
    )
    orders.write_csv(directory / "orders.csv", datetime_format="%Y-%m-%d %H:%M:%S")
    orders.write_parquet(directory / "orders.parquet")


def make_wide(directory: Path, rows: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    columns = {"line": np.arange(rows), "seen_at": shapes.times(rng, rows, shape), "is_new": rng.random(rows) < 0.5}
    for index in range(10):
        columns[f"count_{index}"] = rng.integers(1000, size=rows)
        columns[f"amount_{index}"] = rng.lognormal(size=rows).round(3)
        columns[f"color_{index}"] = pl.Series(["red", "green", "blue"]).gather(rng.integers(3, size=rows))
    pl.DataFrame(columns).write_csv(directory / "wide.csv", datetime_format="%Y-%m-%d %H:%M:%S")


CASES = [
    Case(
        f"read_{kind}",
        10_000_000,
        make,
        {"staged": STAGED},
        [Peer("Polars", f"polars_inputs:read_{kind}")],
        equal_on("line"),
        ("skewed", "long_keys"),
        {"orders": f"../inputs/orders.{kind}", "orders_columns": {"amount": "quantity * price"}},
    )
    for kind in ("csv", "parquet")
]
CASES.append(
    Case(
        "read_inferred",
        100_000,
        make_wide,
        {"staged": "{{ trainset.read_input('wide', required={'line': 'integer'}, others=true) }}"},
        # With its default sample, DuckDB would change or reject a later value of another type.
        [Peer("DuckDB", sql="select * from read_csv('{{ var('wide') }}', sample_size = -1)")],
        equal_on("line"),
        variables={"wide": "../inputs/wide.csv"},
    )
)
