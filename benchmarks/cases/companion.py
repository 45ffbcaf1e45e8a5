"""The `trainset` commands, on a simulated training set and on the churn pipeline."""

from collections.abc import Sequence
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from benchmarks.case import Case, Peer, equal_on
from benchmarks.cases import churn, inputs

MODELS = {
    "wide_set": "select * from {{ ref('wide') }}",
    "wide_set_columns": "{{ trainset.describe_columns(ref('wide_set'), label='y', id='id') }}",
}
EXPORTED = """(
    from '{project}/exports/wide_set/*/features.parquet'
    positional join '{project}/exports/wide_set/*/labels.parquet'
)"""


def make(directory: Path, rows: int, shape: str) -> None:
    """Twenty counts and twenty measures."""
    rng = np.random.default_rng(0)
    features = {f"count_{n}": rng.poisson(1 + n, rows) for n in range(20)}
    features |= {f"measure_{n}": rng.normal(size=rows) for n in range(20)}
    label = features["measure_0"] * features["count_0"] + rng.normal(size=rows) > 1
    split = rng.choice(["train", "validation", "test"], rows, p=[0.8, 0.1, 0.1])
    file = directory / "wide.parquet"
    pl.DataFrame({"id": np.arange(rows), "y": label.astype(np.int32), "split": split, **features}).write_parquet(file)
    with duckdb.connect(directory / "wide.duckdb") as connection:
        connection.execute(f"create table wide as from '{file}'")


def create_churn_case(name: str, *command: str, setup_command: Sequence[str] = ()) -> Case:
    return Case(
        name,
        2_000_000,
        churn.make,
        variables={"trainset_activity": "main.activity"},
        select="+churn_training_set_columns +churn_scoring_set churn_feature_settings",
        command=command,
        setup_command=setup_command,
    )


CASES = [
    Case(
        "export_parquet",
        2_000_000,
        make,
        MODELS,
        [Peer("DuckDB copy", "companion:copy")],
        equal_on("id"),
        result=EXPORTED,
        command=["export", "wide_set"],
    ),
    Case("export_libsvm", 500_000, make, MODELS, command=["export", "wide_set", "--format", "libsvm"]),
    Case("load", 2_000_000, make, MODELS, command=["load", "wide_set"]),
    Case("init", 10_000_000, inputs.make, command=["init", "new", "--activity", "../inputs/orders.csv"]),
    Case("baseline", 500_000, make, MODELS, command=["baseline", "wide_set"]),
    create_churn_case("audit", "audit", "churn_training_set"),
    create_churn_case("docs", "docs"),
    create_churn_case("deploy", "deploy", "churn_training_set", setup_command=["baseline", "churn_training_set"]),
    create_churn_case("rebuild", "rebuild", "churn_training_set", setup_command=["baseline", "churn_training_set"]),
]
