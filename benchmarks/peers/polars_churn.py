"""Churn labels and features in Polars: each window is a slice of the sorted log, and all are grouped in parallel."""

import math
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import polars as pl

PERIOD, LOOKBACK = timedelta(28), timedelta(56)
WINDOWS = {"1d": 1, "3d": 3, "7d": 7, "30d": 30, "all": None}
AT = pl.col("occurred_at")


def _load(inputs: Path) -> tuple[pl.DataFrame, list[datetime]]:
    """The events in time order, so that a window is a slice; and six cutoffs followed by the scoring time."""
    events = pl.read_parquet(inputs / "activity.parquet").drop_nulls(["user_id", "occurred_at"]).sort(AT)
    until = events.select(AT.max().dt.truncate("1d")).item()
    return events, [until - n * PERIOD for n in range(6, -1, -1)]


def _between(events: pl.DataFrame, start: datetime | None, end: datetime) -> pl.LazyFrame:
    times = events["occurred_at"]
    return events[times.search_sorted(start, "left") if start else 0 : times.search_sorted(end, "left")].lazy()


def _samples(events: pl.DataFrame, cutoff: datetime) -> pl.LazyFrame:
    return _between(events, cutoff - LOOKBACK, cutoff).select("user_id").unique().with_columns(cutoff_at=cutoff)


def labels(inputs: Path, output: Path) -> None:
    events, cutoffs = _load(inputs)
    parts = []
    for cutoff in cutoffs[:-1]:
        ahead = _between(events, cutoff, cutoff + PERIOD).group_by("user_id")
        totals = ahead.agg(visits=pl.len(), revenue=pl.col("amount").sum())
        parts.append(_samples(events, cutoff).join(totals, on="user_id", how="left").fill_null(0))
    pl.concat(parts).sink_parquet(output)


def _features(
    events: pl.DataFrame, cutoff: datetime, types: list[str], own_measures: dict[str, pl.Expr]
) -> pl.LazyFrame:
    rows = _samples(events, cutoff)
    for name, days in WINDOWS.items():
        measures = {
            "events": pl.len(),
            "active_days": pl.col("day").n_unique(),
            "items": pl.col("item_id").n_unique(),
            "amount": pl.col("amount").sum(),
            "mean_amount": pl.col("amount").mean(),
            "duration": pl.col("duration_seconds").sum(),
            "mean_duration": pl.col("duration_seconds").mean(),
        } | {f"type_{kind}": pl.col(f"is_{kind}").sum() for kind in types}
        measures = {f"{measure}_{name}": value for measure, value in (measures | own_measures).items()}
        if not days:
            measures |= {"first": AT.min(), "last": AT.max(), "category": pl.col("category").last()}
        window = _between(events, days and cutoff - timedelta(days), cutoff)
        rows = rows.join(window.group_by("user_id").agg(**measures), on="user_id", how="left")
    return rows


def _cadence(days: pl.DataFrame, cutoff: datetime) -> pl.LazyFrame:
    """Gaps and decayed counts, from each user's event count on each day, in time order."""
    age = (pl.lit(cutoff.date()) - pl.col("day")).dt.total_days()
    weights = {f"{half_life}d": (pl.col("age") * (-math.log(2) / half_life)).exp() for half_life in (7, 30, 90)}
    aged = days.lazy().with_columns(age=age).filter(pl.col("age") > 0).with_columns(**weights)
    return aged.group_by("user_id").agg(
        mean_gap_days=((pl.col("age").max() - pl.col("age").min()) / (pl.len() - 1)).fill_nan(None),
        last_gap_days=-pl.col("age").diff().last(),
        **{f"decayed_events_{name}": (pl.col(name) * pl.col("len")).sum() for name in weights},
        **{f"decayed_active_days_{name}": pl.col(name).sum() for name in weights},
    )


def write_own_features(inputs: Path, output: Path) -> None:
    own_measures = {
        "categories": pl.col("category").n_unique(),
        "largest_amount": pl.col("amount").max(),
        "long_share": (pl.col("duration_seconds") > 60).mean(),
    }
    customers = pl.read_parquet(inputs / "customers.parquet").rename({"plan": "user_plan", "seats": "user_seats"})
    training_set(inputs, output, own_measures, customers.sort("valid_from"))


