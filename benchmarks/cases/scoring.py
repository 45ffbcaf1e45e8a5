"""A deployed model's SQL beside the library that trained it, and its performance table beside Polars."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.case import Case, Peer, equal_on
from trainset.deploy.dbt_models import Target, plan_tree_arguments, render_scores
from trainset.deploy.model_files import read_model_file
from trainset.layout import Layout
from trainset.warehouse import Column

FEATURES = [f"feature_{index}" for index in range(30)]


def simulate_rows(row_count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Fifteen measures and fifteen counts, of which 5% are missing."""
    rng = np.random.default_rng(seed)
    rows = np.hstack([rng.normal(size=(row_count, 15)), rng.poisson(5, (row_count, 15))])
    label = rows[:, 0] * rows[:, 1] + np.sin(rows[:, 2]) + rows[:, 16] / 5 + rng.normal(size=row_count) > 1
    return np.where(rng.random(rows.shape) < 0.05, np.nan, rows), label


@cache
def train_model(library: str) -> bytes:
    """200 LightGBM trees of 31 leaves, or 100 XGBoost trees of depth 6."""
    import lightgbm
    import xgboost

    rows, label = simulate_rows(20_000, seed=0)
    if library == "xgboost":
        return bytes(xgboost.train({"objective": "binary:logistic"}, xgboost.DMatrix(rows, label), 100).save_raw())
    booster = lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(rows, label), 200)
    return booster.model_to_string().encode()


def make(library: str, directory: Path, row_count: int, shape: str) -> None:
    columns = [pa.array(column, from_pandas=True) for column in simulate_rows(row_count, seed=1)[0].T]
    pq.write_table(pa.table([np.arange(row_count), *columns], ["id", *FEATURES]), directory / "to_score.parquet")
    (directory / "model").write_bytes(train_model(library))


def make_labelled_scores(directory: Path, row_count: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    probability = rng.random(row_count)
    columns = {
        "cutoff_at": np.datetime64("2024-01-01", "us") + rng.integers(30, size=row_count).astype("m8[D]"),
        "model_version": np.full(row_count, "v1"),
        "probability": probability,
        "label": rng.binomial(1, probability),
    }
    pq.write_table(pa.table(columns), directory / "labelled_scores.parquet")


@dataclass(frozen=True)
class DeployedModels(Mapping[str, str]):
    """Trains when the model's SQL is read, so that other benchmarks do not wait for it."""

    library: str

    def __getitem__(self, name: str) -> str:
        layout = Layout("to_score", None, pa.schema([]), [Column(feature, "feature", "") for feature in FEATURES])
        with TemporaryDirectory() as directory:
            path = Path(directory, "model")
            path.write_bytes(train_model(self.library))
            ensemble = read_model_file(path, layout, None, None)
        return render_scores("to_score", ["id"], "v1", plan_tree_arguments(ensemble, Target("y", [0, 1], None)), {})

    def __iter__(self) -> Iterator[str]:
        yield "scores"

    def __len__(self) -> int:
        return 1


CASES = [
    Case(
        f"score_{library}",
        2_000_000,
        partial(make, library),
        DeployedModels(library),
        [Peer(name, f"tree_libraries:score_{library}")],
        equal_on("id", tolerance=tolerance),
        result="scores",
    )
    for library, name, tolerance in [("lightgbm", "LightGBM", 1e-9), ("xgboost", "XGBoost", 1e-5)]
]
CASES.append(
    Case(
        "score_performance",
        2_000_000,
        make_labelled_scores,
        {"measured": "{{ trainset.score_performance(ref('labelled_scores'), 'label', 'cutoff_at', classes=[0, 1]) }}"},
        [Peer("Polars", "polars_metrics:compute_performance")],
        equal_on("cutoff_at"),
    )
)
