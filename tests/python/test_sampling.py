from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pytest
from harness import assert_same_rows, expect_error
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

START = datetime(2024, 1, 1)
SAMPLERS = {
    "downsample": {"key": "id", "rate": 0.3, "time": "at", "half_life": "3d"},
    "upsample": {"key": "id"},
    "smote": {"key": "id", "columns": ["x", "Unit Price"]},
    "class_weights": {},
}


def samples(count=400):
    rng = np.random.default_rng(0)
    rows = []
    for i in range(count):
        x, split = rng.normal(), {7: None, 8: "validation", 9: "test"}.get(i % 10, "train")
        rows.append(
            {
                "id": i,
                "x": x,
                "Unit Price": int(rng.integers(4)),
                "at": START + timedelta(hours=int(rng.integers(240))),
                "y": int(rng.random() < 1 / (1 + np.exp(2 - x))),
                "split": split,
                "fold": i % 3 if split == "train" else None,
            }
        )
    return rows


def sample(db, macro, rows=None, **options):
    if rows is not None:
        db.load("rows", rows)
    options = SAMPLERS[macro] | {"label": "y"} | options
    return db.query("{{ trainset[macro](ref('rows'), **options) }}", macro=macro, options=options)


def training(rows, label):
    return [row for row in rows if row["split"] == "train" and row["y"] == label]


@pytest.mark.parametrize("macro", SAMPLERS)
def test_rows_outside_training_pass_through_and_change_nothing(db, macro):
    rows = samples()
    result = sample(db, macro, rows)
    held_out = [row | {"sample_weight": 1} for row in rows if row["split"] != "train"]
    assert_same_rows([row for row in result if row["split"] != "train"], held_out, "id", tolerance=0)

    spoilt = [row if row["split"] == "train" else row | {"x": None, "y": 7} for row in reversed(rows)]
    again = [row for row in sample(db, macro, spoilt) if row["split"] == "train"]
    assert_same_rows(again, [row for row in result if row["split"] == "train"], ["id", "x"])


@pytest.mark.parametrize("macro", SAMPLERS)
def test_a_boolean_label_and_an_earlier_weight_are_honoured(db, macro):
    plain = sample(db, macro, samples())
    weighted = sample(db, macro, [row | {"y": bool(row["y"]), "sample_weight": 2} for row in samples()])
    assert_same_rows(weighted, [row | {"sample_weight": 2 * row["sample_weight"]} for row in plain], ["id", "x"])


@pytest.mark.parametrize("macro", SAMPLERS)
def test_an_empty_table_stays_empty_and_an_unbuilt_one_compiles(db, macro):
    options = SAMPLERS[macro]
    assert "select" in db.render("{{ trainset[m](ref('rows'), label='y', **options) }}", m=macro, options=options)
    db.load("rows", samples(20))
    db.build("rows_2", "select * from {{ ref('rows') }} where id < 0")
    assert db.query("{{ trainset[m](ref('rows_2'), label='y', **options) }}", m=macro, options=options) == []


@pytest.mark.parametrize("macro", SAMPLERS)
def test_data_with_no_split_is_rejected(db, macro):
    with expect_error("trainset.split"):
        sample(db, macro, [{"id": 1, "y": 0}])


@pytest.mark.parametrize("macro", ["downsample", "upsample", "smote"])
@pytest.mark.parametrize(("label", "shown"), [(2, "is 2"), (0.5, "is 0.5"), (None, "is null")])
def test_a_label_that_is_not_0_or_1_is_rejected(db, macro, label, shown):
    rows = samples(50)
    rows[0]["y"] = label
    with expect_error("'y'", shown, "0 or 1"):
        sample(db, macro, rows)


@pytest.mark.parametrize("rate", [0, -0.1, 1.5, "0.5"])
def test_a_rate_out_of_range_is_rejected(db, rate):
    with expect_error("rate", "at most 1"):
        sample(db, "downsample", rate=rate)
    with expect_error("rate", "at most 1"):
        db.render("{{ trainset.calibrate('p', rate) }}", rate=rate)


@pytest.mark.parametrize("time", [None, "at"])
@pytest.mark.parametrize("rate", [0.3, 1])
def test_downsample_keeps_the_positives_and_each_days_share(db, time, rate):
    rows = samples()
    rows[1] |= {"at": None, "y": 0}
    result = sample(db, "downsample", rows, time=time, half_life=None, rate=rate)
    assert_same_rows(training(result, 1), [row | {"sample_weight": 1} for row in training(rows, 1)], "id")
    before, after = (
        Counter(time and row["at"] and row["at"].date() for row in training(side, 0)) for side in (rows, result)
    )
    assert all(abs(after[day] - size * rate) < 1 for day, size in before.items())
    assert {row["sample_weight"] for row in training(result, 0)} == {1 / rate}


