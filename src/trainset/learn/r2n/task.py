"""What is predicted: one of some classes, or a number."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error
from torch import Tensor
from torch.nn import functional

from trainset.errors import TrainsetError
from trainset.learn import coding

MAX_CLASSES = 200
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Task:
    """`kind` is binary, classes or number. A number is trained on as (label - `mean`) / `scale`."""

    label: str
    kind: str
    classes: list[str]
    mean: float = 0
    scale: float = 1

    @classmethod
    def of(cls, label: str, values: pa.ChunkedArray) -> Task:
        """From the labels of the training rows."""
        if coding.is_text(values.type):
            task = cls(label, "classes", coding.vocabulary(values, MAX_CLASSES + 1))
        elif coding.is_number(values.type) or pa.types.is_boolean(values.type):
            numbers = coding.numbers(values)
            numbers = numbers[~np.isnan(numbers)]
            binary = np.isin(numbers, (0, 1)).all()
            task = cls(label, "binary", []) if binary else cls(label, "number", [], numbers.mean(), numbers.std() or 1)
        else:
            raise TrainsetError(f"the label {label} is of type {values.type}. Cast it to a number, text or boolean.")
        if len(task.classes) > MAX_CLASSES:
            raise TrainsetError(f"the label {label} has over {MAX_CLASSES} classes. Group them first.")
        return task

    @property
    def outputs(self) -> int:
        return len(self.classes) or 1

    @property
    def metric(self) -> str:
        return {"binary": "AUROC", "classes": "log loss", "number": "RMSE"}[self.kind]

    def targets(self, values: pa.ChunkedArray) -> Floats:
        """NaN where the label is missing, or is a class that training did not have."""
        if self.classes:
            codes = coding.codes(values, self.classes)
            return np.where(codes >= 2, codes - 2, np.nan)
        return coding.numbers(values)

    def prior(self, targets: Floats, weights: Floats) -> Tensor:
        """The best constant outputs. A network that has to learn them saturates its layers in doing so."""
        if self.kind == "number":
            return torch.zeros(1)
        logs = torch.from_numpy(np.bincount(targets.astype(int), weights / weights.mean(), self.outputs) + 1).log()
        return (logs if self.classes else logs.diff()).float()

    def loss(self, outputs: Tensor, targets: Floats) -> Tensor:
        scaled_targets = torch.from_numpy((targets - self.mean) / self.scale).float()
        if self.classes:
            return functional.cross_entropy(outputs, scaled_targets.long(), reduction="none")
        if self.kind == "binary":
            return functional.binary_cross_entropy_with_logits(outputs[:, 0], scaled_targets, reduction="none")
        return (outputs[:, 0] - scaled_targets) ** 2

    def predictions(self, outputs: Tensor) -> Floats:
        """A column for each output: probabilities, or the number."""
        outputs = outputs.double()
        if self.kind == "number":
            return (outputs * self.scale + self.mean).numpy()
        return (outputs.softmax(dim=1) if self.classes else outputs.sigmoid()).numpy()

    def score(self, predictions: Floats, targets: Floats, weights: Floats) -> float:
        if self.classes:
            return float(log_loss(targets, predictions, sample_weight=weights, labels=range(self.outputs)))
        measure = roc_auc_score if self.kind == "binary" else root_mean_squared_error
        return float(measure(targets, predictions[:, 0], sample_weight=weights))

    def columns(self, predictions: Floats) -> dict[str, Any]:
        """NaN stands for no prediction."""
        is_missing = np.isnan(predictions[:, 0])
        if not self.classes:
            return {"r2n_prediction": pa.array(predictions[:, 0], mask=is_missing)}
        return {
            "r2n_prediction": pa.array(self.classes).take(pa.array(predictions.argmax(axis=1), mask=is_missing)),
            "r2n_probability": pa.array(predictions.max(axis=1), mask=is_missing),
        }
