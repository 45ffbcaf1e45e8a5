"""Reads a training set, checks it, fits the baseline and evaluates it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from trainset.baseline.checks import check_label_leaks, check_training_values, list_history_features
from trainset.baseline.evaluation import Evaluator, create_evaluator
from trainset.baseline.lookbacks import LookbackChoice, fit_best_lookback, list_candidates, remove_redundant_features
from trainset.baseline.model import Model
from trainset.baseline.pseudo_labels import add_pseudo_labels, check_pseudo_labels_apply, compare_pseudo_labels
from trainset.baseline.record import record_training_set
from trainset.baseline.resuming import check_model_fits_set, filter_unseen_rows, has_cutoffs
from trainset.baseline.trainer import Trainer, to_microseconds
from trainset.errors import TrainsetError
from trainset.layout import Layout, parse_window, read_layout
from trainset.loading import sample_labelled_rows, select
from trainset.pool import read_pool
from trainset.redundancy import find_redundant_features
from trainset.tasks import Task, choose_task
from trainset.warehouse import Warehouse

QUICK_MODEL_ROWS = 50_000
TASKS_BY_LABEL_KIND = {"classes": "classification", "numbers": "regression"}


@dataclass
class Report:
    model: Model
    rows: pa.Table
    trained_rows: int
    unlabelled_rows: int
    lookbacks: dict[str, float] = field(default_factory=dict)
    lookback: str | None = None
    metrics: list[dict[str, Any]] = field(default_factory=list)
    calibration: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_rare_class: bool = False


def train(
    warehouse: Warehouse,
    layout: Layout,
    kind: str | None = None,
    lookback: str = "auto",
    start: Model | None = None,
    seed: int = 0,
    allowed: Sequence[str] = (),
    horizon: str | None = None,
    corrects_position: bool = True,
    recall_cutoffs: Sequence[int] = (),
    tries_pseudo_labels: bool = False,
) -> Report:
    """`start` is a model to add trees to. It is trained and measured only on outcomes that it has not seen.

    The `allowed` features are exempt from the checks. `horizon` overrides the label's declared window.
    """
    label = layout.check_trainable()
    layout.check_features_are_scalar()
    allowed = [layout.require_column("--allow", name) for name in allowed]
    horizon = horizon or layout.windows.get(label)
    horizon_length = parse_window(warehouse, "--horizon", horizon) if horizon else None
    if start:
        check_model_fits_set(layout, start, "Train afresh, without --resume.")
    candidates = {"all": start.used_features} if start else list_candidates(warehouse, layout, lookback)
    features = list(candidates.values())[-1]

    all_rows = warehouse.read(select(warehouse, layout))
    labelled = filter_labelled(layout, all_rows)
    trainer = Trainer(layout, start.task if start else choose_set_task(layout, labelled, kind), seed, corrects_position)
    rows = filter_unseen_rows(warehouse, layout, labelled, start, horizon) if start else labelled
    if not len(training_rows := trainer.filter_split(rows, "train")):
        condition = "newer than the outcomes that the model has seen" if start else "with a label"
        raise TrainsetError(f"{layout.model} has no training rows {condition}.")
    if tries_pseudo_labels:
        check_pseudo_labels_apply(trainer, rows)
    notes = check_training_values(layout, rows, features, allowed, list_history_features(warehouse, layout))
    check_label_leaks(trainer, labelled, allowed)
    evaluator = create_evaluator(trainer, training_rows, recall_cutoffs)

    if start:
        notes += [f"{len(labelled) - len(rows):,} rows were left out, because the model has seen their outcomes."]
        choice = LookbackChoice(trainer.fit(rows, features, start))
    else:
        redundancy = find_redundant_features(warehouse, layout, training_rows.to_batches(), features)
        if redundancy.constants or redundancy.copies:
            notes.append(
                f"Features left out: {len(redundancy.constants):,} constant on the training rows, "
                f"{len(redundancy.copies):,} equal to another. `trainset docs` names them."
            )
        if not (candidates := remove_redundant_features(candidates, redundancy)):
            raise TrainsetError(f"every feature of {layout.model} is constant on the training rows.")
        choice = fit_best_lookback(evaluator, rows, candidates)
    comparison = None
    if tries_pseudo_labels:
        comparison = compare_pseudo_labels(evaluator, choice.model, rows, read_pool(warehouse, layout, all_rows))
        choice = replace(choice, model=comparison.model)
    # The saved model takes every feature of the set, as `load` and `export` give them.
    model = choice.model.reindex(layout.features, layout.categories)
    model = replace(model, horizon=horizon, training_set=record_training_set(warehouse, layout, all_rows))
    report = Report(
        model, all_rows, len(training_rows), len(all_rows) - len(labelled), choice.scores, choice.lookback, notes=notes
    )
    _add_held_out_metrics(report, evaluator, choice.model, rows)
    if not start:
        _add_backtest(report, evaluator, rows, candidates, horizon_length)
    if comparison:
        report.metrics += comparison.metrics
        report.notes.append(comparison.note)
    return report


def refit(warehouse: Warehouse, layout: Layout, saved: Model) -> Model:
    """A model with the features, task and round count of `saved`, fitted to the labelled rows of every split.

    Its `features` are those that it uses: none is constant or a copy on the training rows.
    """
    if saved.roles:
        layout = read_layout(warehouse, layout.model, **saved.roles)
    layout.check_trainable()
    fix = f"Run: trainset baseline {layout.model}"
    check_model_fits_set(layout, saved, fix)
    all_rows = warehouse.read(select(warehouse, layout))
    rows = filter_labelled(layout, all_rows)
    trainer = Trainer(layout, choose_set_task(layout, rows, saved.task.kind), saved.seed, saved.corrects_position)
    batches = trainer.filter_split(rows, "train").to_batches()
    redundancy = find_redundant_features(warehouse, layout, batches, saved.used_features)
    if not (features := redundancy.remove_from(saved.used_features)):
        raise TrainsetError(f"every feature of the saved model is constant on the training rows. {fix}")
    model = trainer.boost(rows, features, saved.booster.current_iteration())
    if saved.pseudo_label_count:
        extended = add_pseudo_labels(trainer, model, rows, read_pool(warehouse, layout, all_rows))
        model = trainer.boost(extended, features, saved.booster.current_iteration())
        model = replace(model, pseudo_label_count=len(extended) - len(rows))
    return replace(model, horizon=saved.horizon, training_set=record_training_set(warehouse, layout, all_rows))


def train_quick_model(warehouse: Warehouse, layout: Layout) -> Report:
    """One model with all features, on a sample of the rows, with no checks."""
    layout.check_trainable()
    layout.check_features_are_scalar()
    rows = sample_labelled_rows(warehouse, layout, QUICK_MODEL_ROWS)
    trainer = Trainer(layout, choose_set_task(layout, rows, None), seed=0)
    if not len(training_rows := trainer.filter_split(rows, "train")):
        raise TrainsetError(f"{layout.model} has no training rows with a label.")
    redundancy = find_redundant_features(warehouse, layout, training_rows.to_batches(), layout.features)
    if not (features := redundancy.remove_from(layout.features)):
        raise TrainsetError(f"every feature of {layout.model} is constant on the training rows.")
    report = Report(trainer.fit(rows, features), rows, len(training_rows), unlabelled_rows=0)
    _add_held_out_metrics(report, create_evaluator(trainer, training_rows), report.model, rows)
    return report


def drop_flagged_rows(layout: Layout, rows: pa.Table, flag: str) -> pa.Table:
    """The rows on which the column `flag` is not true, or all rows if the set has no such column."""
    column = layout.find(flag)
    return rows.filter(pc.invert(rows[column].cast(pa.bool_()).fill_null(False))) if column else rows


def filter_labelled(layout: Layout, rows: pa.Table) -> pa.Table:
    return rows.filter(~pc.field(layout.label).is_null(nan_is_null=True))


def choose_set_task(layout: Layout, rows: pa.Table, kind: str | None) -> Task:
    label = layout.check_trainable()
    # A set with one row for each group, such as a summary of each search, has nothing to rank.
    is_grouped = bool(layout.group) and pc.count_distinct(rows[layout.group], "all").as_py() < len(rows)
    declared_kind = None if is_grouped else TASKS_BY_LABEL_KIND.get(layout.label_kind or "")
    return choose_task(label, rows[label], is_grouped, kind or declared_kind)


def _add_held_out_metrics(report: Report, evaluator: Evaluator, model: Model, rows: pa.Table) -> None:
    trainer = evaluator.trainer
    training_rows = trainer.filter_split(rows, "train")
    for split in ("validation", "test"):
        held_out = trainer.filter_split(rows, split)
        report.metrics += evaluator.evaluate(split, model, training_rows, held_out)
        report.calibration = evaluator.compute_calibration(split, model, held_out) or report.calibration
    if evaluator.rare_class is not None:
        report.has_rare_class = True
        report.notes.append(
            f"The class {trainer.task.classes[evaluator.rare_class]} is rare, so PR-AUC and calibration describe it."
        )
    reference_name = report.metrics[0].get("reference_name") if report.metrics else None
    if reference_name == "logged order" and trainer.corrects_position:
        report.notes.append(
            "The model is corrected for position. The metrics are on logged labels, which favour the logged order."
        )
    if reference_name in ("logistic", "linear"):
        report.notes.append(f"The {reference_name} model uses {', '.join(trainer.layout.reference_features)}.")


def _add_backtest(
    report: Report, evaluator: Evaluator, rows: pa.Table, candidates: dict[str, list[str]], horizon: float | None
) -> None:
    """Repeats the whole fit on the labels that were known at the latest cutoff, and evaluates on that cutoff."""
    trainer, layout = evaluator.trainer, evaluator.trainer.layout
    if trainer.task.kind == "ranking" or not has_cutoffs(layout, rows):
        return
    times = to_microseconds(rows[layout.as_of])
    if pc.count_distinct(times).as_py() < 2:
        return
    if horizon is None:
        report.notes.append(
            f"The latest cutoff is not scored, because the window of {layout.label} is not declared. "
            "Declare it in describe_columns(windows=...), or pass --horizon."
        )
        return
    latest = pc.max(times).as_py()
    age = pc.subtract(latest, times).cast(pa.float64(), safe=False)
    known_rows = rows.filter(pc.greater_equal(age, max(horizon, 1.0)))
    if not len(training_rows := trainer.filter_split(known_rows, "train")):
        report.notes.append("The latest cutoff is not scored, because no training row's label was known by then.")
        return
    latest_rows = rows.filter(pc.equal(times, latest))
    for flag in ("is_synthetic", "is_pseudo_label"):
        latest_rows = drop_flagged_rows(layout, latest_rows, flag)
    model = fit_best_lookback(evaluator, known_rows, candidates).model
    report.metrics += evaluator.evaluate("latest cutoff", model, training_rows, latest_rows)
