import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import lightgbm
import numpy as np
import pyarrow as pa
import pytest
from baseline_harness import CUTOFFS, NOISE, ROWS, SIGNAL, SPLIT, create_layout, get_scores
from sklearn.metrics import roc_auc_score

from trainset import baseline
from trainset.errors import TrainsetError
from trainset.layout import build_scoring_layout
from trainset.loading import load_splits

FROZEN_MODEL = Path(__file__).with_name("frozen") / "baseline_0_1_0"
rng = np.random.default_rng(2)


def test_a_classifier_beats_the_trivial_one_and_its_written_predictions_give_its_auc(db):
    layout = create_layout(db, SIGNAL + rng.normal(size=ROWS) / 2 > 0)
    report = baseline.train(db.warehouse, layout, horizon="7d")
    areas = get_scores(report, "AUC")
    assert list(areas) == ["validation", "test", "latest cutoff"]
    assert all(model > 0.88 and trivial == 0.5 for model, trivial in areas.values())
    baseline.write_report(db.warehouse, layout, report)
    test = [row for row in db.table("made_predictions") if row["split"] == "test"]
    assert roc_auc_score([r["y"] for r in test], [r["probability"] for r in test]) == pytest.approx(areas["test"][0])
    assert max(db.table("made_importance"), key=lambda row: row["importance"])["feature"] == "x"


def test_the_latest_cutoff_is_predicted_from_earlier_ones_alone(db):
    turned = np.array(CUTOFFS) == CUTOFFS[-1]
    layout = create_layout(db, (SIGNAL > 0) ^ turned, x=SIGNAL, turned=turned)
    areas = get_scores(baseline.train(db.warehouse, layout, horizon="7d", allowed=["x"]), "AUC")
    assert areas["test"][0] > 0.95 and areas["latest cutoff"][0] < 0.05


def test_weights_are_trained_with(db):
    label = rng.random(ROWS) < 0.5
    layout = create_layout(db, label, x=NOISE, sample_weight=np.where(label, 1.0, 9.0))
    report = baseline.train(db.warehouse, layout)
    assert report.model.predict(report.rows).mean() == pytest.approx(0.1, abs=0.02)


def test_regression_leaves_out_and_counts_rows_without_a_label(db):
    report = baseline.train(
        db.warehouse, create_layout(db, pa.array(3 * SIGNAL, mask=np.arange(ROWS) < 7)), allowed=["x"]
    )
    model, trivial = get_scores(report, "RMSE")["test"]
    assert model < 0.5 and trivial == pytest.approx(3, abs=0.3) and report.unlabelled_rows == 7


def test_text_classes_get_a_probability_each_in_the_scored_table(db):
    layout = create_layout(db, np.array(["low", "mid", "top"])[np.digitize(SIGNAL, [-0.5, 0.5])], x=SIGNAL)
    model = baseline.train(db.warehouse, layout, allowed=["x"]).model
    db.load("new", [{"x": -2.0, "id": 1}, {"x": 2.0, "id": 2}])
    baseline.score(db.warehouse, layout, model, "new")
    low, top = sorted(db.table("new_predictions"), key=lambda row: row["id"])
    assert (low["prediction"], top["prediction"]) == ("low", "top") and top["probability_2"] > 0.9
    db.rewrite("new", "select * from {} limit 0")
    assert baseline.score(db.warehouse, layout, model, "new") == {"new_predictions": 0}


def test_searches_are_ranked(db):
    grades = np.digitize(SIGNAL, [0.5, 1, 1.5])
    layout = create_layout(
        db, grades, declared={"group": "request"}, request=np.arange(ROWS) // 5, x=SIGNAL + NOISE / 2
    )
    model, trivial = get_scores(baseline.train(db.warehouse, layout), "NDCG@10")["test"]
    assert model > 0.88 and trivial < 0.75


