"""Splits, samplers and profiles of simulated samples."""

from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from benchmarks import shapes
from benchmarks.case import Case, Peer

# imbalanced-learn imports private names that later scikit-learn releases lack.
IMBLEARN = ["imbalanced-learn", "scikit-learn<1.8", "polars"]
FEATURES = [f"x{i}" for i in range(10)]


def make_samples(directory: Path, rows: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    pl.DataFrame(
        {
            "id": np.arange(rows),
            "user_id": shapes.keys(rng, rows, rows // 20, shape),
            "seen_at": shapes.times(rng, rows, shape),
            "p": rng.random(rows),
            "label": (rng.random(rows) < 0.05).astype(np.int32),
        }
    ).write_parquet(directory / "samples.parquet")


def make_training(directory: Path, rows: int, shape: str) -> None:
    """A tenth of the rows are the minority."""
    rng = np.random.default_rng(0)
    label = (np.arange(rows) % 10 == 0).astype(np.int32)
    pl.DataFrame({name: rng.normal(size=rows) + label for name in FEATURES}).with_columns(
        id=np.arange(rows), label=label, split=pl.lit("train"), fold=np.arange(rows) // 10 % 5
    ).write_parquet(directory / "training.parquet")


def same_sizes_and_means(connection: duckdb.DuckDBPyConnection) -> None:
    """Two random draws differ row by row, so each class in each split is compared by its size and its means."""
    columns = connection.table("theirs").columns
    figures = ", ".join(
        ["count(*)", *(f"avg({name})" for name in columns if name in [*FEATURES, "p", "sample_weight"])]
    )
    ours, theirs = (
        np.array(connection.sql(f"select {figures} from {side} group by split, label order by split, label").fetchall())
        for side in ("ours", "theirs")
    )
    np.testing.assert_allclose(ours[:, 0], theirs[:, 0], atol=2)
    np.testing.assert_allclose(ours[:, 1:], theirs[:, 1:], atol=12 / ours[:, 0].min() ** 0.5)


def call(text: str) -> str:
    return "{{ trainset." + text + " }}"


def imblearn(function: str) -> list[Peer]:
    return [Peer("imbalanced-learn", f"imblearn_samples:{function}", requirements=IMBLEARN)]


SMOTE = {"sampled": call(f"smote(ref('training'), 'id', 'label', {FEATURES})")}
CASES = [
    Case(
        "split_and_downsample",
        10_000_000,
        make_samples,
        {
            "divided": call("split(ref('samples'), 'id', stratify='label')"),
            "sampled": call("downsample(ref('divided'), 'id', 'label', rate=0.1)"),
        },
        imblearn("split_and_downsample"),
        same_sizes_and_means,
    ),
    Case(
        "splits",
        2_000_000,
        make_samples,
        {
            "by_hash": call("split(ref('samples'), 'id')"),
            "by_group": call("split(ref('samples'), 'id', stratify='label', group='user_id')"),
            "by_time": call("split(ref('samples'), 'id', time='seen_at', gap='1d')"),
            "trials": call("backtest(ref('samples'), 'id', 'seen_at', horizon='7d', window='28d')"),
            "one_fold": call("k_fold(ref('by_hash'), 0)"),
        },
        shapes=("skewed", "hot", "ties", "long_keys"),
    ),
    Case(
        "weights_and_labels",
        2_000_000,
        make_samples,
        {
            "divided": "select * replace (nullif(label, 0) as label), 'train' as split from {{ ref('samples') }}",
            "weighed": call("class_weights(ref('divided'), 'id % 3')"),
            "fading": call("downsample(ref('divided'), 'id', 'id % 2', 0.1, 'seen_at', '14d')"),
            "to_label": call("uncertain_rows(ref('divided'), 'id', 'p', 1000)"),
            "guessed": call("pseudo_labels(ref('divided'), 'label', 'p')"),
            "calibrated": "select " + call("calibrate('p', 0.1)") + " as p from {{ ref('samples') }}",
        },
    ),
    Case(
        "upsample",
        2_000_000,
        make_training,
        {"sampled": call("upsample(ref('training'), 'id', 'label')")},
        imblearn("upsample"),
        same_sizes_and_means,
    ),
    Case("smote", 200_000, make_training, SMOTE, imblearn("smote"), same_sizes_and_means),
    Case("smote_blocks", 1_000_000, make_training, SMOTE, imblearn("smote"), same_sizes_and_means),
    Case("profile", 1_000_000, make_training, {"described": call("profile(ref('training'))")}),
]
