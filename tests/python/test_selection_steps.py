from datetime import date, timedelta

import numpy as np
import pytest
from harness import expect_error
from recipe_harness import fit_apply, get_fitted_values, score

SETTINGS = "target='label', id='id'"


def build_rows(columns):
    lists = {name: np.asarray(values).tolist() for name, values in columns.items()}
    return [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]


def kept(db, steps, columns):
    row = fit_apply(db, steps, build_rows(columns), settings=SETTINGS)[0]
    return [name for name in columns if name in row and name not in ("label", "sample_weight")]


def test_sparse_columns_are_dropped_and_scoring_does_not_need_them(db):
    columns = {"Half Full": [1, 2, None, None], "thin": [1.0, float("nan"), None, None], "order": ["a", *[None] * 3]}
    steps = "trainset.drop_sparse(threshold=0.5)"
    assert kept(db, steps, columns) == ["Half Full"]
    assert (get_fitted_values(db, "dropped"), get_fitted_values(db, "dropped_missing_share")) == (
        ["thin", "order"],
        [0.75, 0.75],
    )
    assert score(db, steps, [{"Half Full": 1, "thin": 2}], settings=SETTINGS) == [{"id": 0, "Half Full": 1}]


def test_constant_columns_are_dropped_and_null_is_a_value(db):
    columns = {
        "same": [0.1, 0.1],
        "text": ["a", "a"],
        "blank": [None, None],
        "yes": [True, True],
        "one_or_null": [1, None],
        "case": ["a", "A"],
        "large": [2**60, 2**60 + 1],
    }
    assert kept(db, "trainset.drop_constant()", columns) == ["one_or_null", "case", "large"]