@pytest.mark.parametrize(("group", "group_size"), [(None, 5), ("search_id", 1)])
def test_ranking_needs_a_declared_group_of_several_rows(db, group, group_size):
    columns = {"search_id": np.arange(ROWS) // group_size, "x": SIGNAL}
    layout = create_layout(db, SIGNAL + NOISE > 0, ids=["search_id", "id"], declared={"group": group}, **columns)
    assert baseline.train(db.warehouse, layout).model.task.kind == "classification"


def test_shortest_non_inferior_lookback_is_chosen(db):
    columns = {"hours": NOISE, "month": SIGNAL + NOISE, "week": SIGNAL, "ever": NOISE**2}
    columns |= {"buys_3d_printers_all": -NOISE}
    windows = {"hours": "12h", "week": "7d", "month": "4w", "ever": "all"}
    label = SIGNAL + np.random.default_rng(1).normal(size=ROWS) / 3.5 > 0
    layout = create_layout(db, label, declared={"windows": windows}, **columns)
    report = baseline.train(db.warehouse, layout)
    assert list(report.lookbacks) == ["12h", "7d", "4w", "all"] and report.lookback == "7d"
    assert report.model.used_features == ["hours", "week", "buys_3d_printers_all"]
    assert baseline.train(db.warehouse, layout, lookback="all").model.used_features == list(columns)

    undeclared = create_layout(db, label, n_7d=SIGNAL, n_30d=NOISE)
    assert baseline.train(db.warehouse, undeclared).model.used_features == ["n_7d", "n_30d"]
    with pytest.raises(TrainsetError, match="windows="):
        baseline.train(db.warehouse, undeclared, lookback="7d")


def test_a_saved_model_continues_on_the_new_cutoff_alone(db, tmp_path):
    label = SIGNAL + np.where(np.arange(ROWS) < 2000, 0, 3 * NOISE) + rng.normal(size=ROWS) > 0
    first = baseline.train(db.warehouse, create_layout(db, label, rows=2000)).model
    first.save(tmp_path)
    with pytest.raises(TrainsetError, match="no training rows newer"):
        baseline.train(db.warehouse, create_layout(db, label, rows=2000), start=baseline.load_model(tmp_path))
    report = baseline.train(db.warehouse, create_layout(db, label), start=baseline.load_model(tmp_path))
    assert report.trained_rows == 600 and report.model.booster.num_trees() > first.booster.num_trees()
    newest = report.rows.slice(2000)
    before, after = (roc_auc_score(newest["y"], model.predict(newest)) for model in (first, report.model))
    assert after > before + 0.05


@pytest.mark.parametrize(
    ("label", "task", "words"),
    [
        (np.ones(ROWS), None, "fewer than two values"),
        (SIGNAL, "classification", "limit is 100"),
        (SIGNAL, "ranking", "--group"),
        (SPLIT, "regression", "numeric label"),
    ],
)
def test_a_label_that_does_not_suit_the_task_is_refused(db, label, task, words):
    with pytest.raises(TrainsetError, match=words):
        baseline.train(db.warehouse, create_layout(db, label), task)


def test_latest_cutoff_learns_only_from_labels_known_by_then(db):
    weeks = np.arange(ROWS) % 8
    label = SIGNAL + NOISE > 0

    def score_latest_cutoff(flipped_weeks, **windows):
        cutoffs = [datetime(2024, 1, 1) + timedelta(weeks=int(week)) for week in weeks]
        declared = {"windows": {"x": "7d", "z": "14d"} | windows}
        flipped = label ^ np.isin(weeks, flipped_weeks)
        layout = create_layout(db, flipped, declared=declared, cutoff_at=cutoffs, x=SIGNAL, z=NOISE)
        report = baseline.train(db.warehouse, layout)
        return get_scores(report, "log loss").get("latest cutoff") or report.notes[0]

    expected = score_latest_cutoff([], y="28d")
    assert score_latest_cutoff([4, 5, 6], y="28d") == expected
    assert score_latest_cutoff([3], y="28d")[0] > expected[0]
    assert "--horizon" in score_latest_cutoff([])
    assert "no training row's label was known" in score_latest_cutoff([], y="50d")


def test_baseline_rejects_a_renamed_label_unless_allowed(db):
    label = SIGNAL + NOISE > 0
    layout = create_layout(
        db, label, x=SIGNAL, renamed=label, as_text=np.where(label, "a", "b"), declared={"feature": "as_text"}
    )
    with pytest.raises(TrainsetError, match=r"renamed \(AUC 1.000\), as_text.*--allow renamed"):
        baseline.train(db.warehouse, layout)
    with pytest.raises(TrainsetError, match="--allow as_text"):
        baseline.train(db.warehouse, layout, allowed=["renamed"])
    assert get_scores(baseline.train(db.warehouse, layout, allowed=["RENAMED", "as_text"]), "AUC")["test"][0] == 1


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"r2n_0": pa.array(SIGNAL, mask=SPLIT == "train")}, "null on every training row.*r2n_0"),
        ({"x": NOISE, "r2n_0": np.where(SPLIT == "train", np.nan, SIGNAL)}, "null on every training row.*r2n_0"),
        ({"x": pa.nulls(ROWS, pa.float64()), "one": np.ones(ROWS)}, "null or constant"),
    ],
)
def test_baseline_rejects_features_without_training_values(db, columns, message):
    with pytest.raises(TrainsetError, match=message):
        baseline.train(db.warehouse, create_layout(db, SIGNAL + NOISE > 0, **columns))


def create_time_split_layout(db, late_feature, declared=None):
    """`late_feature` is null at the only training cutoff, and is one of nine features."""
    weeks = np.arange(ROWS) * 3 // ROWS
    columns = {f"x{n}": SIGNAL for n in range(8)} | {late_feature: pa.array(NOISE, mask=weeks == 0)}
    split = np.array(["train", "validation", "test"])[weeks]
    return create_layout(db, SIGNAL + NOISE > 0, declared=declared, split=split, **columns)


def test_baseline_accepts_a_window_feature_that_needs_more_history(db):
    layout = create_time_split_layout(db, "growth", {"windows": {"growth": "4w"}})
    assert "growth" in baseline.train(db.warehouse, layout).notes[0]


