"""Chooses how far back the features need to look, from the windows that they declare."""

from dataclasses import dataclass, field

import pyarrow as pa

from trainset.baseline.evaluation import Evaluator
from trainset.baseline.metrics import compute_interval
from trainset.baseline.model import Model
from trainset.errors import TrainsetError
from trainset.layout import Layout, parse_window
from trainset.progress import progress
from trainset.redundancy import Redundancy
from trainset.warehouse import Warehouse

SCORE_TOLERANCE = 0.005
SIGNIFICANCE_LEVEL = 0.01


@dataclass(frozen=True)
class LookbackChoice:
    model: Model
    lookback: str | None = None
    scores: dict[str, float] = field(default_factory=dict)  # empty where nothing was compared


def list_candidates(warehouse: Warehouse, layout: Layout, lookback: str) -> dict[str, list[str]]:
    """For each lookback to try, shortest first, the features that look no further back or have no window."""
    windows = {name: layout.windows[name] for name in layout.features if name in layout.windows}
    if lookback == "all" or (lookback == "auto" and not windows):
        return {"all": layout.features}
    if not windows:
        raise TrainsetError(
            f"--lookback is {lookback}, but no feature of {layout.model} declares a window. "
            "Declare them in describe_columns(windows=...)."
        )
    declared = sorted(set(windows.values()))
    limits = declared if lookback == "auto" else [lookback]
    lengths = {window: parse_window(warehouse, "--lookback", window) for window in {*declared, *limits}}
    candidates = {
        limit: [name for name in layout.features if name not in windows or lengths[windows[name]] <= lengths[limit]]
        for limit in sorted(limits, key=lambda limit: lengths[limit])
    }
    if not all(candidates.values()):
        raise TrainsetError(f"no feature looks back {lookback} or less. Pass a longer --lookback.")
    return candidates


def remove_redundant_features(candidates: dict[str, list[str]], redundancy: Redundancy) -> dict[str, list[str]]:
    """Also removes each candidate that is left with no features, or with those of a shorter one."""
    remaining: dict[str, list[str]] = {}
    for lookback, features in candidates.items():
        if (kept := redundancy.remove_from(features)) and kept not in remaining.values():
            remaining[lookback] = kept
    return remaining


def fit_best_lookback(evaluator: Evaluator, rows: pa.Table, candidates: dict[str, list[str]]) -> LookbackChoice:
    """The shortest candidate that passes a non-inferiority test against every longer one, on the validation rows.

    Where the rows are too few to bound the difference within SCORE_TOLERANCE, that is the longest.
    """
    trainer, names = evaluator.trainer, list(candidates)
    validation = trainer.filter_split(rows, "validation")
    if len(candidates) == 1 or not len(validation):
        return LookbackChoice(trainer.fit(rows, candidates[names[-1]]))
    models = [trainer.fit(rows, features) for features in progress(candidates.values(), "Lookbacks")]
    metrics = evaluator.compute_metrics(validation, [model.predict(validation) for model in models])
    scores = [next(iter(estimates.values())) for estimates in metrics]

    def is_non_inferior(index: int) -> bool:
        intervals = (compute_interval(scores[index] - longer, SIGNIFICANCE_LEVEL) for longer in scores[index + 1 :])
        return all(low >= -SCORE_TOLERANCE for low, _ in intervals)

    chosen = next(filter(is_non_inferior, range(len(names))))
    return LookbackChoice(models[chosen], names[chosen], {n: float(s[0]) for n, s in zip(names, scores, strict=True)})
