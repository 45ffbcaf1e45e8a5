import itertools

import numpy as np
import pytest
from sklearn import metrics as sklearn_metrics

from trainset.baseline import metrics
from trainset.metric_table import describe_comparison, format_metric_table

pytestmark = [pytest.mark.only("duckdb"), pytest.mark.filterwarnings("ignore:invalid value")]


@pytest.mark.parametrize("resample", [0, 1, 2])
def test_binary_metrics_equal_scikit_learn_on_each_resample(resample):
    random = np.random.default_rng(0)
    predicted, weight = random.integers(1, 60, 2000) / 200, random.integers(1, 9, 2000).astype(float)
    label = (random.random(2000) < predicted).astype(float)
    bootstrap = metrics.create_bootstrap(np.arange(2000) // 8)
    actual = metrics.compute_class_metrics(bootstrap, label, predicted, weight, rare_class=1)
    weight = weight * bootstrap.draw_counts[resample, bootstrap.clusters]
    expected = {
        "AUC": sklearn_metrics.roc_auc_score(label, predicted, sample_weight=weight),
        "PR-AUC": sklearn_metrics.average_precision_score(label, predicted, sample_weight=weight),
        "log loss": sklearn_metrics.log_loss(label, predicted, sample_weight=weight),
        "predicted over observed": predicted @ weight / (label @ weight),
    }
    assert {name: actual[name][resample] for name in expected} == pytest.approx(expected)


def test_calibration_error_is_the_weighted_gap_of_the_bins():
    predicted, label = np.array([0.1, 0.1, 0.5, 0.5]), np.array([0.0, 1, 0, 1])
    bootstrap = metrics.create_bootstrap(np.arange(4))
    actual = metrics.compute_class_metrics(bootstrap, label, predicted, np.array([4.0, 1, 4, 1]), None)
    assert actual["calibration error"] == pytest.approx([(0.1 + 0.3) / 2])


def test_regression_metrics_equal_scikit_learn():
    label, predicted, weight = np.random.default_rng(0).random((3, 50))
    actual = metrics.compute_regression_metrics(metrics.create_bootstrap(np.arange(50)), label, predicted, weight)
    functions = [sklearn_metrics.r2_score, sklearn_metrics.root_mean_squared_error, sklearn_metrics.mean_absolute_error]
    expected = [function(label, predicted, sample_weight=weight) for function in functions]
    assert [estimates[0] for estimates in actual.values()] == pytest.approx(expected)


def test_ranking_metrics_are_means_over_the_orders_of_tied_rows():
    random = np.random.default_rng(0)
    sizes = random.integers(1, 6, 40)
    label, score = random.choice([0.0, 0, 1, 3], sizes.sum()), random.integers(0, 3, sizes.sum()).astype(float)
    by_group = []
    for labels, scores in zip(*(np.split(values, np.cumsum(sizes)[:-1]) for values in (label, score)), strict=True):
        orders = [sorted(order, key=lambda i, s=scores: -s[i]) for order in itertools.permutations(range(len(labels)))]
        if labels.any():
            hits = [labels[order] > 0 for order in orders]
            by_group.append(np.mean([[1 / (hit.argmax() + 1), hit[:2].sum() / hit.sum()] for hit in hits], axis=0))
    bootstrap = metrics.create_bootstrap(np.arange(40))
    actual = metrics.compute_ranking_metrics(bootstrap, label, score, np.ones(40), sizes, [2])
    assert [actual["MRR"][0], actual["recall@2"][0]] == pytest.approx(np.mean(by_group, axis=0))


def test_ndcg_equals_scikit_learn_with_ties():
    label, score = np.random.default_rng(0).integers(0, 4, (2, 30, 14)).astype(float)
    bootstrap = metrics.create_bootstrap(np.arange(30))
    actual = metrics.compute_ranking_metrics(bootstrap, label.ravel(), score.ravel(), np.ones(30), np.full(30, 14), [])
    assert actual["NDCG@10"][0] == pytest.approx(sklearn_metrics.ndcg_score(2**label - 1, score, k=10))


@pytest.mark.parametrize("cluster_count", [100, 5000])
def test_interval_matches_the_standard_error_of_the_clusters(cluster_count):
    values = np.random.default_rng(0).normal(size=cluster_count)
    bootstrap = metrics.create_bootstrap(np.repeat(np.arange(cluster_count), 9))
    low, high = metrics.compute_interval(bootstrap.average(np.repeat(values, 9), np.ones(9 * cluster_count)))
    assert high - low == pytest.approx(2 * 1.96 * values.std() / cluster_count**0.5, rel=0.15)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(-0.09, -0.03, "loses to the logged order"), (-0.13, 0.01, "within noise"), (np.nan, np.nan, "too little data")],
)
def test_comparison_states_the_outcome(low, high, expected):
    row = {"evaluated_on": "test", "metric": "MRR", "reference_name": "logged order", "difference": -0.06}
    assert expected in describe_comparison([row | {"difference_low": low, "difference_high": high}])[0]


def test_metric_table_accepts_the_columns_of_version_0_1_0():
    rows = [{"evaluated_on": "test", "row_count": 1200, "metric": "AUC", "model": 0.75, "trivial": 0.5}]
    assert format_metric_table(rows)[1] == ["test", "1,200", "AUC", "0.750", "0.500"]
    assert not describe_comparison(rows)
