"""Splits and samplers as users of scikit-learn and imbalanced-learn write them, from Parquet to Parquet."""

from pathlib import Path

import numpy as np
import polars as pl
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn.model_selection import StratifiedKFold, train_test_split


def split_and_downsample(inputs: Path, output: Path) -> None:
    rows = pl.read_parquet(inputs / "samples.parquet")
    label = rows["label"].to_numpy()
    train, rest = train_test_split(np.arange(len(rows)), train_size=0.8, stratify=label, random_state=0)
    validation, test = train_test_split(rest, train_size=0.5, stratify=label[rest], random_state=0)
    split, fold = np.zeros(len(rows), np.int8), np.full(len(rows), -1, np.int8)
    split[validation], split[test] = 1, 2
    for number, (_, held_out) in enumerate(StratifiedKFold(5).split(train, label[train])):
        fold[train[held_out]] = number
    sampler = RandomUnderSampler(sampling_strategy={0: round(0.1 * np.sum(label[train] == 0))}, random_state=0)
    kept = np.concatenate([sampler.fit_resample(train[:, None], label[train])[0][:, 0], rest])
    rows[kept].with_columns(
        split=pl.Series(["train", "validation", "test"]).gather(split[kept]),
        fold=pl.Series(fold[kept]).replace(-1, None),
        sample_weight=np.where((split[kept] == 0) & (label[kept] == 0), 10.0, 1.0),
    ).write_parquet(output)


def upsample(inputs: Path, output: Path) -> None:
    rows = pl.read_parquet(inputs / "training.parquet")
    places, _ = RandomOverSampler(random_state=0).fit_resample(np.arange(len(rows))[:, None], rows["label"].to_numpy())
    rows[places[:, 0]].write_parquet(output)


def smote(inputs: Path, output: Path) -> None:
    rows = pl.read_parquet(inputs / "training.parquet")
    features = rows.select("^x.*$")
    table, label = SMOTE(random_state=0).fit_resample(features.to_numpy(), rows["label"].to_numpy())
    pl.DataFrame(table, features.columns).with_columns(label=label, split=pl.lit("train")).write_parquet(output)