def training_set(
    inputs: Path, output: Path, own_measures: dict[str, pl.Expr] | None = None, customers: pl.DataFrame | None = None
) -> None:
    """Labels and features, for training and scoring. It leaves out the split, the period curve and the funnel."""
    events, cutoffs = _load(inputs)
    types = events["event_type"].unique().to_list()
    events = events.with_columns(day=AT.dt.date(), **{f"is_{kind}": pl.col("event_type") == kind for kind in types})
    days = events.group_by("user_id", "day").len().sort("day")
    parts = []
    for cutoff in cutoffs:
        back = _between(events, cutoff, cutoff + PERIOD).select("user_id").unique().with_columns(churned=0)
        features = _features(events, cutoff, types, own_measures or {}).join(_cadence(days, cutoff), on="user_id")
        if customers is not None:
            profiles = customers.lazy().filter(pl.col("valid_from") < cutoff).unique("user_id", keep="last")
            features = features.join(profiles.drop("valid_from"), on="user_id", how="left")
        parts.append(features.join(back, on="user_id", how="left"))
    rows = pl.concat(parts).with_columns(
        pl.col("^(events|active_days|items|amount|duration|type|categories)_.*$").fill_null(0)
    )

    trends = {}
    for short, long in pairwise(days for days in WINDOWS.values() if days):
        for name in ("events", "amount", "duration"):
            recent, usual = pl.col(f"{name}_{short}d") / short, pl.col(f"{name}_{long}d") / long
            trend = (recent / usual).fill_nan(None) if name == "events" else recent - usual
            trends[f"{name}_trend_{short}d_vs_{long}d"] = trend
    rows = rows.with_columns(
        pl.col("churned").fill_null(1),
        days_since_last_event=(pl.col("cutoff_at") - pl.col("last")).dt.total_microseconds() / 86400e6,
        tenure_days=(pl.col("cutoff_at") - pl.col("first")).dt.total_microseconds() / 86400e6,
        **trends,
    )
    rows = rows.with_columns(silence_to_mean_gap=pl.col("days_since_last_event") / pl.col("mean_gap_days")).collect()

    totals = rows.group_by("cutoff_at", "category").agg(n=pl.len(), gone=pl.col("churned").sum()).sort("cutoff_at")
    earlier = totals.with_columns((pl.col("n", "gone").cum_sum() - pl.col("n", "gone")).over("category"))
    prior = pl.col("gone").sum().over("cutoff_at") / pl.col("n").sum().over("cutoff_at")
    rate = ((pl.col("gone") + 20 * prior) / (pl.col("n") + 20)).fill_nan(None)
    rates = earlier.select("cutoff_at", "category", last_category_churn_rate=rate)
    rows = rows.join(rates, on=["cutoff_at", "category"]).drop("first", "last", "category")
    rows = rows.with_columns(pl.col("user_id").cast(pl.String))
    rows.filter(pl.col("cutoff_at") == cutoffs[-1]).drop("churned").write_parquet(output.with_name("scoring.parquet"))
    rows.filter(pl.col("cutoff_at") < cutoffs[-1]).write_parquet(output)


def contract_labels(inputs: Path, output: Path) -> None:
    contracts = pl.scan_parquet(inputs / "contracts.parquet")
    horizon = timedelta(35)

    def list_subscribers(at: datetime) -> pl.LazyFrame:
        is_in_force = (pl.col("started_at") < at) & (pl.col("ended_at") >= at).fill_null(True)
        return contracts.filter(is_in_force).select("user_id").unique()

    parts = []
    for cutoff in (datetime(2025, 1, 1) - n * horizon for n in range(1, 7)):
        retained = list_subscribers(cutoff + horizon).with_columns(churned=0)
        parts.append(list_subscribers(cutoff).with_columns(cutoff_at=cutoff).join(retained, on="user_id", how="left"))
    pl.concat(parts).with_columns(pl.col("churned").fill_null(1)).sink_parquet(output)