def test_baseline_rejects_one_held_out_only_feature_in_a_time_split(db):
    layout = create_time_split_layout(db, "r2n_prediction")
    with pytest.raises(TrainsetError, match=r"null on every training row.*r2n_prediction"):
        baseline.train(db.warehouse, layout)
    assert "r2n_prediction" in baseline.train(db.warehouse, layout, allowed=["r2n_prediction"]).notes[0]


def create_shop_layout(db, rows=ROWS):
    """The label depends on the shop. Shops that sort first open at the last cutoff, which changes every code."""
    numbers = np.arange(ROWS) * 7 % 41
    shops = [f"{'a' if n > 2900 else 'shop'} {number}" if number else None for n, number in enumerate(numbers)]
    declared = {"feature": ["old_shop", "shop"], "windows": {"old_shop": "all", "month": "4w", "week": "7d"}}
    label = SIGNAL + NOISE + 4 * (numbers % 3 == 0) > 1
    return create_layout(db, label, rows=rows, declared=declared, old_shop=shops, month=NOISE, shop=shops, week=SIGNAL)


@pytest.mark.parametrize("format", ["arrow", "pandas", "polars"])
def test_saved_booster_predicts_on_loaded_features(db, tmp_path, format):
    layout = create_shop_layout(db)
    report = baseline.train(db.warehouse, layout, lookback="7d")
    assert report.model.used_features == ["shop", "week"] and get_scores(report, "AUC")["test"][0] > 0.92
    report.model.save(tmp_path)
    db.build("new", "select week, shop, month, old_shop, id from {{ ref('made') }} where split = 'test'")
    baseline.score(db.warehouse, layout, report.model, "new")
    (new,) = load_splits(db.warehouse, build_scoring_layout(db.warehouse, "new", layout), format).values()
    predicted = lightgbm.Booster(model_file=tmp_path / "model.txt").predict(new.features)
    scored = sorted(db.table("new_predictions"), key=lambda row: row["id"])
    np.testing.assert_allclose(predicted, [row["probability"] for row in scored])
    test_rows = report.rows.filter(pa.array(SPLIT == "test"))
    assert roc_auc_score(test_rows["y"], predicted) == pytest.approx(get_scores(report, "AUC")["test"][0])


def test_resumed_model_keeps_its_trees_when_category_codes_change(db, tmp_path):
    first = baseline.train(db.warehouse, create_shop_layout(db, rows=2000), lookback="7d").model
    first.save(tmp_path)
    layout = create_shop_layout(db)
    assert layout.categories["shop"][0] != first.categories["shop"][0]
    report = baseline.train(db.warehouse, layout, start=baseline.load_model(tmp_path))
    report.model.save(tmp_path)
    booster, features = (
        lightgbm.Booster(model_file=tmp_path / "model.txt"),
        load_splits(db.warehouse, layout)["test"].features,
    )
    expected = first.predict(report.rows.filter(pa.array(SPLIT == "test")))
    np.testing.assert_allclose(booster.predict(features, num_iteration=first.booster.num_trees()), expected)
    assert booster.num_trees() > first.booster.num_trees()


def test_model_of_version_0_1_0_is_resumed_and_replaced(db, tmp_path):
    shutil.copytree(FROZEN_MODEL, tmp_path, dirs_exist_ok=True)
    layout = create_layout(db, (SIGNAL + NOISE > 0).astype(int), n_4w=NOISE, n_7d=SIGNAL)
    report = baseline.train(db.warehouse, layout, start=baseline.load_model(tmp_path))
    assert report.trained_rows == 1200 and report.model.used_features == ["n_7d"]
    report.model.save(tmp_path)
    old, new = (lightgbm.Booster(model_file=directory / "model.txt") for directory in (FROZEN_MODEL, tmp_path))
    predicted = new.predict(np.column_stack([NOISE, SIGNAL]), num_iteration=old.num_trees())
    np.testing.assert_allclose(predicted, old.predict(SIGNAL[:, None]))
    assert json.loads((tmp_path / "model.json").read_text())["features"] == ["n_4w", "n_7d"]


@pytest.mark.parametrize(
    ("name", "content", "after_save"),
    [
        ("model.json", '{"learner": {}}', False),
        ("model.json", "not JSON", False),
        ("model.json", "[]", True),
        ("model.txt", "tree", False),
        ("model.txt", "tree", True),
    ],
)
def test_save_rejects_overwriting_a_user_file(tmp_path, name, content, after_save):
    model = baseline.load_model(FROZEN_MODEL)
    if after_save:
        model.save(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(TrainsetError, match=f"{name} .*--save"):
        model.save(tmp_path)
    assert (tmp_path / name).read_text() == content


@pytest.mark.parametrize("columns", ["*", "id, cutoff_at, x"])
def test_uncertain_rows_skips_held_out_rows_of_a_scored_table(db, columns):
    layout = create_layout(db, SIGNAL + NOISE > 0, x=SIGNAL)
    db.build("pool", f"select {columns} from {{{{ ref('made') }}}}")
    baseline.score(db.warehouse, layout, baseline.train(db.warehouse, layout).model, "pool")
    picks = db.query("{{ trainset.uncertain_rows(ref('pool_predictions'), 'id', 'probability', count=50) }}")
    assert [SPLIT[row["id"]] for row in picks] == ["train"] * 50
