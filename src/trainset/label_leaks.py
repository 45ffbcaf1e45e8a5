"""Finds the features that predict the label on their own. `audit` and `baseline` share this check."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.layout import Layout, is_number
from trainset.loading import sample_rows
from trainset.warehouse import Warehouse

DEFAULT_THRESHOLD = 0.98
MAX_SAMPLE_ROWS = 100_000
MAX_CLASSES, MAX_GRADES, MAX_BINS = 100, 31, 256
MIN_HELD_OUT_ROWS = 50
# A few rows can line up with the label by chance, so a score must be this many standard errors above chance.
MIN_Z_SCORE = 3.5

type Floats = NDArray[np.float64]
type Indexes = NDArray[np.intp]
type Score = tuple[float, str]  # the value and the name of its metric


@dataclass(frozen=True)
class RankedColumn:
    """A column as indexes into its sorted distinct values. Null and NaN are one value, the last."""

    codes: Indexes
    counts: Indexes
    has_nulls: bool
    is_numeric: bool

    def compute_ranks(self, nulls_first: bool = False) -> Floats:
        """Each row's rank, from -0.5 to 0.5. Tied values share the mean of their ranks."""
        counts = np.roll(self.counts, int(nulls_first))
        ranks = np.roll((np.cumsum(counts) - counts / 2) / len(self.codes) - 0.5, -int(nulls_first))
        return np.asarray(ranks[self.codes])

    def compute_bins(self) -> Indexes:
        """A bin for each value, or quantile bins for a number with many values. Null has a bin of its own."""
        bin_count = min(MAX_BINS, len(self.codes) // 4 + 1)
        if not self.is_numeric or len(self.counts) <= bin_count:
            return self.codes
        bins = (np.cumsum(self.counts) - self.counts) * bin_count // len(self.codes)
        if self.has_nulls:
            bins[-1] = bin_count
        return np.asarray(bins[self.codes])


@dataclass(frozen=True)
class Target:
    """The label, in the forms that each feature is compared with."""

    column: RankedColumn
    ranks: Floats
    is_held_out: NDArray[np.bool_]
    class_masks: list[NDArray[np.bool_]]  # for each class that gets an AUC
    groups: Indexes | None  # for a ranking set

    @property
    def is_multiclass(self) -> bool:
        return not self.column.is_numeric and len(self.column.counts) > 2


def find_label_leaks(warehouse: Warehouse, layout: Layout, threshold: float) -> dict[str, str]:
    """The features that alone reach `threshold`, on the label or on one of its classes, with their scores as text.

    A feature that the set's meta lists in `trainset_separates_class` is tested only on the whole label.
    """
    rows = sample_rows(warehouse, layout, MAX_SAMPLE_ROWS)
    leaks = find_leaks_in_rows(rows, layout, threshold, per_class=True)
    node = warehouse.nodes().get(layout.model)
    accepted = warehouse.macros.companion_read_meta(node.to_dict())["separates_class"] if node and leaks else []
    if accepted:
        leaks = {name: score for name, score in leaks.items() if name not in accepted}
        leaks |= find_leaks_in_rows(rows, layout, threshold, per_class=False)
    return leaks


def find_leaks_in_rows(rows: pa.Table, layout: Layout, threshold: float, per_class: bool) -> dict[str, str]:
    """With `per_class`, it is enough that a feature separates one of several classes from the rest."""
    rows = rows.filter(~pc.field(layout.label).is_null(nan_is_null=True))
    if pc.count_distinct(rows[layout.label]).as_py() < 2:
        return {}
    target, leaks = _build_target(rows, layout, per_class), {}
    for name in layout.features:
        if not pa.types.is_nested(rows[name].type):
            scores = _score_feature(_rank_column(rows[name]), target)
            value, metric = max(scores, key=lambda score: round(score[0], 3), default=(0, ""))
            if value >= threshold:
                leaks[name] = f"{metric} {value:.3f}"
    return leaks


def _rank_column(column: pa.ChunkedArray) -> RankedColumn:
    is_numeric = is_number(column.type) or pa.types.is_temporal(column.type)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    elif not is_numeric:
        column = column.cast(pa.string())
    codes = pc.rank(column, tiebreaker="dense").to_numpy().astype(np.intp) - 1
    return RankedColumn(codes, np.bincount(codes), column.null_count > 0, is_numeric)


def _build_target(rows: pa.Table, layout: Layout, per_class: bool) -> Target:
    label = _rank_column(rows[layout.label])
    is_held_out = np.zeros(len(rows), bool)
    if layout.split:
        is_held_out = pc.not_equal(rows[layout.split].cast(pa.string()), "train").fill_null(False).to_numpy()
    if min(is_held_out.sum(), (~is_held_out).sum()) < MIN_HELD_OUT_ROWS:
        is_held_out = np.random.default_rng(0).random(len(rows)) < 0.5
    classes = [1] if len(label.counts) == 2 else []
    if per_class and not classes and not label.is_numeric:
        classes = list(np.argsort(-label.counts, kind="stable")[:MAX_CLASSES])
    groups = None
    if layout.group and label.is_numeric and len(label.counts) <= MAX_GRADES:
        # Only rows of one moment compete. A user's rows at several cutoffs differ in age, which is no leak.
        times = _rank_column(rows[layout.as_of]).codes if layout.as_of else 0
        groups = np.unique(_rank_column(rows[layout.group]).codes * len(rows) + times, return_inverse=True)[1]
    return Target(label, label.compute_ranks(), is_held_out, [label.codes == code for code in classes], groups)


def _score_feature(feature: RankedColumn, target: Target) -> Iterator[Score]:
    # Nulls may be what reveals the label, so they are tried at both ends.
    for nulls_first in [False, True] if feature.has_nulls else [False]:
        ranks = feature.compute_ranks(nulls_first)
        for is_positive in target.class_masks:
            yield _compute_auc(ranks, is_positive), "AUC"
        if target.column.is_numeric and not target.class_masks:
            yield abs(_compute_correlation(ranks, target.ranks)), "rank correlation"
        if target.groups is not None:
            yield _compute_group_auc(ranks, target.column.codes, target.groups), "AUC within groups"
    yield _score_lookup_table(feature.compute_bins(), target)


def _score_lookup_table(bins: Indexes, target: Target) -> Score:
    """Fits one prediction for each bin and scores it on held-out rows. This finds a label with recoded values."""
    fitted, held_out, label = ~target.is_held_out, target.is_held_out, target.column
    if not fitted.any() or not held_out.any():
        return 0, ""
    if target.is_multiclass:
        class_count = len(label.counts)
        pairs, counts = np.unique(bins[fitted] * class_count + label.codes[fitted], return_counts=True)
        pairs = pairs[np.argsort(-counts, kind="stable")]
        seen_bins, first_indexes = np.unique(pairs // class_count, return_index=True)
        classes = np.full(bins.max() + 1, label.counts.argmax())
        classes[seen_bins] = pairs[first_indexes] % class_count
        return _compute_kappa(classes[bins[held_out]], label.codes[held_out]), "Cohen's kappa"
    totals, sizes = (np.bincount(bins[fitted], weights, bins.max() + 1) for weights in (target.ranks[fitted], None))
    predicted = (totals / np.maximum(sizes, 1))[bins[held_out]]
    if len(label.counts) > 2:
        return _compute_correlation(predicted, target.ranks[held_out]), "rank correlation"
    ranks = _rank_column(pa.chunked_array([predicted])).compute_ranks()
    return _compute_auc(ranks, label.codes[held_out] == 1), "AUC"


def _compute_auc(ranks: Floats, is_positive: NDArray[np.bool_]) -> float:
    """In the better direction. 0 where the result is not significant, as for the other metrics."""
    positives, negatives = int(is_positive.sum()), int((~is_positive).sum())
    if not positives or not negatives:
        return 0
    excess = abs(float(ranks @ is_positive)) * len(ranks) / (positives * negatives)
    is_significant = excess * np.sqrt(12 * positives * negatives / (len(ranks) + 1)) >= MIN_Z_SCORE
    # An exact copy of a label with very few positives fails that test, which allows for no ties.
    is_copy = abs(_compute_correlation(ranks, is_positive.astype(float))) > 0.999 and min(positives, negatives) > 1
    return 0.5 + excess if is_significant or is_copy else 0


def _compute_correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(), second - second.mean()
    correlation = float(first @ second / (np.sqrt((first @ first) * (second @ second)) or 1))
    return correlation if abs(correlation) * np.sqrt(len(first) - 1) >= MIN_Z_SCORE else 0


def _compute_kappa(predicted: Indexes, actual: Indexes) -> float:
    """Accuracy, rescaled so that chance gives 0."""
    class_count = max(predicted.max(), actual.max()) + 1
    chance = np.bincount(predicted, None, class_count) @ np.bincount(actual, None, class_count) / len(actual) ** 2
    kappa = float(((predicted == actual).mean() - chance) / ((1 - chance) or 1))
    return kappa if kappa * np.sqrt(len(actual) - 1) >= MIN_Z_SCORE else 0


def _compute_group_auc(ranks: Floats, grades: Indexes, groups: Indexes) -> float:
    """Over pairs of rows of one group, for the grade that the feature best separates from all lower ones."""
    sizes = np.bincount(groups)
    # A rank lies strictly between -0.5 and 0.5, so this sum sorts by group and then by feature.
    overall = _rank_column(pa.chunked_array([groups + ranks])).compute_ranks()
    within_group = (overall - (np.bincount(groups, overall) / sizes)[groups]) * len(ranks)
    best = 0.0
    for grade in range(1, grades.max() + 1):
        is_positive = grades >= grade
        positives = np.bincount(groups, is_positive)
        pairs, excess = positives * (sizes - positives), abs(float(within_group @ is_positive))
        if pairs.any() and excess >= MIN_Z_SCORE * np.sqrt(pairs @ (sizes + 1) / 12):
            best = max(best, 0.5 + excess / pairs.sum())
    return best
