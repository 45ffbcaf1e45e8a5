"""What the baseline has to beat: the logged order, or a linear model on the set's reference features."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from trainset.baseline.model import build_matrix
from trainset.baseline.trainer import Trainer
from trainset.tasks import Numbers


@dataclass(frozen=True)
class Reference:
    name: str
    predicted: Numbers


def predict_reference(trainer: Trainer, training_rows: pa.Table, rows: pa.Table) -> Reference | None:
    """The reference's prediction for `rows`. None if the set declares no reference, or it cannot be fitted."""
    layout, task = trainer.layout, trainer.task
    if task.kind == "ranking" and layout.position:
        positions = build_matrix(rows, [layout.position], {})[:, 0]
        return Reference("logged order", np.where(np.isnan(positions), -np.inf, -positions))
    if not layout.reference_features:
        return None

    label, weight, _ = trainer.get_targets(training_rows)
    weight = weight / weight.mean()
    training_matrix, matrix = (build_matrix(table, layout.reference_features, {}) for table in (training_rows, rows))
    if task.kind != "regression":
        # Counts and amounts are heavy-tailed, and log odds are nearer to linear in their logarithms.
        training_matrix, matrix = (np.sign(values) * np.log1p(np.abs(values)) for values in (training_matrix, matrix))
    training_matrix, matrix = _standardize(training_matrix, matrix)
    if task.kind == "regression":
        return Reference("linear", Ridge().fit(training_matrix, label, weight).predict(matrix))

    classes = (label > 0 if task.kind == "ranking" else label).astype(int)
    if len(np.unique(classes)) < 2:
        return None
    model = LogisticRegression(max_iter=1000).fit(training_matrix, classes, weight)
    probabilities = np.zeros((len(rows), max(len(task.classes), 2)))
    probabilities[:, model.classes_] = model.predict_proba(matrix)
    return Reference("logistic", probabilities if task.is_multiclass else probabilities[:, 1])


def _standardize(training_matrix: Numbers, matrix: Numbers) -> tuple[Numbers, Numbers]:
    """Scales both by `training_matrix`. A value that is not finite becomes the mean, and sets an indicator column."""
    matrices = [np.where(np.isfinite(values), values, np.nan) for values in (training_matrix, matrix)]
    with np.errstate(invalid="ignore"):  # a column may be null on every training row
        scaler = StandardScaler().fit(matrices[0])
    first, second = (np.hstack([np.nan_to_num(scaler.transform(values)), np.isnan(values)]) for values in matrices)
    return first, second
