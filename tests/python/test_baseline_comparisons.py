"""References, positions, redundant features, refitting and resuming."""

from datetime import datetime, timedelta

import lightgbm
import numpy as np
import pyarrow as pa
import pytest
from baseline_harness import NOISE, ROWS, SIGNAL, SPLIT, create_layout, get_test_metrics
from harness import expect_error

from trainset import baseline
from trainset.commands.baseline import _echo_report
from trainset.errors import TrainsetError
from trainset.exporting import export
from trainset.layout import read_layout
from trainset.loading import load_splits
from trainset.metric_table import describe_comparison
from trainset.site.context import ReviewContext
from trainset.site.sections.baseline import render_baseline
from trainset.site.sections.redundancy import render_redundant_features

UNIFORM = np.random.default_rng(1).random(ROWS)
LABEL = SIGNAL + NOISE > 0
POSITION = np.arange(ROWS) % 5 + 1


def render_section(db, render, layout):
    return "\n".join(render(ReviewContext(db.warehouse, layout)))


def create_search_layout(db, declared=None, **columns):
    """Clicks follow the position far more than the feature."""
    clicked = np.where(SIGNAL > 0, 0.9, 0.7) / POSITION**2 > UNIFORM
    declared = {"group": "search", "position": "shown"} | (declared or {})
    return create_layout(
        db, clicked, declared=declared, search=np.arange(ROWS) // 5, shown=POSITION, x=SIGNAL, z=NOISE, **columns
    )


def test_ranker_that_loses_to_the_logged_order_is_reported(db):
    layout = create_search_layout(db)
    report = baseline.train(db.warehouse, layout, recall_cutoffs=[2])
    metrics = get_test_metrics(report)
    clicks = report.rows.filter(pa.array(SPLIT == "test"))["y"].to_numpy().reshape(-1, 5)
    assert list(metrics) == ["NDCG@10", "MRR", "recall@2"]
    assert metrics["MRR"]["reference"] == pytest.approx(
        np.mean([1 / (row.argmax() + 1) for row in clicks if row.any()])
    )
    assert "loses to the logged order" in render_section(db, render_baseline, layout)
    baseline.write_report(db.warehouse, layout, report)
    assert describe_comparison(report.metrics)[1] in render_section(db, render_baseline, layout)


@pytest.mark.parametrize("has_propensity", [False, True])
def test_positions_reach_lightgbm_unless_weights_correct_for_them(db, tmp_path, has_propensity):
    layout = create_search_layout(
        db, {"propensity": "seen"} if has_propensity else {"other": "seen"}, seen=1 / POSITION
    )
    models = [baseline.train(db.warehouse, layout, corrects_position=flag).model for flag in (True, False)]
    assert (models[0].booster.model_to_string() == models[1].booster.model_to_string()) == has_propensity
    split = load_splits(db.warehouse, layout)["train"]
    for _ in range(2):
        export(db.warehouse, layout, tmp_path, "libsvm")
    positions = lightgbm.Dataset(tmp_path / "train/data.libsvm", params={"verbose": -1}).construct().get_position()
    if has_propensity:
        assert split.positions is None and not (tmp_path / "train/data.libsvm.position").exists()
    else:
        assert split.positions.tolist() == split.other["shown"].to_pylist() and len(set(positions)) == 5


