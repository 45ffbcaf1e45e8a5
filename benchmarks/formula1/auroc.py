"""Test AUROC of LightGBM on synthesized features, for the RelBench tasks driver-dnf and driver-top3.

Rolling: a sample sees every fact before its own date. Frozen: it sees none from 2010 on. Models are fitted on the
training split, and every choice is made on the validation split.
"""

import argparse
import itertools
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.formula1.tables import opened, synthesize

ARGUMENTS = "windows=['30d', '90d', '365d', 'all'], half_lives=['30d', '90d', '365d']"
FIXED = {"objective": "binary", "metric": "auc", "learning_rate": 0.03, "max_bin": 31, "feature_fraction": 0.1}
FIXED |= {"bagging_fraction": 0.8, "bagging_freq": 1, "verbose": -1, "num_threads": 1}
GRID = {"num_leaves": [4, 16], "min_data_in_leaf": [20, 100], "extra_trees": [False, True]}
SEEDS = 5


def features(data: Path, task: str) -> dict[str, pd.DataFrame]:
    """The task's samples under each protocol. Freezing deletes the later races, and so all that they lead to."""
    frames = {}
    with opened(data) as connection:
        connection.execute(f"create table spine as select * rename (date as as_of) from driver_{task}_labels")
        synthesize(connection, "plan", "drivers", ARGUMENTS, "synthesis_plan")
        for protocol in ("rolling", "frozen"):
            synthesize(connection, "features", "drivers", ARGUMENTS + ", plan=ref('plan')")
            frames[protocol] = connection.execute("from features order by as_of, driverId").df()
            connection.execute("delete from races where date >= '2010-01-01'")
    return frames


def split(frame: pd.DataFrame, name: str) -> tuple[np.ndarray, np.ndarray]:
    rows = frame[frame["split"] == name]
    numbers = rows.filter(like="__").select_dtypes("number")
    return numbers.to_numpy(np.float32, na_value=np.nan), rows["label"].to_numpy()


def tuned_models(frame: pd.DataFrame) -> list[lightgbm.Booster]:
    """The settings with the best validation AUROC, fitted once for each seed."""
    training = lightgbm.Dataset(*split(frame, "train"), params=FIXED | {"feature_pre_filter": False})
    validation = training.create_valid(*split(frame, "val"), params=training.params)

    def fit(settings: dict, seed: int) -> lightgbm.Booster:
        stop = lightgbm.early_stopping(100, verbose=False)
        return lightgbm.train(FIXED | settings | {"seed": seed}, training, 1000, [validation], callbacks=[stop])

    candidates = [dict(zip(GRID, values, strict=True)) for values in itertools.product(*GRID.values())]
    best = max(candidates, key=lambda settings: fit(settings, 0).best_score["valid_0"]["auc"])
    return [fit(best, seed) for seed in range(SEEDS)]


def auroc(models: list[lightgbm.Booster], frame: pd.DataFrame, name: str) -> float:
    rows, labels = split(frame, name)
    return roc_auc_score(labels, np.mean([model.predict(rows) for model in models], axis=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of CSV files")
    directory = parser.parse_args().data
    print("| Task | Features | Validation | Test, rolling | Test, frozen |\n|---|--:|--:|--:|--:|")
    for task in ("dnf", "top3"):
        frames = features(directory, task)
        models = tuned_models(frames["rolling"])
        scores = [auroc(models, frames["rolling"], "val"), *(auroc(models, f, "test") for f in frames.values())]
        print(f"| driver-{task} | {models[0].num_feature()} | {' | '.join(f'{s:.3f}' for s in scores)} |", flush=True)