@pytest.mark.parametrize(("width", "threshold"), [(12, 0.9), (60, 0.9), (60, 1)])
def test_correlated_columns_are_dropped_as_in_a_greedy_pass_over_all_pairs(db, width, threshold):
    rng = np.random.default_rng(0)
    table = np.repeat(rng.standard_t(3, (200, width // 6)), 6, axis=1)
    table += rng.normal(size=table.shape) * rng.uniform(0.1, 0.9, width)
    table[:, 5], table[:, 7] = 1e9 - 2 * table[:, 0], table[:, 6]
    table[:9, 6:8] = np.nan
    matrix = np.corrcoef(np.where(np.isnan(table), np.nanmean(table, axis=0), table).T)
    expected = []
    for i in range(width):
        if all(abs(matrix[i, j]) < threshold - 1e-9 for j in expected):
            expected.append(i)
    columns = {"flat": [1] * 200} | {f"c{i}": table[:, i] for i in range(width)}
    assert kept(db, f"trainset.drop_correlated(threshold={threshold})", columns) == ["flat"] + [
        f"c{i}" for i in expected
    ]
    pairs = zip(get_fitted_values(db, "dropped"), get_fitted_values(db, "correlated_with"), strict=True)
    assert get_fitted_values(db, "correlation") == pytest.approx([matrix[int(a[1:]), int(b[1:])] for a, b in pairs])


def test_many_equal_rows_hide_no_correlated_pair(db):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(100, 42))
    table[:, 1] = table[:, 0]
    table[0, :2] = 0.2, -0.2
    table = np.repeat(table, [50] + [1] * 99, axis=0)
    columns = {f"c{i}": table[:, i] for i in range(42)}
    threshold = np.corrcoef(table.T)[0, 1] - 0.001
    assert set(columns) - set(kept(db, f"trainset.drop_correlated(threshold={threshold})", columns)) == {"c1"}


def test_the_sketch_of_wide_data_is_the_same_in_any_row_order(db):
    rows = [{"x": float(i % 40)} for i in range(60)]
    sketches = []
    for ordered in (rows, rows[::-1]):
        db.load("data", ordered)
        sketch = db.query("{{ trainset._render_count_sketch(['x'], ['x'], ref('data'), 128) }}")
        sketches.append({row["_bucket"]: round(row["totals"][0], 9) for row in sketch})
    assert sketches[0] == sketches[1] and len(sketches[0]) > 20


def test_drifting_columns_are_dropped(db):
    rng, late = np.random.default_rng(0), np.arange(600) >= 300
    columns = {
        "day": [date(2024, 1, 1) + timedelta(days=i // 100) for i in range(600)],
        "steady": rng.normal(size=600),
        "shifts": rng.normal(size=600) + late,
        "widens": rng.normal(size=600) * (1 + 2 * late),
        "goes_missing": np.where(late & (rng.random(600) < 0.4), np.nan, 1),
        "wakes_up": late & (rng.random(600) < 0.15),
        "steady_text": rng.choice(["a", "b", None], 600),
        "new_text": np.where(late, rng.choice(["a", "b"], 600), "a"),
        "unique_text": [f"u{i}" for i in range(600)],
    }
    assert kept(db, "trainset.drop_drifting(time='day')", columns) == ["day", "steady", "steady_text", "unique_text"]


def test_sampling_noise_in_a_small_table_is_not_drift(db):
    columns = {f"c{i}": values for i, values in enumerate(np.random.default_rng(0).normal(size=(20, 60)))}
    columns["day"] = [date(2024, 1, 1 + i % 2) for i in range(60)]
    assert len(kept(db, "trainset.drop_drifting(time='day')", columns)) == 21


def labelled_columns():
    rng = np.random.default_rng(0)
    x, bent, noise = rng.normal(size=(3, 800))
    label = (rng.random(800) < 1 / (1 + np.exp(x - 2 * bent**2 + 2))).astype(int)
    return {"noise": noise, "x": x, "copy": x, "bent": bent, "label": label, "sample_weight": rng.integers(1, 4, 800)}


def test_the_top_by_correlation_is_weighted_and_ties_go_to_the_first(db):
    columns = labelled_columns()
    assert kept(db, "trainset.keep_top(k=1)", columns) == ["x"]
    repeated = [np.repeat(columns[name], columns["sample_weight"]) for name in ("x", "label")]
    assert get_fitted_values(db, "kept_correlation") == pytest.approx([np.corrcoef(repeated)[0, 1]])


def test_keep_top_by_correlation_ratio_matches_weighted_anova(db):
    columns = labelled_columns()
    columns["label"] = np.array(["low", "middle", "high"])[np.digitize(columns["x"] + columns["noise"] / 2, [-1, 1])]
    assert kept(db, "trainset.keep_top(k=1, method='correlation_ratio')", columns) == ["x"]
    values, labels = (np.repeat(columns[name], columns["sample_weight"]) for name in ("x", "label"))
    between = sum(
        (labels == label).sum() * (values[labels == label].mean() - values.mean()) ** 2 for label in set(labels)
    )
    assert get_fitted_values(db, "kept_correlation_ratio") == pytest.approx(
        [(between / len(values) / values.var()) ** 0.5]
    )


def test_information_value_detects_a_nonlinear_relation(db):
    columns = labelled_columns()
    columns["word"] = np.where(columns["x"] > 1, "high", "low")
    columns["row_name"] = [f"r{i}" for i in range(800)]
    assert kept(db, "trainset.keep_top(k=1, method='information_value')", columns) == ["bent"]
    found = dict(zip(get_fitted_values(db, "dropped"), get_fitted_values(db, "dropped_information_value"), strict=True))
    deciles = np.quantile(columns["x"], np.arange(1, 10) / 10, method="lower")
    for name, bins in {"x": np.digitize(columns["x"], deciles), "word": columns["x"] > 1}.items():
        p, q = (np.bincount(bins, columns["sample_weight"] * (columns["label"] == y)) for y in (1, 0))
        p, q = (p + 1) / (p.sum() + 2), (q + 1) / (q.sum() + 2)
        assert found[name] == pytest.approx(((p - q) * np.log(p / q)).sum())
    assert found["row_name"] == pytest.approx(0, abs=1e-5)


def get_scores(db, measure):
    names = get_fitted_values(db, "kept") + get_fitted_values(db, "dropped")
    scores = get_fitted_values(db, f"kept_{measure}") + get_fitted_values(db, f"dropped_{measure}")
    return dict(zip(names, scores, strict=True))


def compute_information_value(values, labels, weights):
    deciles = np.nanquantile(values, np.arange(11) / 10, method="lower")
    tied = [value for value in deciles if (deciles == value).sum() > 1]
    bins = np.array([sum(deciles[1:-1] <= x) + 0.5 * (x not in tied) if np.isfinite(x) else -1 for x in values])
    bins[np.isin(values, tied) & (values == deciles[-1])] = 99
    p, q = (np.array([weights[(bins == b) & (labels == y)].sum() for b in np.unique(bins)]) for y in (1, 0))
    p, q = (p + 1) / (p.sum() + 2), (q + 1) / (q.sum() + 2)
    return ((p - q) * np.log(p / q)).sum()


@pytest.mark.parametrize("max_weight", [1, 3])
def test_information_value_of_many_columns_with_ties_and_missing_values(db, max_weight):
    rng = np.random.default_rng(0)
    table, labels, weights = rng.normal(size=(30, 93)), rng.integers(2, size=93), rng.integers(max_weight, size=93) + 1
    table[::2] = np.maximum(table[::2], 0)
    table[rng.random(table.shape) < np.linspace(0, 0.3, 30)[:, None]] = np.nan
    columns = {f"c{i}": values for i, values in enumerate(table)}
    kept(
        db, "trainset.keep_top(k=5, method='information_value')", columns | {"label": labels, "sample_weight": weights}
    )
    expected = {name: compute_information_value(values, labels, weights) for name, values in columns.items()}
    assert get_scores(db, "information_value") == pytest.approx(expected)


@pytest.mark.parametrize("weights", [[1] * 6, [1, 2, 0, 1, 3, 1]])
def test_correlation_does_not_depend_on_magnitude(db, weights):
    x, labels = np.array([1, 5, 2, -7, 3, 4]), np.array([0, 1, 0, 0, 1, 1])
    columns = {"plain": x, "huge": x * 2e307, "tiny": x * 1e-300, "offset": x + 1e12}
    kept(db, "trainset.keep_top(k=1)", columns | {"label": labels, "sample_weight": weights})
    expected = np.corrcoef(np.repeat(x, weights), np.repeat(labels, weights))[0, 1]
    assert get_scores(db, "correlation") == pytest.approx(dict.fromkeys(columns, expected))


def test_a_step_sees_the_values_and_rows_that_earlier_steps_left(db):
    columns = {"filled": [1, None, 1, 1], "filtered": [2, 2, 2, 9], "items": [1, 2, 3, 99]}
    steps = (
        "trainset.drop_constant(), trainset.impute('filled'), trainset.drop_constant(),"
        " trainset.drop_outliers('items', limits=[0, 10]), trainset.drop_constant()"
    )
    assert kept(db, steps, columns) == ["items"]
    assert get_fitted_values(db, "dropped") == ["filled", "filtered"]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("trainset.drop_correlated(['x', 'word'])", ["'word'", "number"]),
        ("trainset.drop_drifting()", ["time is missing"]),
        ("trainset.drop_drifting(time='nope')", ["'nope'", "day"]),
        ("trainset.drop_drifting(time='day')", ["only 1 distinct"]),
        ("trainset.keep_top(k=1, method='information_value')", ["0 and 1"]),
        ("trainset.keep_top(k=0)", ["k is 0"]),
    ],
)
def test_invalid_input_is_rejected(db, steps, words):
    with expect_error(*words):
        kept(db, steps, {"x": [1, 2], "word": ["a", "b"], "day": [date(2024, 1, 1)] * 2, "label": [0, 2]})
