"""Self-training: adds the unlabelled training rows that a model is confident of, if validation improves."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from trainset.baseline import metrics
from trainset.baseline.evaluation import Evaluator, choose_headline_metric
from trainset.baseline.model import Model
from trainset.baseline.trainer import Trainer
from trainset.errors import TrainsetError

MIN_CONFIDENCE = 0.9


@dataclass(frozen=True)
class Comparison:
    model: Model  # the better one
    note: str
    metrics: list[dict[str, Any]] = field(default_factory=list)


def check_pseudo_labels_apply(trainer: Trainer, rows: pa.Table) -> None:
    layout = trainer.layout
    if not trainer.task.classes:
        raise TrainsetError(
            f"--pseudo-labels needs classes, and {layout.label} is a {trainer.task.kind} label. "
            "Drop the option, or pass --task classification."
        )
    if not len(trainer.filter_split(rows, "validation")):
        raise TrainsetError(
            f"--pseudo-labels compares two models on validation rows, and {layout.model} has none with a label. "
            f"Run: trainset request-labels {layout.model} --split validation"
        )


def add_pseudo_labels(trainer: Trainer, model: Model, rows: pa.Table, pool: pa.Table) -> pa.Table:
    """`rows`, and the training rows of `pool` to which `model` gives a class with MIN_CONFIDENCE, with that class."""
    layout, pool = trainer.layout, trainer.filter_split(pool, "train")
    predicted = model.predict(pool)
    probabilities = predicted if trainer.task.is_multiclass else np.column_stack([1 - predicted, predicted])
    classes = pa.array(trainer.task.classes).cast(rows[layout.label].type).take(probabilities.argmax(axis=1))
    added = pool.append_column(layout.label, classes).filter(probabilities.max(axis=1) >= MIN_CONFIDENCE)
    if layout.weight:
        added = added.append_column(layout.weight, pa.array(np.ones(len(added))))
    rows = rows.set_column(rows.column_names.index(layout.split), layout.split, rows[layout.split].cast(pa.string()))
    return pa.concat_tables([rows, added], promote_options="permissive")


def compare_pseudo_labels(evaluator: Evaluator, model: Model, rows: pa.Table, pool: pa.Table) -> Comparison:
    """`model` was fitted to the labelled `rows`. It is kept unless pseudo-labels improve on it."""
    trainer = evaluator.trainer
    extended = add_pseudo_labels(trainer, model, rows, pool)
    added_count = len(extended) - len(rows)
    summary = (
        f"Pseudo-labels: {added_count:,} of {len(trainer.filter_split(pool, 'train')):,} unlabelled training rows "
        f"have a class with a probability of {MIN_CONFIDENCE} or more."
    )
    self_trained = replace(trainer.fit(extended, model.features), pseudo_label_count=added_count)
    training, validation = trainer.filter_split(rows, "train"), trainer.filter_split(rows, "validation")
    before, after = evaluator.compute_metrics(validation, [model.predict(validation), self_trained.predict(validation)])
    # AUC is undefined where the validation rows have one class.
    metric = "log loss" if np.isnan(before[headline := choose_headline_metric(before)][0]) else headline
    change = after[metric] - before[metric]
    is_better = change[0] < 0 if metric == "log loss" else change[0] > 0
    low, high = metrics.compute_interval(change)
    interval = "" if np.isnan(low) else f", 95% interval {low:+z.3f} to {high:+z.3f}"
    note = (
        f"{summary}\nValidation {metric} is {before[metric][0]:.3f} without them and {after[metric][0]:.3f} with them "
        f"({change[0]:+z.3f}{interval}), so the model {'with' if is_better else 'without'} them is kept."
    )
    table = evaluator.evaluate("validation without pseudo-labels", model, training, validation)
    table += evaluator.evaluate("validation with pseudo-labels", self_trained, training, validation)
    return Comparison(self_trained if is_better else model, note, table)
