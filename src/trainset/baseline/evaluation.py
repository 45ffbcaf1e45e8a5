"""Measures a model on held-out rows, beside a trivial prediction and a reference."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainset.baseline import metrics
from trainset.baseline.model import Model
from trainset.baseline.reference import predict_reference
from trainset.baseline.trainer import Trainer
from trainset.layout import Layout
from trainset.loading import join_ids
from trainset.tasks import Numbers

# Below this share, always predicting the other class is so accurate that accuracy says little.
RARE_CLASS_SHARE = 0.2
DEFAULT_RECALL_CUTOFFS = (1, 5, 10)


@dataclass(frozen=True)
class Evaluator:
    trainer: Trainer
    rare_class: int | None  # an index into the task's classes
    recall_cutoffs: Sequence[int]

    def compute_metrics(self, rows: pa.Table, predictions: Sequence[Numbers]) -> list[dict[str, metrics.Estimates]]:
        """The metrics of each of `predictions`, on the same resamples. Models are chosen by the first metric."""
        label, weight, sizes = self.trainer.get_targets(rows)
        with np.errstate(divide="ignore", invalid="ignore"):  # an undefined metric is NaN
            if sizes is not None:
                bootstrap = metrics.create_bootstrap(np.arange(len(sizes)))
                weight = _compute_group_weights(weight, sizes)
                return [
                    metrics.compute_ranking_metrics(bootstrap, label, scores, weight, sizes, self.recall_cutoffs)
                    for scores in predictions
                ]
            bootstrap = metrics.create_bootstrap(number_entities(self.trainer.layout, rows))
            return [
                metrics.compute_class_metrics(bootstrap, label, predicted, weight, self.rare_class)
                if self.trainer.task.classes
                else metrics.compute_regression_metrics(bootstrap, label, predicted, weight)
                for predicted in predictions
            ]

    def evaluate(self, name: str, model: Model, training_rows: pa.Table, rows: pa.Table) -> list[dict[str, Any]]:
        """A row of the metrics table for each metric on `rows`."""
        if not len(rows):
            return []
        label, weight, _ = self.trainer.get_targets(training_rows)
        predictions = [model.predict(rows), self.trainer.task.predict_trivially(label, weight, len(rows))]
        if reference := predict_reference(self.trainer, training_rows, rows):
            predictions.append(reference.predicted)
        ours, trivial, *references = self.compute_metrics(rows, predictions)
        table = []
        for metric, estimates in ours.items():
            row = {"evaluated_on": name, "row_count": len(rows), "metric": metric, "trivial": float(trivial[metric][0])}
            row |= _summarize_estimates("model", estimates)
            if reference:
                row |= {"reference_name": reference.name} | _summarize_estimates("reference", references[0][metric])
                row |= _summarize_estimates("difference", estimates - references[0][metric])
            table.append(row)
        return table

    def compute_calibration(self, name: str, model: Model, rows: pa.Table) -> list[dict[str, Any]]:
        """For two classes, the predicted and the observed rate of the positive class in each decile of `rows`."""
        if len(self.trainer.task.classes) != 2 or not len(rows):
            return []
        label, weight, _ = self.trainer.get_targets(rows)
        probability = model.predict(rows)
        if self.rare_class == 0:
            label, probability = 1 - label, 1 - probability
        bins = metrics.bin_by_quantile(probability, weight)
        masks = {int(index): bins == index for index in np.unique(bins[weight > 0])}
        return [
            {
                "evaluated_on": name,
                "decile": index + 1,
                "row_count": int(mask.sum()),
                "predicted": np.average(probability[mask], weights=weight[mask]),
                "observed": np.average(label[mask], weights=weight[mask]),
            }
            for index, mask in masks.items()
        ]


def create_evaluator(trainer: Trainer, training_rows: pa.Table, recall_cutoffs: Sequence[int] = ()) -> Evaluator:
    """`training_rows` decide which metrics are reported, so that every split has the same."""
    label, weight, sizes = trainer.get_targets(training_rows)
    rare_class = None
    if len(trainer.task.classes) == 2:
        shares = np.bincount(label.astype(int), weight, 2) / weight.sum()
        rare_class = int(shares.argmin()) if shares.min() < RARE_CLASS_SHARE else None
    if sizes is not None and not recall_cutoffs:
        recall_cutoffs = [cutoff for cutoff in DEFAULT_RECALL_CUTOFFS if cutoff < sizes.max()]
    return Evaluator(trainer, rare_class, recall_cutoffs)


def choose_headline_metric(names: Collection[str]) -> str:
    """Accuracy where it is reported, and otherwise the first metric. For both, higher is better."""
    return "accuracy" if "accuracy" in names else next(iter(names))


def number_entities(layout: Layout, rows: pa.Table) -> metrics.Indexes:
    """Numbers the values of `layout.entity_columns` from 0. With no such column, each row is an entity."""
    if not layout.entity_columns:
        return np.arange(len(rows))
    keys = join_ids(rows, layout.entity_columns)
    return np.asarray(pc.index_in(keys, pc.unique(keys)).to_numpy(), dtype=np.int64)


def _compute_group_weights(weight: Numbers, sizes: metrics.Indexes) -> Numbers:
    """Weights that vary within groups, such as inverse propensities, correct training and do not weigh the groups."""
    first_weights = weight[np.cumsum(sizes) - sizes]
    return first_weights if np.allclose(weight, np.repeat(first_weights, sizes), atol=0) else np.ones(len(sizes))


def _summarize_estimates(name: str, estimates: metrics.Estimates) -> dict[str, float]:
    low, high = metrics.compute_interval(estimates)
    return {name: float(estimates[0]), f"{name}_low": low, f"{name}_high": high}
