"""A recommender's split, negatives and metric, on simulated interactions."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import shapes
from benchmarks.case import Case, Peer, equal_on


def make_interactions(directory: Path, row_count: int, shape: str) -> None:
    """No two rows have the same time, so that a user's last row needs no rule for ties."""
    rng = np.random.default_rng(0)
    columns = {
        "id": np.arange(row_count),
        "user_id": shapes.keys(rng, row_count, row_count // 20, shape),
        "item_id": shapes.keys(rng, row_count, row_count // 40, "skewed"),
        "seen_at": np.datetime64("2024-01-01", "us") + np.cumsum(rng.integers(1, 10**7, row_count)).astype("m8[us]"),
    }
    pl.DataFrame(columns).write_parquet(directory / "interactions.parquet")


def make_scores(directory: Path, row_count: int, shape: str) -> None:
    """Groups of one positive and 19 negatives."""
    index = np.arange(row_count)
    label = (index % 20 == 0).astype(np.int32)
    score = np.random.default_rng(0).normal(size=row_count) + label
    pl.DataFrame({"group_id": index // 20, "label": label, "score": score}).write_parquet(directory / "scores.parquet")


def render_negatives(strategy: str) -> dict[str, str]:
    arguments = f"ref('interactions'), 'user_id', 'item_id', 'seen_at', strategy='{strategy}'"
    return {"sampled": f"{{{{ trainset.sample_negatives({arguments}) }}}}"}


CASES = [
    Case(
        "split_leave_last",
        2_000_000,
        make_interactions,
        {"divided": "{{ trainset.split(ref('interactions'), 'id', group='user_id', time='seen_at', leave_last=1) }}"},
        shapes=("uniform", "hot"),
    ),
    Case("negatives_uniform", 500_000, make_interactions, render_negatives("uniform"), shapes=("uniform", "skewed")),
    Case("negatives_popular", 500_000, make_interactions, render_negatives("popularity"), shapes=("uniform", "skewed")),
    Case(
        "recall_at_k",
        2_000_000,
        make_scores,
        {"measured": "{{ trainset.recall_at_k(ref('scores'), 'group_id', 'label', 'score', [1, 5]) }}"},
        [Peer("Polars", "polars_metrics:compute_recall")],
        equal_on("k"),
    ),
]
