"""`init --table` and a round of `request-labels`, on a simulated table of ten classes with 500 labels."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.case import Case

LABELLED_ROW_COUNT, CLASS_COUNT, FEATURE_COUNT = 500, 10, 64
MODELS = {
    "items_split": "{{ trainset.split(ref('items'), key='id') }}",
    "items_training_set": "{{ trainset.add_labels(ref('items_split'), key='id', label='y') }}",
    "items_training_set_columns": (
        "{{ trainset.describe_columns(ref('items_training_set'), label='y', id='id', label_kind='classes') }}"
    ),
}


def write_items(directory: Path, rows: int, shape: str) -> None:
    """`rows` unlabelled rows, in overlapping clusters."""
    rng, row_count = np.random.default_rng(0), rows + LABELLED_ROW_COUNT
    labels = rng.integers(CLASS_COUNT, size=row_count)
    features = rng.normal(size=(CLASS_COUNT, FEATURE_COUNT))[labels] + 3 * rng.normal(size=(row_count, FEATURE_COUNT))
    items = pl.DataFrame(features.round(3), [f"x{index}" for index in range(FEATURE_COUNT)]).with_row_index("id")
    items = items.with_columns(y=pl.when(pl.col("id") < LABELLED_ROW_COUNT).then(pl.Series(labels)))
    items.write_parquet(directory / "items.parquet")
    items.write_csv(directory / "items.csv")


CASES = [
    Case("init_table", 100_000, write_items, command=["init", "new", "--table", "../inputs/items.csv", "--label", "y"]),
    Case(
        "request_labels",
        100_000,
        write_items,
        MODELS,
        command=["request-labels", "items_training_set", "--output", "new/round_1.csv"],
    ),
]
