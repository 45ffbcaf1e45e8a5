"""Weighted metrics, each computed on the rows themselves and on bootstrap resamples of their clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trainset.tasks import NDCG_CUTOFF, Numbers

type Indexes = NDArray[np.int64]
type Estimates = Numbers  # the value on the rows, followed by the value on each resample

RESAMPLE_COUNT = 500
MIN_CLUSTERS = 10
# Past these limits clusters are merged at random and scores are binned, so the cost of resampling is constant.
MAX_CLUSTERS, MAX_THRESHOLDS = 500, 128
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Bootstrap:
    clusters: Indexes  # each row's cluster
    draw_counts: Numbers  # how often each resample draws each cluster; the first draws each once

    def sum(self, values: Numbers) -> Estimates:
        return np.asarray(self.draw_counts @ np.bincount(self.clusters, values, self.draw_counts.shape[1]))

    def average(self, values: Numbers, weight: Numbers) -> Estimates:
        return self.sum(values * weight) / self.sum(weight)

    def sum_by_bin(self, values: Numbers, bins: Indexes) -> Numbers:
        """A row for each resample, and a column for each bin."""
        cluster_count, bin_count = self.draw_counts.shape[1], int(bins.max()) + 1
        sums = np.bincount(self.clusters * bin_count + bins, values, cluster_count * bin_count)
        return np.asarray(self.draw_counts @ sums.reshape(cluster_count, bin_count))


def create_bootstrap(clusters: Indexes) -> Bootstrap:
    """`clusters` numbers the rows' clusters from 0. With fewer than MIN_CLUSTERS, there are no resamples."""
    random, cluster_count = np.random.default_rng(0), int(clusters.max()) + 1
    merged_count = min(cluster_count, MAX_CLUSTERS)
    shares = np.full(merged_count, 1 / merged_count)
    draw_counts = random.multinomial(merged_count, shares, RESAMPLE_COUNT if cluster_count >= MIN_CLUSTERS else 0)
    merged = random.permutation(cluster_count)[clusters] % merged_count
    return Bootstrap(merged, np.vstack([np.ones(merged_count), draw_counts]))


def compute_interval(estimates: Estimates, tail: float = 0.025) -> tuple[float, float]:
    """The percentile interval that omits `tail` on each side, widened to hold the value. NaN with no resamples."""
    resampled = estimates[1:][np.isfinite(estimates[1:])]
    if not len(resampled):
        return np.nan, np.nan
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return float(min(low, estimates[0])), float(max(high, estimates[0]))


def compute_regression_metrics(
    bootstrap: Bootstrap, label: Numbers, predicted: Numbers, weight: Numbers
) -> dict[str, Estimates]:
    squared_error, centered = bootstrap.average((label - predicted) ** 2, weight), label - label.mean()
    variance = bootstrap.average(centered**2, weight) - bootstrap.average(centered, weight) ** 2
    return {
        "R²": np.where(variance > 0, 1 - squared_error / variance, np.nan),
        "RMSE": np.sqrt(squared_error),
        "MAE": bootstrap.average(np.abs(label - predicted), weight),
    }


def compute_class_metrics(
    bootstrap: Bootstrap, label: Numbers, predicted: Numbers, weight: Numbers, rare_class: int | None
) -> dict[str, Estimates]:
    """For two classes `predicted` is the probability of class 1. A `rare_class` is the positive one."""
    is_binary, classes = predicted.ndim == 1, label.astype(int)
    probabilities = np.column_stack([1 - predicted, predicted]) if is_binary else predicted
    positives = [1 if rare_class is None else rare_class] if is_binary else np.unique(classes).tolist()
    areas = [_compute_areas(bootstrap, classes == index, probabilities[:, index], weight) for index in positives]
    losses = -np.log(probabilities[np.arange(len(label)), classes].clip(np.finfo(float).eps))
    metrics = {"AUC": np.mean([roc_area for roc_area, _ in areas], axis=0)}
    if is_binary:
        metrics["PR-AUC"] = areas[0][1]
    metrics["log loss"] = bootstrap.average(losses, weight)
    if is_binary:
        probability, is_positive = probabilities[:, positives[0]], classes == positives[0]
        errors = bootstrap.sum_by_bin(weight * (probability - is_positive), bin_by_quantile(probability, weight))
        observed = bootstrap.sum(weight * is_positive)
        metrics["calibration error"] = np.abs(errors).sum(axis=1) / bootstrap.sum(weight)
        metrics["predicted over observed"] = bootstrap.sum(weight * probability) / np.where(observed, observed, np.nan)
    if rare_class is None:
        metrics["accuracy"] = bootstrap.average(probabilities.argmax(axis=1) == classes, weight)
    return metrics


