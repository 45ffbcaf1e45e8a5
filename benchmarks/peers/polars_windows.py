"""Point-in-time features in Polars: sort by key and time once, take running totals, and look up each edge."""

from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.peers.window_settings import DAYS, KEY_SETS


def _counts(rows: pl.LazyFrame, name: str, keys: list[str], carried: list[str]) -> pl.LazyFrame:
    """`rows` has the keys, a time `t`, and the events `n` and positives `p` of each row."""
    totals = rows.sort(*keys, "t").with_columns(pl.col("n", "p").cum_sum().over(keys)).collect().lazy()
    looked_up = totals.select(*keys, "t", *(c for c in carried if c not in (*keys, "t")))
    for days in (0, *DAYS):
        looked_up = looked_up.with_columns(edge=pl.col("t") - timedelta(days)).join_asof(
            totals.select(*keys, edge="t", **{f"n{days}": "n", f"p{days}": "p"}),
            on="edge",
            by=keys,
            allow_exact_matches=False,
            check_sortedness=False,
        )
    return looked_up.select(
        *carried,
        *(
            (pl.col(f"{total}0").fill_null(0) - pl.col(f"{total}{days}").fill_null(0)).alias(f"{name}_{label}_{days}d")
            for total, label in (("n", "count"), ("p", "click_positives"))
            for days in DAYS
        ),
    )


def exact(inputs: Path, output: Path, key_sets: Mapping[str, list[str]] = KEY_SETS) -> None:
    events = pl.read_parquet(inputs / "events.parquet")
    rows = events.lazy().with_row_index("row").with_columns(t="shown_at", n=1, p="clicked")
    parts = [
        _counts(rows.select("row", *keys, "t", "n", "p"), name, keys, ["row"]).sort("row").drop("row")
        for name, keys in key_sets.items()
    ]
    pl.concat([events, *pl.collect_all(parts)], how="horizontal").write_parquet(output)


def exact_by_user(inputs: Path, output: Path) -> None:
    exact(inputs, output, {"user_id": ["user_id"]})


def by_lookup(inputs: Path, output: Path) -> None:
    """Near the limit for this job: key and time packed in one integer, and a binary search for each edge.

    It holds only while the ranks of the keys and the span of the times fit in 63 bits together.
    """
    events = pl.read_parquet(inputs / "events.parquet")
    day = 86_400_000_000
    time = events["shown_at"].dt.epoch("us")
    time = time - time.min() + max(DAYS) * day
    columns = {}
    for name, keys in KEY_SETS.items():
        key = events.with_row_index().select(pl.col("index").min().over(keys).rank("dense").cast(pl.Int64)).to_series()
        assert (key.max() + 1) * (time.max() + 1) < 2**63
        places = key * (time.max() + 1) + time
        order = places.arg_sort()
        places = places.gather(order).to_numpy()
        clicks = np.concatenate([[0], events["clicked"].gather(order).to_numpy().cumsum()])
        back = np.empty(len(order), np.int64)
        back[order.to_numpy()] = np.arange(len(order))
        near = places.searchsorted(places)
        for days in DAYS:
            far = places.searchsorted(places - days * day)
            columns[f"{name}_count_{days}d"] = (near - far)[back]
            columns[f"{name}_click_positives_{days}d"] = (clicks[near] - clicks[far])[back]
    events.hstack(pl.DataFrame(columns)).write_parquet(output)


def daily(inputs: Path, output: Path) -> None:
    events = pl.read_parquet(inputs / "events.parquet").with_columns(t=pl.col("shown_at").dt.truncate("1d")).lazy()
    result = events
    for name, keys in KEY_SETS.items():
        tiles = events.group_by(*keys, "t").agg(n=pl.len().cast(pl.Int32), p=pl.col("clicked").sum())
        result = result.join(_counts(tiles, name, keys, [*keys, "t"]), on=[*keys, "t"], how="left")
    result.drop("t").sink_parquet(output)


def measures_at_cutoffs(inputs: Path, output: Path) -> None:
    spine = pl.scan_parquet(inputs / "spine.parquet")
    keys = ["user_id", "as_of"]
    pairs = spine.select(keys).unique().join(pl.scan_parquet(inputs / "events.parquet"), on="user_id")
    for days in DAYS:
        inside = pl.col("shown_at").is_between(pl.col("as_of") - timedelta(days), pl.col("as_of"), closed="left")
        amount = pl.col("amount")
        window = (
            pairs.filter(inside)
            .group_by(keys)
            .agg(
                pl.len().alias(f"n_{days}d"),
                amount.sum().alias(f"total_{days}d"),
                amount.max().alias(f"high_{days}d"),
            )
        )
        spine = spine.join(window, on=keys, how="left")
    spine.with_columns(pl.col("^(n|total)_.*$").fill_null(0)).sink_parquet(output)


def measures_per_event(inputs: Path, output: Path) -> None:
    events = pl.read_parquet(inputs / "events.parquet").sort("user_id", "shown_at")
    columns = {}
    for days in DAYS:
        window = {"by": "shown_at", "window_size": f"{days}d", "closed": "left"}
        ones = pl.col("amount").is_not_null().cast(pl.Int32)
        columns[f"n_{days}d"] = ones.rolling_sum_by(**window).over("user_id").fill_null(0)
        columns[f"total_{days}d"] = pl.col("amount").rolling_sum_by(**window).over("user_id").fill_null(0)
        columns[f"high_{days}d"] = pl.col("amount").rolling_max_by(**window).over("user_id")
    events.with_columns(**columns).write_parquet(output)


def _build_rolling_columns() -> dict[str, pl.Expr]:
    """Sums and maxima over the rows of one key, sorted by time."""
    columns = {}
    for days in DAYS:
        window = {"by": "shown_at", "window_size": f"{days}d", "closed": "left"}
        columns[f"total_{days}d"] = pl.col("amount").rolling_sum_by(**window).fill_null(0)
        columns[f"high_{days}d"] = pl.col("amount").rolling_max_by(**window)
    return columns


def roll_sums_and_maxima_per_event(inputs: Path, output: Path) -> None:
    events = pl.read_parquet(inputs / "events.parquet").sort("shown_at")
    events.with_columns(**_build_rolling_columns()).write_parquet(output)


def roll_sums_and_maxima_at_cutoffs(inputs: Path, output: Path) -> None:
    """The cutoffs join the events as rows with no amount."""
    events = pl.scan_parquet(inputs / "events.parquet").select("shown_at", "amount")
    cutoffs = pl.scan_parquet(inputs / "spine.parquet").with_columns(shown_at="as_of")
    rows = pl.concat([events, cutoffs], how="diagonal").sort("shown_at").with_columns(**_build_rolling_columns())
    rows.filter(pl.col("id").is_not_null()).drop("shown_at", "amount").sink_parquet(output)
