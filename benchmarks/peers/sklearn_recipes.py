"""Transforms with scikit-learn, read and written with Polars."""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, QuantileTransformer, StandardScaler, TargetEncoder


def transform(directory: Path, result: Path, *parts: tuple) -> None:
    """Each part is (transformer, prefix of its columns). A `TargetEncoder` gets the table's folds."""
    rows = pl.read_parquet(directory / "rows.parquet")
    train, rest = rows.filter(pl.col("split") == "train"), rows.filter(pl.col("split") != "train")
    steps = []
    for transformer, prefix in parts:
        if isinstance(transformer, TargetEncoder):
            transformer.set_params(cv=PredefinedSplit(train["fold"].to_numpy()))
        steps.append((prefix, transformer, [name for name in rows.columns if name.startswith(prefix)]))
    whole = ColumnTransformer(steps, remainder="passthrough", verbose_feature_names_out=False)
    whole.set_output(transform="polars")
    pl.concat([whole.fit_transform(train, train["label"].to_numpy()), whole.transform(rest)]).write_parquet(result)


def encoder() -> tuple:
    return TargetEncoder(smooth=20, target_type="binary"), "key_"


def target_encode(directory: Path, result: Path) -> None:
    transform(directory, result, encoder())


class LinearQuantileTransformer(QuantileTransformer):
    """Interpolates quantiles linearly, as `gauss_rank` does, so that the results can be checked equal."""

    def _dense_fit(self, values: np.ndarray, *_: object, **__: object) -> None:
        self.quantiles_ = np.nanpercentile(values, self.references_ * 100, axis=0)


def gauss_rank(directory: Path, result: Path) -> None:
    transform(directory, result, (LinearQuantileTransformer(output_distribution="normal", subsample=None), "amount_"))


def mixed(directory: Path, result: Path) -> None:
    transform(
        directory,
        result,
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), "measure_"),
        (KBinsDiscretizer(10, encode="ordinal", subsample=None), "amount_"),
        (OneHotEncoder(sparse_output=False, handle_unknown="ignore", dtype=np.int32), "kind_"),
        encoder(),
    )
