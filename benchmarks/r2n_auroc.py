"""AUROC of R2N at its defaults, beside LightGBM on `synthesize`'s features, and of the two together.

The tasks are RelBench's driver-dnf and driver-top3, under the rolling protocol, and simulated account takeovers.
Models are fitted on the training split, and every choice is made on the validation split. It also reports how
often a classifier can tell a training row's fold from R2N's features.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_score

from benchmarks.formula1 import auroc, tables
from trainset.learn.r2n import model
from trainset.learn.tables import read_state
from trainset.simulate import takeovers
from trainset.warehouse import Warehouse


def prepare(warehouse: Warehouse, task: str) -> tuple[str, str, str]:
    """Makes the table `spine`. Returns the entity set, the target and the arguments of `synthesize`."""
    if task == "takeovers":
        for name, table in takeovers.simulate().items():
            warehouse.write(name, table)
        warehouse.execute(
            "create table spine as select * rename (cutoff_at as as_of, taken_over as label) from samples"
        )
        return takeovers.ENTITY_SET, "accounts", "windows=['3d', '7d', '14d', 'all'], top=5"
    warehouse.execute(f"create table spine as select * rename (date as as_of) from driver_{task}_labels")
    warehouse.execute("update spine set split = 'validation' where split = 'val'")
    return tables.entity_set(), "drivers", auroc.ARGUMENTS


def boosted(frame: pd.DataFrame) -> np.ndarray:
    """LightGBM's predictions from the columns that have `__` in their names."""
    models = auroc.tuned_models(frame.replace({"split": {"validation": "val"}}))
    rows, _ = auroc.split(frame.assign(split="all"), "all")
    return np.mean([booster.predict(rows) for booster in models], axis=0)


def measure_fold_accuracy(features: pd.DataFrame, folds: pd.Series, keys: pd.Series) -> float:
    """Cross-validated by key: a key has one fold, so any feature that identifies keys would otherwise count."""
    classifier = LGBMClassifier(n_estimators=50, num_leaves=15, learning_rate=0.2, n_jobs=1, verbosity=-1)
    return cross_val_score(classifier, features, folds, groups=keys, cv=GroupKFold(5)).mean()


def report(data: Path, task: str) -> None:
    with tables.opened(data) as warehouse:
        entities, target, arguments = prepare(warehouse, task)

        def show(method: str, predictions: np.ndarray) -> None:
            chosen = (learnt["split"] == split for split in ("validation", "test"))
            scores = [f"{roc_auc_score(learnt['label'][rows], predictions[rows]):.3f}" for rows in chosen]
            print(f"| {task} | {method} | {' | '.join(scores)} |", flush=True)

        start = time.process_time()
        result = model.fit(warehouse, "spine", entities, target, "as_of", "label", keep=["split", "label"])
        learnt = result.table.to_pandas()
        show(f"R2N ({time.process_time() - start:.0f} s of CPU)", learnt["r2n_prediction"])
        show("LightGBM on R2N's features", boosted(learnt.rename(columns=lambda c: c.replace("feature_", "_"))))
        training = learnt[learnt["split"] == "train"]
        keys = training.iloc[:, 0].astype(str)
        folds = keys.map(read_state(warehouse, "spine_r2n_state", "r2n")["training_keys"]["fold_by_key"])
        accuracy = measure_fold_accuracy(training.filter(like="r2n_feature_"), folds, keys)
        largest_share = folds.value_counts(normalize=True).max()
        print(f"| {task} | fold accuracy: {accuracy:.2f}; share of the largest fold: {largest_share:.2f} | | |")

        sql = warehouse.render(
            f"{{{{ trainset.synthesize({entities}, {target!r}, ref('spine'), 'as_of', {arguments}) }}}}"
        )
        aggregated = boosted(warehouse.execute(f"from ({sql}) order by as_of, {learnt.columns[0]}").df())
        show("LightGBM on `synthesize`", aggregated)
        show("the mean of that and R2N", (aggregated + learnt["r2n_prediction"]) / 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of Formula 1 CSV files")
    parser.add_argument("--task", choices=["top3", "dnf", "takeovers"], action="append")
    options = parser.parse_args()
    torch.set_num_threads(1)
    print("| Task | Method | Validation | Test |\n|---|---|--:|--:|")
    for name in options.task or ["top3", "dnf", "takeovers"]:
        report(options.data, name)