def bin_by_quantile(values: Numbers, weight: Numbers) -> Indexes:
    """Up to CALIBRATION_BINS bins of about equal weight, numbered from 0. Equal values share a bin."""
    _, codes = np.unique(values, return_inverse=True)
    totals = np.bincount(codes, weight)
    bins = (np.cumsum(totals) - totals / 2) / (totals.sum() or 1) * CALIBRATION_BINS
    return bins.astype(np.int64).clip(0, CALIBRATION_BINS - 1)[codes]


def _compute_areas(
    bootstrap: Bootstrap, is_positive: NDArray[np.bool_], score: Numbers, weight: Numbers
) -> tuple[Estimates, Estimates]:
    """The area under the ROC curve, and the average precision."""

    def integrate(positive: Numbers, negative: Numbers) -> Numbers:
        """The arguments hold weights, with a row for each resample and a column for each score, highest first."""
        true_positive, false_positive = positive.cumsum(axis=1), negative.cumsum(axis=1)
        roc_area = (negative * (true_positive - positive / 2)).sum(axis=1) / false_positive[:, -1]
        precision = np.nan_to_num(true_positive / (true_positive + false_positive))
        return np.array([roc_area, (positive * precision).sum(axis=1)]) / true_positive[:, -1]

    class_weights = weight * is_positive, weight * ~is_positive
    _, ranks = np.unique(-score, return_inverse=True)
    exact = integrate(*(np.bincount(ranks, values)[None] for values in class_weights))
    # Each threshold has a bin, as has each range between two. The resamples are shifted by the error of binning.
    thresholds = np.unique(ranks[is_positive])
    thresholds = thresholds[:: len(thresholds) // MAX_THRESHOLDS + 1]
    bins = np.searchsorted(thresholds, ranks, "left") + np.searchsorted(thresholds, ranks, "right")
    binned = integrate(*(bootstrap.sum_by_bin(values, bins) for values in class_weights))
    roc_area, average_precision = (exact + (binned - binned[:, :1])).clip(0, 1)
    return roc_area, average_precision


def compute_ranking_metrics(
    bootstrap: Bootstrap, label: Numbers, score: Numbers, weight: Numbers, sizes: Indexes, recall_cutoffs: Sequence[int]
) -> dict[str, Estimates]:
    """Means over the groups that have a relevant row, which is one with a label above 0.

    `bootstrap` and `weight` have an entry for each group. Tied rows count as the mean over their orders.
    """
    group = np.repeat(np.arange(len(sizes)), sizes)
    rank = np.arange(len(label)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    order = np.lexsort((-score, group))
    is_tie_start = (rank == 0) | np.append(True, score[order][1:] != score[order][:-1])
    tie = np.cumsum(is_tie_start) - 1

    def share_within_ties(values: Numbers) -> Numbers:
        return np.asarray((np.bincount(tie, values[order]) / np.bincount(tie))[tie])

    gain, discount = 2**label - 1, np.where(rank < NDCG_CUTOFF, 1 / np.log2(rank + 2), 0)
    ideal_gain = np.bincount(group, gain[np.lexsort((-label, group))] * discount)
    relevance = (label > 0).astype(float)
    relevant_count = np.bincount(group, relevance)
    values = {
        f"NDCG@{NDCG_CUTOFF}": np.bincount(group, share_within_ties(gain) * discount) / ideal_gain,
        "MRR": np.bincount(group, _compute_first_hit_probability(relevance[order], rank, tie) / (rank + 1)),
    }
    for cutoff in recall_cutoffs:
        hit_count = np.bincount(group, share_within_ties(relevance) * (rank < cutoff))
        values[f"recall@{cutoff}"] = hit_count / relevant_count
    weight = weight * (relevant_count > 0)
    return {name: bootstrap.average(np.nan_to_num(by_group), weight) for name, by_group in values.items()}


def _compute_first_hit_probability(relevance: Numbers, rank: Indexes, tie: Indexes) -> Numbers:
    """For each `rank`, the probability that it holds the group's first relevant row once ties are shuffled."""
    indexes, tie_sizes = np.arange(len(tie)), np.bincount(tie)
    tie_start = (np.cumsum(tie_sizes) - tie_sizes)[tie]
    size, hit_count = tie_sizes[tie], np.bincount(tie, relevance).astype(int)[tie]
    hits_before = np.cumsum(relevance) - relevance
    rows_after = size - (indexes - tie_start) - 1
    is_possible = (hits_before[tie_start] == hits_before[indexes - rank]) & (hit_count > 0)
    is_possible &= rows_after >= hit_count - 1
    log_factorial = np.append(0, np.log(np.arange(1, size.max() + 1)).cumsum())

    def log_binomial(total: Indexes, chosen: Indexes) -> Numbers:
        total, chosen = total[is_possible], chosen[is_possible]
        return np.asarray(log_factorial[total] - log_factorial[chosen] - log_factorial[total - chosen])

    # The tie's other relevant rows all come after the first.
    probability = np.zeros(len(tie))
    probability[is_possible] = np.exp(log_binomial(rows_after, hit_count - 1) - log_binomial(size, hit_count))
    return probability
