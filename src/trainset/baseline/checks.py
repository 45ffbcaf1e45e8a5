"""Rejects the features on which a baseline's score would be meaningless."""

from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from trainset.baseline.trainer import Trainer
from trainset.errors import TrainsetError
from trainset.label_leaks import DEFAULT_THRESHOLD, MAX_SAMPLE_ROWS, find_leaks_in_rows
from trainset.layout import Layout
from trainset.loading import sample_batches
from trainset.warehouse import Warehouse

MAX_LISTED_FEATURES = 5


def list_history_features(warehouse: Warehouse, layout: Layout) -> set[str]:
    """The features that can be null at early cutoffs: they declare a window, or a model lists them in its meta."""
    node = warehouse.nodes().get(layout.model)
    declared = {
        name.lower()
        for upstream in (warehouse.list_upstream_nodes(node) if node else [])
        for name in warehouse.macros.companion_read_meta(upstream.to_dict())["needs_history"]
    }
    return {name for name in layout.features if name in layout.windows or name.lower() in declared}


def check_training_values(
    layout: Layout, rows: pa.Table, features: list[str], allowed: Collection[str], history_features: Collection[str]
) -> list[str]:
    """Raises if the training rows have nothing to fit, or lack a feature that most held-out rows have.

    Returns notes on the features that are null on every training row but are accepted.
    """
    is_train = pc.equal(rows[layout.split], "train")
    is_held_out = pc.is_in(rows[layout.split], pa.array(["validation", "test"]))

    def compute_null_share(name: str, mask: pa.ChunkedArray) -> float:
        return float(pc.mean(rows[name].is_null(nan_is_null=True).filter(mask)).as_py() or 0)

    null_features = [name for name in features if compute_null_share(name, is_train) == 1]
    held_out_only = [
        name for name in null_features if pc.any(is_held_out).as_py() and compute_null_share(name, is_held_out) < 0.5
    ]
    # In a split by time, it is normal that a few features need more history than the training rows have.
    if 4 * len(held_out_only) < len(features) and _is_split_by_time(layout, rows, is_train, is_held_out):
        allowed = {*allowed, *history_features}
    if rejected := [name for name in held_out_only if name not in allowed]:
        raise TrainsetError(
            f"{layout.model} has features that are null on every training row but not on the held-out rows: "
            f"{format_names(rejected)}. Compute them for the training rows too (for `trainset r2n`, without "
            f"--no-cross-fit), or pass --allow {rejected[0]}."
        )
    if not any(pc.count_distinct(rows[name].filter(is_train), "all").as_py() > 1 for name in features):
        raise TrainsetError(
            f"every feature of {layout.model} is null or constant on the training rows, so there is nothing to fit: "
            f"{format_names(features)}. Check the models that compute them."
        )
    return [f"Null on every training row, and so unused: {format_names(null_features)}."] if null_features else []


def _is_split_by_time(layout: Layout, rows: pa.Table, is_train: pa.ChunkedArray, is_held_out: pa.ChunkedArray) -> bool:
    if not layout.as_of:
        return False
    times = rows[layout.as_of]
    return bool(pc.less(pc.max(times.filter(is_train)), pc.min(times.filter(is_held_out))).as_py())


def check_label_leaks(trainer: Trainer, rows: pa.Table, allowed: Collection[str]) -> None:
    """Raises if a feature that is not `allowed` predicts the label almost perfectly on its own."""
    layout = trainer.layout
    if trainer.task.kind != "ranking":
        layout = replace(layout, group=None)
    sample = sample_batches(rows.to_reader(), MAX_SAMPLE_ROWS / len(rows), layout.group)
    leaks = find_leaks_in_rows(sample, layout, DEFAULT_THRESHOLD, per_class=False)
    if names := [name for name in leaks if name not in allowed]:
        raise TrainsetError(
            f"a feature of {layout.model} predicts {layout.label} almost perfectly on its own: "
            f"{format_names([f'{name} ({leaks[name]})' for name in names])}. If it is a label or an outcome, list it "
            f"in describe_columns(other=...). If it is known at prediction time, pass --allow {names[0]}."
        )


def format_names(items: list[str]) -> str:
    omitted_count = len(items) - MAX_LISTED_FEATURES
    return ", ".join(items[:MAX_LISTED_FEATURES]) + (f" and {omitted_count:,} more" if omitted_count > 0 else "")
