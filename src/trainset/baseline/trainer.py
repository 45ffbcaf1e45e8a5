"""Fits one LightGBM model to rows in memory."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.baseline.model import Model, build_matrix
from trainset.errors import TrainsetError
from trainset.layout import Layout
from trainset.loading import compute_group_sizes, convert_positions
from trainset.progress import progress
from trainset.tasks import Numbers, Task

MAX_BOOSTING_ROUNDS, EARLY_STOPPING_ROUNDS, ROUNDS_WITHOUT_VALIDATION = 300, 20, 100
PARAMETERS = {
    "learning_rate": 0.08,
    "feature_fraction": 0.8,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
# Under this share of the weight, a leaf with a row or two of the class takes Newton steps that diverge.
VERY_RARE_CLASS_SHARE = 0.02


@dataclass(frozen=True)
class Trainer:
    layout: Layout
    task: Task
    seed: int
    corrects_position: bool = True

    def filter_split(self, rows: pa.Table, split: str) -> pa.Table:
        return rows.filter(pc.field(self.layout.split) == split)

    def fit(self, rows: pa.Table, features: list[str], start: Model | None = None) -> Model:
        """Fits to the training rows, with early stopping on the validation rows. `start` is a model to add trees to."""
        train, validation = self.filter_split(rows, "train"), self.filter_split(rows, "validation")
        round_count = MAX_BOOSTING_ROUNDS if len(validation) else ROUNDS_WITHOUT_VALIDATION
        return self.boost(train, features, round_count, validation, start)

    def boost(
        self,
        train: pa.Table,
        features: list[str],
        round_count: int,
        validation: pa.Table | None = None,
        start: Model | None = None,
    ) -> Model:
        """Fits to every row of `train`, for `round_count` rounds or until the score on `validation` stops improving."""
        categories = {name: self.layout.categories[name] for name in features if name in self.layout.categories}
        dataset = self._build_dataset(train, features)
        validation_sets = [self._build_dataset(validation, features, dataset)] if validation else []
        if validation and self._position:
            # LightGBM's metric omits its position biases, so it would stop as soon as the trees unlearn the position.
            validation_sets[0].set_init_score(self._estimate_position_biases(train, validation))
        parameters = PARAMETERS | self._choose_regularization(train)
        parameters |= {
            "num_leaves": int(np.clip(len(train) // 1000, 7, 31)),
            "min_data_in_leaf": int(np.clip(len(train) // 10, 1, 20)),
            "min_data_per_group": int(np.clip(len(train) // 20, 1, 100)),
        }
        with progress(None, "Training", unit="tree") as bar:
            callbacks: list[Any] = [lambda _: bar.update()]
            if validation:
                callbacks.append(lightgbm.early_stopping(EARLY_STOPPING_ROUNDS, verbose=False))
            booster = lightgbm.train(
                parameters | self.task.objective | {"seed": self.seed},
                dataset,
                round_count,
                valid_sets=validation_sets,
                init_model=start.reindex(features, categories).booster if start else None,
                callbacks=callbacks,
            )
        newest = pc.max(to_microseconds(train[self.layout.as_of])).as_py() if self.layout.as_of else None
        return Model(
            booster,
            self.task,
            features,
            self.layout.model,
            newest,
            categories,
            roles=self.layout.overrides,
            seed=self.seed,
            corrects_position=self.corrects_position,
        )

    def get_targets(self, rows: pa.Table) -> tuple[Numbers, Numbers, NDArray[np.int64] | None]:
        """The encoded label, the weight, and for ranking the group sizes."""
        layout = self.layout
        weight = build_matrix(rows, [layout.weight], {})[:, 0] if layout.weight else np.ones(len(rows))
        if not (weight >= 0).all():
            raise TrainsetError(
                f"{layout.weight} holds a null or negative weight. Give every row a weight of 0 or more."
            )
        groups = compute_group_sizes(rows[layout.group].chunks) if self.task.kind == "ranking" else None
        return self.task.encode(rows[layout.label]), weight, groups

    @property
    def _position(self) -> str | None:
        return self.layout.uncorrected_position if self.task.kind == "ranking" and self.corrects_position else None

    def _choose_regularization(self, train: pa.Table) -> dict[str, float]:
        if len(self.task.classes) != 2:
            return {}
        label, weight, _ = self.get_targets(train)
        is_very_rare = np.bincount(label.astype(int), weight, 2).min() < VERY_RARE_CLASS_SHARE * weight.sum()
        # The penalty is in units of the weight, and downsampling leaves the rare class with the smallest.
        return {"lambda_l2": 10 * float(weight.min(where=weight > 0, initial=np.inf))} if is_very_rare else {}

    def _estimate_position_biases(self, train: pa.Table, rows: pa.Table) -> Numbers:
        """For each of `rows`, the logarithm of the smoothed share of `train` that is relevant at its position."""
        positions = np.concatenate([convert_positions(table[self._position]) for table in (train, rows)])
        distinct, codes = np.unique(positions, return_inverse=True)
        training_codes, is_relevant = codes[: len(train)], self.task.encode(train[self.layout.label]) > 0
        relevant_counts = np.bincount(training_codes, is_relevant, len(distinct))
        row_counts = np.bincount(training_codes, minlength=len(distinct))
        shares = (relevant_counts + 1) / (row_counts + len(train) / (is_relevant.sum() + 1))
        return np.asarray(np.log(shares[codes[len(train) :]]))

    def _build_dataset(
        self, rows: pa.Table, features: list[str], reference: lightgbm.Dataset | None = None
    ) -> lightgbm.Dataset:
        layout = self.layout
        label, weight, groups = self.get_targets(rows)
        return lightgbm.Dataset(
            build_matrix(rows, features, layout.categories),
            label,
            reference,
            weight,
            groups,
            categorical_feature=[index for index, name in enumerate(features) if name in layout.categories],
            free_raw_data=False,
            position=convert_positions(rows[self._position]) if self._position else None,
        )


def to_microseconds(times: pa.ChunkedArray) -> pa.ChunkedArray:
    return times.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