@pytest.mark.parametrize("half_life", [3, 0.25])
def test_recent_days_keep_more_and_the_total_stays(db, half_life):
    negatives = training(samples(1500), 0)
    result = training(sample(db, "downsample", samples(1500), rate=0.5, half_life=f"{int(half_life * 24)}h"), 0)
    pull = np.array([0.5 ** ((10 - row["at"].day) / half_life) for row in negatives])
    low, high = 0, 1e12
    for _ in range(200):
        scale = (low + high) / 2
        low, high = (scale, high) if np.minimum(1, scale * pull).mean() < 0.5 else (low, scale)
    chance = dict(zip((row["id"] for row in negatives), np.minimum(1, scale * pull), strict=True))
    assert [row["sample_weight"] for row in result] == pytest.approx([1 / chance[row["id"]] for row in result])
    assert len(result) == pytest.approx(len(negatives) / 2, abs=5)


def test_a_half_life_far_shorter_than_the_log_keeps_the_latest_rows(db):
    result = training(sample(db, "downsample", samples(), rate=0.05, half_life="1s"), 0)
    assert {row["at"].day for row in result} == {10}


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"time": None, "half_life": None}, {"half_life": None}, {"half_life": "5d"}])
def test_weighted_totals_are_unbiased_over_seeds(db, options):
    rows = samples(60)
    db.load("rows", rows)
    draws = [sample(db, "downsample", seed=seed, rate=0.2, **options) for seed in range(60)]
    for value in (lambda row: 1, lambda row: row["id"]):
        totals = [sum(value(row) * row["sample_weight"] for row in draw) for draw in draws]
        assert abs(np.mean(totals) - sum(map(value, rows))) <= 3.5 * np.std(totals) / len(totals) ** 0.5


def test_a_model_trained_on_downsampled_rows_is_calibrated_again(db):
    rows = samples(4000)
    kept = [row for row in sample(db, "downsample", rows, rate=0.2, half_life=None) if row["split"] == "train"]
    model = LogisticRegression().fit([[row["x"]] for row in kept], [row["y"] for row in kept])
    raw = model.predict_proba([[row["x"]] for row in rows[:500]])[:, 1]
    db.load("scores", [{"id": i, "p": float(p)} for i, p in enumerate([*raw, 0.5, 0, 1])])
    found = db.query("select {{ trainset.calibrate('p', 0.2) }} as p from {{ ref('scores') }} order by id")
    *fixed, half, zero, one = (row["p"] for row in found)
    truth = np.array([1 / (1 + np.exp(2 - row["x"])) for row in rows[:500]])
    assert np.abs(fixed - truth).mean() < 0.02 < 0.2 < np.abs(raw - truth).mean()
    assert (half, zero, one) == pytest.approx((1 / 6, 0, 1))


def test_class_weights_equal_scikit_learns(db):
    result = [row for row in sample(db, "class_weights", samples(), label="Unit Price") if row["split"] == "train"]
    expected = compute_sample_weight("balanced", [row["Unit Price"] for row in result])
    assert [row["sample_weight"] for row in result] == pytest.approx(expected)


@pytest.mark.parametrize("macro", ["upsample", "smote"])
@pytest.mark.parametrize(("ratio", "rare"), [(1, 1), (0.3, 0), (0.01, 1)])
def test_rows_are_added_evenly_until_the_ratio_is_reached(db, macro, ratio, rare):
    rows = [row | {"y": int(row["y"] == rare)} for row in samples()]
    result = sample(db, macro, rows, ratio=ratio)
    assert_same_rows([row for row in result if not row["is_synthetic"]], rows, "id")
    assert len(training(result, rare)) == max(int(ratio * len(training(rows, 1 - rare))), len(training(rows, rare)))
    family_sizes = Counter(row["id"] for row in training(result, rare)).values()
    assert max(family_sizes) - min(family_sizes) <= 1
    inherited = ["at", "y", "split", "fold", *(["x"] if macro == "upsample" else [])]
    assert all(row[name] == rows[row["id"]][name] for row in result for name in inherited)


