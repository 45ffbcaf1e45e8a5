"""What differs between kinds of label: LightGBM's objective, the encoding and the trivial prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.errors import TrainsetError

Numbers = NDArray[np.float64]
MAX_CLASSES = 100
NDCG_CUTOFF = 10


@dataclass(frozen=True)
class Task:
    kind: str  # classification, regression or ranking
    classes: list[Any]

    @property
    def objective(self) -> dict[str, Any]:
        if self.kind == "ranking":
            return {"objective": "lambdarank", "metric": "ndcg", "eval_at": [NDCG_CUTOFF]}
        if self.kind == "regression":
            return {"objective": "regression"}
        return (
            {"objective": "multiclass", "num_class": len(self.classes)}
            if self.is_multiclass
            else {"objective": "binary"}
        )

    @property
    def is_multiclass(self) -> bool:
        return len(self.classes) > 2

    def encode(self, label: pa.ChunkedArray) -> Numbers:
        if self.classes:
            numbered = pc.index_in(label, pa.array(self.classes).cast(label.type))
            if numbered.null_count:
                unknown = label.filter(numbered.is_null())[0]
                raise TrainsetError(f"the class {unknown} is new to this model. Train afresh, without --resume.")
            label = numbered
        return np.asarray(label.to_numpy(), dtype=float)

    def predict_trivially(self, label: Numbers, weight: Numbers, row_count: int) -> Numbers:
        """The same prediction for every row: the class shares or the mean. For ranking that is a random order."""
        if self.is_multiclass:
            return np.tile(np.bincount(label.astype(int), weight, len(self.classes)) / weight.sum(), (row_count, 1))
        return np.full(row_count, np.average(label, weights=weight))

    def columns(self, predicted: Numbers) -> dict[str, Any]:
        """Predictions as the columns of a table."""
        if not self.classes:
            return {"prediction": predicted}
        if not self.is_multiclass:
            return {"probability": predicted}
        probabilities = {f"probability_{n}": predicted[:, n] for n in range(len(self.classes))}
        return {"prediction": pa.array(self.classes).take(predicted.argmax(axis=1)), **probabilities}


def choose_task(name: str, label: pa.ChunkedArray, grouped: bool, kind: str | None) -> Task:
    values = pc.unique(label)
    numeric = pa.types.is_integer(label.type) or pa.types.is_floating(label.type)
    kind = kind or ("ranking" if grouped else "regression" if numeric and len(values) > 2 else "classification")
    if len(values) < 2:
        raise TrainsetError(f"the label {name} has fewer than two values, so there is nothing to learn.")
    if kind == "classification":
        if len(values) > MAX_CLASSES:
            raise TrainsetError(f"the label {name} has {len(values):,} classes, and the limit is {MAX_CLASSES}.")
        return Task(kind, sorted(values.to_pylist()))
    if not numeric:
        raise TrainsetError(f"{kind} needs a numeric label, and {name} is {label.type}. Pass --task classification.")
    if kind == "ranking" and not grouped:
        raise TrainsetError(
            "ranking needs the column that groups the rows. Set describe_columns(group=...) or --group."
        )
    if kind == "ranking" and not set(values.to_pylist()) <= set(range(31)):
        raise TrainsetError(f"ranking needs grades from 0 to 30 in {name}. Grade it, or pass --task regression.")
    return Task(kind, [])
