from itertools import combinations

import numpy as np
import pytest
from harness import expect_error
from recipe_harness import column, fit_apply, get_fitted_values, score
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeRegressor


def build_rows(x, label, **more):
    columns = {name: np.asarray(values).tolist() for name, values in {"x": x, "label": label, **more}.items()}
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def build_nonmonotonic_rows(count, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.integers(-10, 10, count)
    return x, (rng.random(count) < 0.35 + 0.2 * np.sin(x / 2) + x / 80).astype(int)


def information_value(bins, label):
    p, q = (np.bincount(bins, label == y) / np.sum(label == y) for y in (1, 0))
    return np.sum((p - q) * np.log(p / q))


@pytest.mark.parametrize(("feature", "starts"), [(0, [5.5, 5.8, 6.3, 7.1]), (2, [3.0, 4.8, 5.2])])
def test_chimerge_finds_kerbers_bins_of_iris(db, feature, starts):
    iris = load_iris()
    rows = build_rows(iris.data[:, feature], iris.target_names[iris.target])
    result = fit_apply(db, "trainset.bin_chimerge('x', threshold=4.6)", rows)
    assert get_fitted_values(db, "edges") == starts
    assert column(result, "x") == list(np.digitize(iris.data[:, feature], starts))
    assert len(set(column(fit_apply(db, "trainset.bin_chimerge('x', max_bins=3)"), "x"))) == 3


@pytest.mark.parametrize("monotonic", [False, True])
def test_tree_bins_come_close_to_the_best_of_all_cuts(db, monotonic):
    x, label = build_nonmonotonic_rows(2000)

    def is_allowed(bins):
        rises = np.diff(np.bincount(bins, label) / np.bincount(bins))
        return np.bincount(bins).min() >= 200 and (not monotonic or all(rises > 0) or all(rises < 0))

    choices = (np.digitize(x, edges) for n in (1, 2, 3) for edges in combinations(range(-9, 10), n))
    best = max(information_value(bins, label) for bins in choices if is_allowed(bins))
    steps = f"trainset.bin_tree('x', max_bins=4, min_share=0.1, monotonic={monotonic})"
    bins = np.array(column(fit_apply(db, steps, build_rows(x, label)), "x"))
    assert bins.max() <= 3 and is_allowed(bins)
    assert information_value(bins, label) >= 0.98 * best


def test_a_direction_that_the_data_lacks_gives_one_bin(db):
    rows = build_rows(range(20), [0] * 10 + [1] * 10)
    assert set(column(fit_apply(db, "trainset.bin_tree('x', monotonic='decreasing')", rows), "x")) == {0}
    assert column(fit_apply(db, "trainset.bin_tree('x')"), "x") == [0] * 10 + [1] * 10


def test_a_numeric_target_is_cut_where_scikit_learn_cuts_it(db):
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000) * 100
    label = np.digitize(x, [-70, 0.5, 120]) % 2 * 5 + rng.normal(size=3000)
    bins = column(fit_apply(db, "trainset.bin_tree('x', max_bins=4)", build_rows(x, label)), "x")
    tree = DecisionTreeRegressor(max_leaf_nodes=4).fit(x[:, None], label).tree_
    # Past 1,000 distinct values, an edge may be off by a pre-bin: three rows.
    assert np.sum(bins != np.digitize(x, sorted(tree.threshold[tree.feature == 0]))) <= 6


@pytest.mark.parametrize("step", ["bin_tree", "bin_chimerge", "group_by_target"])
def test_a_weight_counts_as_repeats_and_synthetic_rows_not_at_all(db, step):
    x, label = build_nonmonotonic_rows(400)
    weight = np.random.default_rng(1).integers(0, 4, 400)
    real = np.arange(400) % 5 > 0
    fit_apply(db, f"trainset.{step}('x')", build_rows(x, label, sample_weight=weight, is_synthetic=~real))
    weighted = get_fitted_values(db, "edges")
    fit_apply(db, f"trainset.{step}('x')", build_rows(np.repeat(x, weight * real), np.repeat(label, weight * real)))
    assert weighted and get_fitted_values(db, "edges") == pytest.approx(weighted)


@pytest.mark.parametrize("step", ["bin_tree", "bin_chimerge"])
def test_each_group_gets_its_own_edges_and_an_unseen_one_those_of_all_rows(db, step):
    starts = {"it's": 5, "IT'S": 15, None: 10, "flat": 99}
    rows = [{"x": x, "shop": shop, "label": int(x >= start)} for shop, start in starts.items() for x in range(20)]
    steps = f"trainset.{step}('x', by='shop')"
    assert column(fit_apply(db, steps, rows), "x") == column(rows, "label")
    unseen = score(db, steps, [{"x": x, "shop": "new"} for x in [*range(20), None]])
    assert column(unseen, "x") == [*np.digitize(range(20), get_fitted_values(db, "edges")), None]
    assert unseen[19]["x"] > 0


def test_categories_with_similar_rates_share_a_group(db):
    positives = {"a": 2, "b": 36, None: 38, "d": 20, "e": 3, "f": 21}
    rows = [{"x": name, "label": int(i < count)} for name, count in positives.items() for i in range(40)]
    steps = "trainset.group_by_target('x', max_groups=3)"
    fit_apply(db, steps, [*rows, {"x": "once", "label": 1}])
    scored = score(db, steps, [{"x": name} for name in [*positives, "once", "unseen"]])
    assert column(scored, "x") == [0, 2, 2, 1, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("trainset.bin_tree('x', by='nope')", ["'nope'"]),
        ("trainset.bin_tree('x', by='id')", ["1001 groups"]),
        ("trainset.bin_tree('x', by='fold')", ["'fold'"]),
        ("trainset.bin_tree('x', monotonic='up')", ["'up'", "increasing"]),
        ("trainset.bin_chimerge('x')", ["100 classes", "bin_tree"]),
    ],
)
def test_invalid_input_is_rejected(db, steps, words):
    with expect_error(*words):
        fit_apply(db, steps, build_rows(range(1001), np.arange(1001) % 200))
