"""Chooses a batch of rows that are both uncertain and different from each other."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression

from trainset.progress import progress
from trainset.tasks import Numbers

type Indexes = NDArray[np.intp]
type Matrix = NDArray[np.float32]

TREE_COUNT = 100
LOGISTIC_WEIGHT = 1 / 3  # of the class probabilities; the forest has the rest
CANDIDATES_PER_PICK = 4
MAX_TRAINING_ROWS, MAX_LEAVES = 20_000, 2000
MAX_Z_SCORE = 3  # or a value that is rarely set would dominate distances
MAX_ONE_HOT_COLUMNS = 50
MAX_CLUSTERS = 200  # in one run of k-means, whose cost is quadratic in them
PREDICTION_BATCH_ROWS = 20_000


@dataclass(frozen=True)
class Predictions:
    labels: Numbers  # a class index, or a number
    uncertainty: Numbers


def encode_features(matrix: Numbers, is_category: list[bool]) -> Matrix:
    """Clipped z-scores with indicators for missing values, and one-hot columns for the most frequent categories."""
    columns = [np.zeros(len(matrix), np.float32)]  # so that constant features still give a matrix
    for values, is_coded in zip(matrix.T, is_category, strict=True):
        is_known = np.isfinite(values)
        if is_known.any() and not is_known.all():
            columns.append(~is_known)
        if is_coded:
            counts = np.bincount(values[is_known].astype(int))
            columns += [values == code for code in np.argsort(-counts, kind="stable")[:MAX_ONE_HOT_COLUMNS]]
        elif is_known.any():
            # Outliers would inflate the scale, and leave the other values indistinguishable.
            inliers = values[is_known].clip(*np.quantile(values[is_known], [0.001, 0.999], method="nearest"))
            z_scores = (values - inliers.mean()) / (inliers.std() or 1)
            columns.append(np.where(is_known, z_scores.clip(-MAX_Z_SCORE, MAX_Z_SCORE), 0).astype(np.float32))
    return np.stack(columns, axis=1, dtype=np.float32)


def predict_pool(
    training: Matrix, labels: Numbers, weights: Numbers, pool: Matrix, has_classes: bool, seed: int
) -> Predictions:
    """The uncertainty of a class is 1 less its margin over the next. That of a number is its spread across trees."""
    if len(np.unique(labels)) == 1:
        return Predictions(np.full(len(pool), labels[0]), np.ones(len(pool)))
    sample = np.random.default_rng(seed).permutation(len(training))[:MAX_TRAINING_ROWS]
    training, labels, weights = training[sample], labels[sample], weights[sample] / weights[sample].mean()
    options = {"random_state": seed, "n_jobs": -1, "min_samples_leaf": 1 + len(training) // MAX_LEAVES}
    forest = (
        ExtraTreesClassifier(TREE_COUNT, **options)
        if has_classes
        else ExtraTreesRegressor(TREE_COUNT, max_features=0.5, bootstrap=True, **options)
    ).fit(training, labels, weights)
    forest.n_jobs = 1  # threads would add the trees in any order, and break ties differently on each run
    logistic = LogisticRegression(max_iter=1000).fit(training, labels, weights) if has_classes else None

    parts = []
    for start in progress(range(0, len(pool), PREDICTION_BATCH_ROWS), "Scoring", unit="batch"):
        batch = pool[start : start + PREDICTION_BATCH_ROWS]
        if logistic:
            probabilities = LOGISTIC_WEIGHT * logistic.predict_proba(batch)
            probabilities = probabilities + (1 - LOGISTIC_WEIGHT) * forest.predict_proba(batch)
            second, first = np.sort(probabilities)[:, -2:].T
            parts.append((forest.classes_[probabilities.argmax(axis=1)], 1 - (first - second)))
        else:
            estimates = np.array([tree.predict(batch, check_input=False) for tree in forest.estimators_])
            parts.append((estimates.mean(axis=0), estimates.std(axis=0)))
    return Predictions(*map(np.concatenate, zip(*parts, strict=True)))


def rank_copies(seen: Numbers, pool: Numbers) -> Indexes:
    """For each row of `pool`: 1 if `seen` has its features, plus 2 for each earlier row of `pool` that has them."""
    next_ranks = dict.fromkeys((row.tobytes() for row in seen + 0.0), 1)  # adding 0.0 turns -0.0 into 0.0
    ranks = np.empty(len(pool), np.intp)
    for index, row in enumerate(pool + 0.0):
        ranks[index] = next_ranks.get(key := row.tobytes(), 0)
        next_ranks[key] = int(ranks[index]) + 2
    return ranks


def choose_rows(pool: Matrix, uncertainty: Numbers, copy_ranks: Indexes, count: int, seed: int) -> Indexes:
    """`count` indexes into `pool`, the most uncertain first. Copies are chosen only when no other row is left.

    The most uncertain rows are clustered, and each cluster gives the row nearest to its centre.
    """
    order = np.lexsort((np.random.default_rng(seed).random(len(pool)), -uncertainty, copy_ranks))
    candidates = order[copy_ranks[order] == 0][: CANDIDATES_PER_PICK * count]
    chosen = order[:count]
    if len(candidates) > count:
        part_count = -(-count // MAX_CLUSTERS)
        chosen = np.concatenate(
            [
                _choose_centres(pool, uncertainty, candidates[part::part_count], len(chosen[part::part_count]), seed)
                for part in range(part_count)
            ]
        )
    return chosen[np.argsort(-uncertainty[chosen], kind="stable")]


def _choose_centres(pool: Matrix, uncertainty: Numbers, candidates: Indexes, count: int, seed: int) -> Indexes:
    # Rows that differ only beyond the clipping are one point, and k-means needs a point for each cluster.
    cluster_count = min(count, len(np.unique(pool[candidates], axis=0)))
    distances = KMeans(cluster_count, n_init=1, random_state=seed).fit_transform(
        pool[candidates], sample_weight=uncertainty[candidates] + 1e-9
    )
    nearest = dict.fromkeys([*distances.argmin(axis=0), *range(len(candidates))])
    return candidates[list(nearest)[:count]]
