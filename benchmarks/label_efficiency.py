"""The labels that the baseline needs to reach an accuracy, with `request-labels` and with random picks.

Each of five seeds holds out a quarter of the rows for testing, and labels one round of the rest at random. Both methods
start from those. The curves are averaged over the seeds, and interpolated between rounds.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from sklearn import datasets

from trainset import scratch
from trainset.baseline.trainer import Trainer
from trainset.labelling import request_labels
from trainset.layout import Layout
from trainset.project import Project
from trainset.tasks import Task
from trainset.warehouse import Column, Warehouse

SEEDS = range(5)
# The loader, the labels in a round, and the accuracies to reach.
DATA_SETS = {
    "digits": (datasets.load_digits, 50, (0.90, 0.93, 0.95)),
    "breast_cancer": (datasets.load_breast_cancer, 10, (0.93, 0.94, 0.95)),
}


class Experiment:
    """One seed and one method. `is_labelled` grows with each round."""

    def __init__(self, warehouse: Warehouse, name: str, seed: int, is_active: bool) -> None:
        load, self.round_size, _ = DATA_SETS[name]
        features, self.labels = load(return_X_y=True)
        self.warehouse, self.seed, self.is_active = warehouse, seed, is_active
        positions = np.random.default_rng(seed).permutation(len(features))
        self.is_test = positions >= 0.75 * len(features)
        self.order = np.argsort(positions)[: (~self.is_test).sum()]
        self.is_labelled = self.is_test | (positions < self.round_size)
        self.rows = pa.table(
            {"id": np.arange(len(features)), "split": np.where(self.is_test, "test", "train")}
            | {f"x{index}": values for index, values in enumerate(features.T)}
        )
        roles = {"id": "id", "split": "split", "y": "label"}
        columns = [Column(name, roles.get(name, "feature"), "") for name in [*self.rows.column_names, "y"]]
        self.layout = Layout("samples", "samples", self.get_rows().schema, columns, "y", label_kind="classes")

    def get_rows(self) -> pa.Table:
        return self.rows.append_column("y", pa.array(self.labels, mask=~self.is_labelled))

    def measure_accuracy(self) -> float:
        trainer = Trainer(self.layout, Task("classification", np.unique(self.labels).tolist()), self.seed)
        model = trainer.fit(self.get_rows().filter(self.is_labelled), self.layout.features)
        predicted = model.predict(self.rows.filter(self.is_test))
        return np.mean(
            (predicted.argmax(axis=1) if predicted.ndim > 1 else predicted > 0.5) == self.labels[self.is_test]
        )

    def label_round(self) -> None:
        picks = self.order[~self.is_labelled[self.order]][: self.round_size]
        if self.is_active:
            layout = replace(self.layout, relation=self.warehouse.write("samples", self.get_rows()))
            picks = request_labels(self.warehouse, layout, self.round_size, seed=self.seed).columns["id"]
        self.is_labelled[picks] = True


def count_labels_needed(warehouse: Warehouse, name: str, is_active: bool) -> list[float]:
    """For each of the data set's accuracies. NaN if the mean curve never reaches it."""
    experiments = [Experiment(warehouse, name, seed, is_active) for seed in SEEDS]
    targets, first = DATA_SETS[name][2], experiments[0]
    counts, accuracies = [], []
    while True:
        counts.append(first.is_labelled[~first.is_test].sum())
        accuracies.append(np.mean([experiment.measure_accuracy() for experiment in experiments]))
        if accuracies[-1] >= max(targets) or first.is_labelled.all():
            break
        for experiment in experiments:
            experiment.label_round()
    ends = [next((index + 1 for index, value in enumerate(accuracies) if value >= target), 0) for target in targets]
    return [
        np.interp(target, accuracies[:end][-2:], counts[:end][-2:]) if end else np.nan
        for target, end in zip(targets, ends, strict=True)
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=list(DATA_SETS), help="by default, all")
    names = parser.parse_args().names or DATA_SETS
    with tempfile.TemporaryDirectory() as temporary:
        path = scratch.create(Path(temporary)).path
        with Project(path, path).connect() as warehouse:
            print("| Data | Accuracy | Requested labels | Random labels | Ratio |\n|---|--:|--:|--:|--:|")
            for name in names:
                active, random = (count_labels_needed(warehouse, name, is_active) for is_active in (True, False))
                for target, ours, theirs in zip(DATA_SETS[name][2], active, random, strict=True):
                    print(f"| {name} | {target:.2f} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} |", flush=True)