def test_position_correction_discounts_a_feature_that_only_predicts_the_position(db):
    clicked = np.where(SIGNAL > 0, 0.9, 0.3) / POSITION > UNIFORM
    columns = {"search": np.arange(ROWS) // 5, "shown": POSITION, "x": SIGNAL, "promotion": NOISE - POSITION}
    layout = create_layout(db, clicked, declared={"group": "search", "position": "shown"}, **columns)
    reports = [baseline.train(db.warehouse, layout, corrects_position=flag) for flag in (True, False)]
    corrected, uncorrected = (np.corrcoef(r.model.predict(r.rows), SIGNAL > 0)[0, 1] for r in reports)
    assert corrected > uncorrected + 0.05


def test_logistic_reference_uses_only_the_declared_features(db):
    layout = create_layout(
        db, LABEL, declared={"reference": "z"}, x=SIGNAL + NOISE / 2, z=pa.array(NOISE, mask=UNIFORM < 0.05)
    )
    report = baseline.train(db.warehouse, layout)
    auc = get_test_metrics(report)["AUC"]
    assert auc["reference_low"] < 0.83 < auc["reference_high"] < auc["model_low"]
    assert "beats the logistic model" in describe_comparison(report.metrics)[0]


def test_intervals_resample_users(db):
    def compute_width(ids):
        first_rows = np.arange(ROWS) // 5 * 5
        layout = create_layout(db, LABEL[first_rows], id=ids, x=SIGNAL[first_rows])
        auc = get_test_metrics(baseline.train(db.warehouse, layout))["AUC"]
        return auc["model_high"] - auc["model_low"]

    assert compute_width(np.arange(ROWS) // 5) / compute_width(np.arange(ROWS)) == pytest.approx(5**0.5, rel=0.25)


@pytest.mark.parametrize("classes", [[0, 1], ["ok", "fraud"]])
def test_rare_label_reports_weighted_calibration_and_no_accuracy(db, classes):
    label = np.array(classes)[LABEL.astype(int)]
    layout = create_layout(db, label, x=SIGNAL, sample_weight=np.where(LABEL, 1.0, 50.0))
    report = baseline.train(db.warehouse, layout)
    metrics = get_test_metrics(report)
    assert "accuracy" not in metrics and metrics["PR-AUC"]["trivial"] == pytest.approx(1 / 51, rel=0.2)
    assert metrics["predicted over observed"]["model"] == pytest.approx(1, abs=0.25)
    assert report.calibration[0]["observed"] < 0.01 < report.calibration[-1]["observed"] < 0.3


def test_rare_label_is_reported_with_no_held_out_split(db, capsys):
    label = (SIGNAL + NOISE > 2).astype(int)
    layout = create_layout(db, label, x=SIGNAL, split=np.full(ROWS, "train"))
    _echo_report(baseline.train(db.warehouse, layout, horizon="7d"), "y")
    output = capsys.readouterr().out
    assert "latest cutoff" in output and "PR-AUC" in output


def test_very_rare_label_gets_no_extreme_probability(db):
    label = 1 / (1 + np.exp(5.5 - SIGNAL)) > UNIFORM
    layout = create_layout(db, label, split=np.full(ROWS, "train"), x=SIGNAL, z=NOISE)
    report = baseline.train(db.warehouse, layout)
    assert report.model.predict(report.rows).max() < 0.25


@pytest.mark.parametrize("seed", range(3))
def test_lookback_is_not_shortened_on_noise(db, seed):
    values = np.random.default_rng(seed).normal(size=(3, ROWS)) * 2 + SIGNAL
    windows = {"day": "1d", "week": "7d", "month": "30d"}
    layout = create_layout(
        db, LABEL, rows=500, declared={"windows": windows}, **dict(zip(windows, values, strict=True))
    )
    assert baseline.train(db.warehouse, layout).lookback == "30d"


@pytest.mark.parametrize(("label_kind", "task"), [("classes", "classification"), (None, "regression")])
def test_label_kind_decides_the_task(db, label_kind, task):
    layout = create_layout(db, np.digitize(SIGNAL + NOISE, [-1, 1]), declared={"label_kind": label_kind}, x=SIGNAL)
    assert baseline.train(db.warehouse, layout).model.task.kind == task


def test_describe_columns_rejects_invalid_baseline_declarations(db):
    with expect_error("label_kind", "classes"):
        create_layout(db, LABEL, declared={"label_kind": "digits"})
    with expect_error("reference", "split"):
        create_layout(db, LABEL, declared={"reference": "split"})


def test_redundant_features_are_named_and_left_out(db):
    counts, is_train, cities = (SIGNAL * 3).astype(int), SPLIT == "train", np.where(UNIFORM < 0.5, "Lyon", "Oslo")
    columns = {"month": np.where(is_train, counts, 0.5), "week": counts, "flat": np.where(is_train, 1, NOISE)}
    columns |= {"flag": pa.array(np.ones(ROWS), mask=NOISE > 0), "city": cities, "town": cities, "code": UNIFORM >= 0.5}
    columns |= {"late": np.arange(ROWS) > 2900}
    declared = {"windows": {"month": "30d", "week": "7d"}, "feature": ["city", "town"]}
    layout = create_layout(db, LABEL, declared=declared, **columns)
    model = baseline.train(db.warehouse, layout).model
    assert model.features == list(columns)
    assert (
        model.used_features
        == baseline.refit(db.warehouse, layout, model).features
        == ["week", "flag", "city", "code", "late"]
    )
    html = render_section(db, render_redundant_features, layout)
    for name, reason in {"flat": "constant", "month": "a copy of week", "town": "a copy of city"}.items():
        assert f"<td>{name}</td><td>{reason}</td>" in html
    assert "3 of 8 features" in html


def test_refit_trains_on_every_labelled_row_with_the_saved_roles(db, tmp_path):
    other_label = pa.array(np.where(SPLIT == "train", SIGNAL + NOISE, 10), mask=UNIFORM < 0.1)
    layout = create_layout(db, LABEL, declared={"other": "z"}, x=SIGNAL, z=other_label)
    report = baseline.train(db.warehouse, read_layout(db.warehouse, "made", label="z"))
    report.model.save(tmp_path)
    model = baseline.refit(db.warehouse, layout, baseline.load_model(tmp_path))
    assert model.task.kind == "regression" and model.booster.num_trees() == report.model.booster.num_trees()
    assert model.predict(report.rows).mean() == pytest.approx(4, abs=0.3)


def test_text_feature_with_many_values_treats_unseen_as_null(db):
    names = np.where(UNIFORM < 0.5, np.where(SIGNAL > 0, "high", "low"), np.arange(ROWS).astype(str))
    layout = create_layout(db, LABEL, declared={"feature": "shop"}, shop=names)
    model = baseline.refit(db.warehouse, layout, baseline.train(db.warehouse, layout).model)
    high, low, unseen, null = model.predict(pa.table({"shop": ["high", "low", "unseen", None]}))
    assert model.categories["shop"] == sorted(set(names[SPLIT == "train"])) and high > low and unseen == null


def test_resume_skips_cutoffs_whose_label_window_overlaps_the_seen_ones(db):
    def create_shifted_layout(days):
        cutoffs = [datetime(2024, 1, 1) + timedelta(days=days + 28 * (n // 1000)) for n in range(ROWS)]
        return create_layout(db, LABEL, declared={"windows": {"y": "28d"}}, cutoff_at=cutoffs, x=SIGNAL)

    start = baseline.train(db.warehouse, create_shifted_layout(0)).model
    with pytest.raises(TrainsetError, match="no training rows newer"):
        baseline.train(db.warehouse, create_shifted_layout(27), start=start)
    report = baseline.train(db.warehouse, create_shifted_layout(29), start=start)
    assert (report.trained_rows, get_test_metrics(report)["AUC"]["row_count"]) == (600, 200)


def test_resume_rejects_the_same_set_without_a_time(db):
    layout = create_layout(db, LABEL, cutoff_at=np.zeros(ROWS), x=SIGNAL)
    with pytest.raises(TrainsetError, match="--as-of"):
        baseline.train(db.warehouse, layout, start=baseline.train(db.warehouse, layout).model)


def test_save_keeps_the_previous_model(db, tmp_path):
    first, second = (baseline.train(db.warehouse, create_layout(db, y, x=SIGNAL)).model for y in (LABEL, ~LABEL))
    assert first.save(tmp_path) is None and first.save(tmp_path) is None
    rows = pa.table({"x": SIGNAL})
    np.testing.assert_array_equal(baseline.load_model(second.save(tmp_path)).predict(rows), first.predict(rows))
    np.testing.assert_array_equal(baseline.load_model(tmp_path).predict(rows), second.predict(rows))