def share_towards_a_true_neighbor(rows, result, columns, neighbors):
    hits = []
    for fold in {row.get("fold") for row in training(rows, 1)}:
        minority = [row for row in training(rows, 1) if row.get("fold") == fold]
        synthetic = [row for row in result if row["is_synthetic"] and row.get("fold") == fold]
        hits += check_true_neighbors(minority, synthetic, columns, neighbors)
    return np.mean(hits)


def check_true_neighbors(minority, synthetic, columns, neighbors):
    """For each synthetic row, whether it lies between its parent and a nearest row of `minority`."""
    points = np.array([[row[name] for name in columns] for row in minority], float)
    index_by_id = {row["id"]: i for i, row in enumerate(minority)}
    hits = []
    for row in synthetic:
        parent = points[index_by_id[row["id"]]]
        distance = cdist([parent], points)[0]
        distance[index_by_id[row["id"]]] = np.inf
        ways = points[distance <= np.sort(distance)[min(neighbors, len(points) - 1) - 1]] - parent
        moved = np.array([row[name] for name in columns]) - parent
        steps = np.clip(ways @ moved / np.maximum((ways**2).sum(1), 1e-30), 0, 1)
        hits.append(np.abs(steps[:, None] * ways - moved).max(1).min() < 1e-9 and (moved.any() or not ways.all()))
    return hits


@pytest.mark.parametrize(
    ("count", "columns", "neighbors"),
    [(400, ["x", "Unit Price"], 3), (400, ["Unit Price"], 5), (40, ["x", "Unit Price"], 50)],
)
@pytest.mark.parametrize("exact_up_to", [25000, 0])
def test_a_smote_row_lies_between_its_parent_and_a_nearest_neighbor(db, count, columns, neighbors, exact_up_to):
    rows = samples(count)
    result = sample(db, "smote", rows, columns=columns, neighbors=neighbors, exact_up_to=exact_up_to)
    assert len(training(result, 1)) == len(training(result, 0))
    assert share_towards_a_true_neighbor(rows, result, columns, neighbors) == 1


@pytest.mark.slow
def test_the_search_within_blocks_finds_most_true_neighbors(db):
    rng, columns = np.random.default_rng(0), list("abcdef")
    rows = [
        {"id": i, "y": int(i < 3000), "split": "train", "fold": i % 3} | {name: rng.normal() for name in columns}
        for i in range(7000)
    ]
    result = sample(db, "smote", rows, columns=columns, exact_up_to=1000)
    assert len(result) == 8000
    assert share_towards_a_true_neighbor(rows, result, columns, 5) > 0.9


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda row: {"x": None if row["id"] % 2 else 1.0}, {}, ["'x' is null", "Impute"]),
        (lambda row: {"id": row["id"] % 3}, {}, ["key (id) repeats"]),
        (lambda row: {"y": int(row["id"] == 0)}, {}, ["1 training row", "upsample"]),
        (lambda row: {"y": int(row["id"] < 3)}, {}, ["fold of its own", "folds"]),
        (lambda row: {"y": 0}, {}, ["same label"]),
        (lambda row: {}, {"columns": ["x", "y"]}, ["'y'", "feature columns"]),
        (lambda row: {}, {"columns": "at"}, ["'at'", "Cast"]),
    ],
)
def test_smote_rejects_what_it_cannot_interpolate(db, change, options, words):
    with expect_error(*words):
        sample(db, "smote", [row | change(row) for row in samples(100)], **options)


@pytest.mark.parametrize("exact_up_to", [25000, 0])
def test_smote_copies_a_row_that_is_alone_in_its_fold(db, exact_up_to):
    minority = [(0, 0.0), (0, 10.0), (1, 1.0), (None, 20.0), (None, 30.0)]
    rows = [{"fold": fold, "x": x, "y": 1} for fold, x in minority] + [{"fold": 0, "x": 0.0, "y": 0}] * 50
    rows = [row | {"id": i, "split": "train"} for i, row in enumerate(rows)]
    result = training(sample(db, "smote", rows, columns=["x"], exact_up_to=exact_up_to), 1)
    bounds = {0: (0, 10), 1: (1, 1), None: (20, 30)}
    assert len(result) == 50
    assert all(bounds[row["fold"]][0] <= row["x"] <= bounds[row["fold"]][1] for row in result)


@pytest.mark.parametrize("macro", ["downsample", "class_weights"])
@pytest.mark.parametrize("label", [0, 1])
def test_samplers_reject_training_rows_of_one_class(db, macro, label):
    rows = [row | {"y": label} if row["split"] == "train" else row for row in samples(100)]
    with expect_error(macro, f"'y' is {label} on all 70", "negatives"):
        sample(db, macro, rows)
