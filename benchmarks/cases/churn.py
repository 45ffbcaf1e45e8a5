"""The churn pipeline and the label maker on a simulated activity log."""

from pathlib import Path

import polars as pl

from benchmarks.case import Case, Peer, equal_on
from trainset.simulate.activity import simulate

LOG = "events=ref('activity'), event_time='occurred_at', by='user_id'"
SAME = equal_on("user_id", "cutoff_at", tolerance=1e-7)
MEASURES = {
    "categories": {"measure": "count_distinct", "column": "category"},
    "largest_amount": {"measure": "max", "column": "amount"},
    "long_share": {"measure": "share", "where": "duration_seconds > 60"},
}


def make(directory: Path, rows: int, shape: str) -> None:
    """skewed: five events a visit. sparse: one. hot: one user has half of all events."""
    per_visit = 1 if shape == "sparse" else 5
    events = pl.DataFrame(simulate(users=rows // (15 * per_visit), events_per_visit=per_visit))
    if shape == "hot":
        events = events.with_columns(pl.col("user_id") * (pl.int_range(pl.len()) % 2))
    # No two events tie, so that "the last category" needs no rule for ties.
    apart = pl.duration(microseconds=pl.int_range(pl.len()).over("occurred_at"))
    events.with_columns(pl.col("occurred_at").dt.cast_time_unit("us") + apart).write_parquet(
        directory / "activity.parquet"
    )


def make_contracts(directory: Path, rows: int, shape: str) -> None:
    """Ten contracts a user, of 30 days each, with lapses of up to 4 days. One in 50 has an open end."""
    index = pl.int_range(rows)
    user_id = index // 10
    start_day = user_id.hash(0) % 365 + index % 10 * 32 + index.hash(1) % 3
    started_at = pl.datetime(2024, 1, 1) + pl.duration(days=start_day.cast(pl.Int64))
    ended_at = pl.when(index.hash(2) % 50 > 0).then(started_at + pl.duration(days=30))
    pl.select(user_id=user_id, started_at=started_at, ended_at=ended_at).write_parquet(directory / "contracts.parquet")


def make_customers(directory: Path, rows: int, shape: str) -> None:
    """The log of `make`, and four versions of each user's profile, 80 days apart."""
    make(directory, rows, shape)
    user_ids = pl.read_parquet(directory / "activity.parquet", columns=["user_id"]).unique()
    versions = user_ids.join(pl.select(version=pl.int_range(4)), how="cross")
    row_hash = pl.struct("user_id", "version").hash()
    start_day = pl.col("version") * 80 + (pl.col("user_id").hash() % 80).cast(pl.Int64)
    versions.select(
        "user_id",
        valid_from=pl.datetime(2024, 1, 1) + pl.duration(days=start_day),
        plan=pl.format("plan_{}", row_hash % 3),
        seats=(row_hash % 50).cast(pl.Int64),
    ).write_parquet(directory / "customers.parquet")


CASES = [
    Case(
        "churn_by_contract",
        2_000_000,
        make_contracts,
        {
            "labelled": """{{ trainset.churn_by_contract(
                ref('contracts'), 'user_id', 'started_at', 'ended_at', grace='7d', observed_until='2025-01-01') }}"""
        },
        [Peer("Polars", "polars_churn:contract_labels")],
        SAME,
    ),
    Case(
        "churn_pipeline",
        2_000_000,
        make,
        peers=[Peer("Polars", "polars_churn:training_set")],
        check=SAME,
        shapes=("skewed", "sparse", "hot"),
        variables={"trainset_activity": "main.activity"},
        select="+churn_training_set +churn_scoring_set",
        result="churn_training_set",
    ),
    Case(
        "churn_own_features",
        2_000_000,
        make_customers,
        peers=[Peer("Polars", "polars_churn:write_own_features")],
        check=SAME,
        variables={
            "trainset_activity": "main.activity",
            "trainset_customers": "main.customers",
            "trainset_churn": {"measures": MEASURES},
        },
        select="+churn_training_set +churn_scoring_set",
        result="churn_training_set",
    ),
    Case(
        "churn_pipeline_whole",
        2_000_000,
        make,
        variables={"trainset_activity": "main.activity", "trainset_churn": {"period": "auto", "split": "time"}},
        select="stg_churn_activity+",
    ),
    Case(
        "make_labels",
        2_000_000,
        make,
        {
            "labelled": f"""{{{{ trainset.make_labels({LOG}, horizon='28d', lookback='56d',
                measures={{'visits': trainset.count(), 'revenue': trainset.sum('amount')}}) }}}}"""
        },
        [Peer("Polars", "polars_churn:labels")],
        SAME,
        ("skewed", "sparse", "hot"),
    ),
    Case(
        "churn_definitions",
        2_000_000,
        make,
        {
            "by_window": f"{{{{ trainset.churn_by_window({LOG}) }}}}",
            "by_anchor": f"{{{{ trainset.churn_by_anchor({LOG}) }}}}",
            "will_buy": f"""{{{{ trainset.make_labels({LOG}, horizon='7d', cutoffs=26, lookback='28d',
                measures={{'buys': trainset.happens('amount > 0')}}) }}}}""",
        },
    ),
]
