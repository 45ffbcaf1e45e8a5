"""Measures the baseline after each round of labels."""

from dataclasses import dataclass

import pyarrow.compute as pc

from trainset.baseline.evaluation import choose_headline_metric, create_evaluator
from trainset.baseline.trainer import Trainer
from trainset.baseline.training import QUICK_MODEL_ROWS, choose_set_task
from trainset.layout import Layout
from trainset.loading import sample_labelled_rows
from trainset.pool import LabelModel
from trainset.warehouse import Warehouse

MAX_POINTS = 12


@dataclass(frozen=True)
class CurvePoint:
    label_round: int
    training_row_count: int
    metric: str
    scores: dict[str, float]  # by held-out split
    held_out_row_counts: dict[str, int]


def compute_learning_curve(warehouse: Warehouse, layout: Layout, model: LabelModel) -> list[CurvePoint]:
    """A point for the set's own labels and for each round that added training rows. Empty before the first round.

    Every point is measured on the same held-out rows.
    """
    if not pc.max(model.read_columns(warehouse, "label_round")["label_round"]).as_py():
        return []
    layout.check_trainable()
    layout.check_features_are_scalar()
    rows = sample_labelled_rows(warehouse, layout, QUICK_MODEL_ROWS)
    trainer = Trainer(layout, choose_set_task(layout, rows, None), seed=0)
    rounds = model.look_up(warehouse, "label_round", rows).fill_null(0)
    is_training = pc.equal(rows[layout.split], "train")
    held_out = {name: part for name in ("validation", "test") if len(part := trainer.filter_split(rows, name))}
    numbers = sorted(pc.unique(rounds.filter(is_training)).to_pylist())
    if not numbers:
        return []
    evaluator = create_evaluator(trainer, rows.filter(is_training))
    row_counts = {name: len(part) for name, part in held_out.items()}
    points = []
    for number in sorted({*numbers[:: -(-len(numbers) // MAX_POINTS)], numbers[-1]}):
        known = rows.filter(pc.or_(pc.invert(is_training), pc.less_equal(rounds, number)))
        fitted = trainer.fit(known, layout.features)
        metric, scores = "", {}
        for name, part in held_out.items():
            (estimates,) = evaluator.compute_metrics(part, [fitted.predict(part)])
            metric = choose_headline_metric(estimates)
            scores[name] = float(estimates[metric][0])
        points.append(CurvePoint(number, len(trainer.filter_split(known, "train")), metric, scores, row_counts))
    return points
