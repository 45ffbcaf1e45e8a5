"""Scores in SQL equal those of the library that trained the model."""

import json
import pickle
from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xgboost
from harness import expect_error

from trainset.deploy.dbt_models import plan_tree_arguments, render_scores
from trainset.deploy.labels import fetch_target
from trainset.deploy.model_files import read_model_file
from trainset.errors import TrainsetError
from trainset.layout import Layout
from trainset.warehouse import Column

ROW_COUNT = 400
CITIES = sorted(["", "null", "l'eau", "a\\b", "{{ 1 / 0 }}", "{% raw %}", "two\nlines", "größe", "日本 🙂", "-- {0}"])
FEATURES = ["Unit Price", "order", "city", "zone", "is_new"]
LIGHTGBM = {"verbose": -1, "num_leaves": 8, "min_data_in_leaf": 3, "min_data_per_group": 3, "cat_smooth": 1}


def simulate_rows(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "Unit Price": np.where(random.random(ROW_COUNT) < 0.2, np.nan, random.normal(size=ROW_COUNT).round(1)),
            "order": random.integers(-2, 4, ROW_COUNT).astype(float),
            "city": random.choice(np.array([*CITIES, None], object), ROW_COUNT),
            "zone": random.choice([0, 1, 2, 3, 7, 40], ROW_COUNT),
            "is_new": random.random(ROW_COUNT) < 0.5,
        }
    )
    signal = rows["Unit Price"].fillna(2) + (rows["order"] == 0) + rows.zone.isin([0, 1, 7]) + rows.is_new
    signal += 2 * rows.city.isin(CITIES[::2]) + 3 * rows.city.isna() + random.normal(size=ROW_COUNT)
    return rows, signal


TRAINING, SIGNAL = simulate_rows(0)
LABELS = {
    "binary": (SIGNAL.median() < SIGNAL).astype(int),
    "three": pd.qcut(SIGNAL, 3, labels=False),
    "amount": 1000 * np.exp(SIGNAL / 4),
}
SCORING = simulate_rows(1)[0]
SCORING.loc[::9, "city"], SCORING.loc[::11, "zone"], SCORING.loc[::13, "order"] = "unseen", -5, np.nan
# Values within a float32 rounding error of the thresholds, which are training values for XGBoost.
SCORING["Unit Price"] *= 1 + np.resize([0, 1e-9, -1e-9, 3e-8, -3e-8, 6e-8, -6e-8], ROW_COUNT)


def to_frame(rows, zones=None):
    """As `trainset.load` gives it, or with the categories in another order and `zone` among them."""
    cities = CITIES[::-1] if zones else CITIES
    frame = rows.assign(city=pd.Categorical(rows.city.where(rows.city.isin(cities)), cities), is_new=rows.is_new * 1)
    return frame.assign(zone=pd.Categorical(rows.zone.where(rows.zone.isin(zones)), zones)) if zones else frame


def to_matrix(rows):
    frame = to_frame(rows)
    return frame.assign(city=frame.city.cat.codes.replace(-1, np.nan)).to_numpy(float)


@pytest.fixture(scope="module")
def layout(session_db):
    """`Unit Price` holds NaN, and `order` null."""
    columns = {name: pa.array(SCORING[name], from_pandas=name != "Unit Price") for name in FEATURES}
    columns["city"] = columns["city"].cast(pa.string())
    table = pa.table({"id": np.arange(ROW_COUNT), **columns, **LABELS})
    session_db.warehouse.write("to_score", table)
    roles = [Column("id", "id", ""), *(Column(name, "feature", "") for name in FEATURES)]
    yield Layout("to_score", session_db.relation("to_score"), table.schema, roles, categories={"city": CITIES})
    session_db.reset()


@pytest.fixture
def score(session_db, layout):
    def score_file(path, label, iterations=None, missing_value=None):
        ensemble = read_model_file(path, layout, iterations, missing_value)
        target = fetch_target(session_db.warehouse, replace(layout, label=label), ensemble, ["id"])
        model = render_scores("to_score", ["id"], "v1", plan_tree_arguments(ensemble, target), {})
        return pd.DataFrame(session_db.query(model)).sort_values("id")

    return score_file


def assert_scores_equal(scores, expected, tolerance):
    assert list(scores.id) == list(range(ROW_COUNT)) and set(scores.model_version) == {"v1"}
    if expected.ndim == 2:
        assert list(scores.prediction) == list(expected.argmax(axis=1))
        scores = scores.drop(columns="prediction")
    actual = scores.drop(columns=["id", "model_version"]).to_numpy().squeeze()
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    assert len(np.unique(expected)) > 1


@pytest.mark.parametrize(
    ("label", "parameters"),
    [
        ("binary", {"objective": "binary", "sigmoid": 0.7}),
        ("binary", {"objective": "binary", "zero_as_missing": True}),
        ("binary", {"objective": "binary", "use_missing": False}),
        ("binary", {"objective": "binary", "boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6}),
        ("binary", {"objective": "cross_entropy_lambda"}),
        ("three", {"objective": "multiclass", "num_class": 3}),
        ("three", {"objective": "multiclassova", "num_class": 3}),
        ("three", {"objective": "lambdarank"}),
        ("amount", {"objective": "regression", "reg_sqrt": True, "boosting": "dart"}),
        ("amount", {"objective": "tweedie"}),
    ],
    ids=str,
)
def test_lightgbm_on_a_matrix(score, tmp_path, label, parameters):
    dataset = lightgbm.Dataset(to_matrix(TRAINING), LABELS[label], group=[20] * 20, categorical_feature=[2, 3])
    booster = lightgbm.train(LIGHTGBM | parameters, dataset, 6)
    booster.save_model(tmp_path / "model.txt")
    assert_scores_equal(score(tmp_path / "model.txt", label), booster.predict(to_matrix(SCORING)), 1e-12)


@pytest.mark.parametrize("file_format", ["text", "windows_text", "json"])
def test_lightgbm_estimator_matches_columns_by_name_and_categories_by_value(score, tmp_path, file_format):
    columns, zones, path = FEATURES[-2::-1], [40, 7, 3, 2, 1, 0], tmp_path / "model"
    frame, label = to_frame(TRAINING, zones)[columns], LABELS["binary"]
    estimator = lightgbm.LGBMClassifier(learning_rate=0.6, min_child_samples=3, cat_smooth=1, verbose=-1)
    stopping = lightgbm.early_stopping(3, verbose=False)
    estimator.fit(frame[:300], label[:300], eval_X=frame[300:], eval_y=label[300:], callbacks=[stopping])
    text = (
        json.dumps(estimator.booster_.dump_model()) if file_format == "json" else estimator.booster_.model_to_string()
    )
    path.write_text(text, encoding="utf-8", newline="\r\n" if file_format == "windows_text" else "\n")
    expected = estimator.predict_proba(to_frame(SCORING, zones)[columns])[:, 1]
    assert_scores_equal(score(path, "binary"), expected, 1e-12)


@pytest.mark.parametrize(
    ("label", "parameters"),
    [
        ("binary", {"objective": "binary:logistic", "base_score": 0.3}),
        ("binary", {"objective": "binary:hinge"}),
        ("binary", {"objective": "binary:logistic", "rate_drop": 0.5}),
        ("three", {"objective": "multi:softprob", "num_class": 3, "num_parallel_tree": 2, "subsample": 0.7}),
        ("three", {"objective": "rank:ndcg"}),
        ("amount", {"objective": "reg:gamma"}),
        ("amount", {"objective": "reg:absoluteerror"}),
        ("amount", {"objective": "reg:quantileerror", "quantile_alpha": 0.8}),
    ],
    ids=str,
)
def test_xgboost_on_a_matrix(score, tmp_path, label, parameters):
    options = {"feature_types": list("qqccq"), "enable_categorical": True}
    groups = [20] * 20 if "rank" in parameters["objective"] else None
    matrix = xgboost.DMatrix(to_matrix(TRAINING), LABELS[label], group=groups, **options)
    booster = xgboost.train({"max_depth": 4, "nthread": 1} | parameters, matrix, 5)
    booster.save_model(tmp_path / "model.ubj")
    expected = booster.predict(xgboost.DMatrix(to_matrix(SCORING), **options))
    assert_scores_equal(score(tmp_path / "model.ubj", label), expected, 1e-6)


@pytest.mark.parametrize("missing_value", [0.0, np.nan])
def test_xgboost_regression_repeats_the_32_bit_sum(score, tmp_path, missing_value):
    estimator = xgboost.XGBRegressor(n_estimators=20, max_depth=3, missing=missing_value, n_jobs=1)
    estimator.fit(to_matrix(TRAINING), LABELS["amount"]).save_model(tmp_path / "model.json")
    scores = score(tmp_path / "model.json", "amount", missing_value=missing_value)
    assert_scores_equal(scores, estimator.predict(to_matrix(SCORING)).astype(float), 1e-12)


def test_xgboost_early_stopping_follows_the_class_that_saved_the_file(score, tmp_path):
    columns, zones = FEATURES[-2::-1], [40, 7, 3, 2, 1, 0]
    frame, label, rows = to_frame(TRAINING, zones)[columns], LABELS["binary"], to_frame(SCORING, zones)[columns]
    estimator = xgboost.XGBClassifier(learning_rate=0.9, early_stopping_rounds=3, enable_categorical=True, n_jobs=1)
    estimator.fit(frame[:300], label[:300], eval_set=[(frame[300:], label[300:])], verbose=False)
    estimator.save_model(tmp_path / "estimator.json")
    estimator.get_booster().save_model(tmp_path / "booster.json")
    best, complete = estimator.predict_proba(rows)[:, 1], estimator.get_booster().inplace_predict(rows)
    assert np.abs(best - complete).max() > 0.01
    assert_scores_equal(score(tmp_path / "estimator.json", "binary"), best, 1e-6)
    assert_scores_equal(score(tmp_path / "booster.json", "binary"), complete, 1e-6)
    assert_scores_equal(score(tmp_path / "booster.json", "binary", estimator.best_iteration + 1), best, 1e-6)


def test_more_trees_than_an_expression_can_add(score, tmp_path):
    dataset = lightgbm.Dataset(to_matrix(TRAINING), LABELS["amount"])
    booster = lightgbm.train(LIGHTGBM | {"num_leaves": 2, "learning_rate": 0.01}, dataset, 1300)
    booster.save_model(tmp_path / "model.txt")
    assert_scores_equal(score(tmp_path / "model.txt", "amount"), booster.predict(to_matrix(SCORING)), 1e-12)


def save_lightgbm(path, rows, **parameters):
    lightgbm.train(LIGHTGBM | parameters, lightgbm.Dataset(rows, LABELS["binary"]), 2).save_model(path)


def save_xgboost(path, label, **parameters):
    xgboost.train(parameters, xgboost.DMatrix(to_matrix(TRAINING), label), 1).save_model(path)


@pytest.mark.only("duckdb")
@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda path: save_lightgbm(path, to_matrix(TRAINING), linear_tree=True), "linear_tree"),
        (lambda path: save_lightgbm(path, to_matrix(TRAINING)[:, :3]), "3 columns and no column names"),
        (lambda path: save_lightgbm(path, to_frame(TRAINING).rename(columns={"zone": "id"})), "id is not a feature"),
        (
            lambda path: save_lightgbm(path, to_frame(TRAINING).astype({"zone": str}).astype({"zone": "category"})),
            "2 text",
        ),
        (lambda path: save_xgboost(path, LABELS["binary"], booster="gblinear"), "gblinear"),
        (lambda path: save_xgboost(path, np.ones((ROW_COUNT, 2))), "num_target=2"),
        (
            lambda path: save_xgboost(
                path, LABELS["three"], objective="multi:softprob", num_class=3, multi_strategy="multi_output_tree"
            ),
            "vector leaves",
        ),
        (lambda path: path.write_bytes(pickle.dumps({"learner": 1})), "pickle is not opened"),
        (lambda path: path.write_text('{"learner": '), "XGBoost cannot read"),
        (lambda path: path.write_text("tree\nversion=v4\n"), "incomplete"),
    ],
)
def test_a_model_that_cannot_be_scored_exactly_is_rejected(layout, tmp_path, save, message):
    save(tmp_path / "model.json")
    with pytest.raises(TrainsetError, match=message):
        read_model_file(tmp_path / "model.json", layout, None, None)


def test_an_extreme_margin_gives_a_probability(session_db, layout):
    call = """{{ trainset.score_trees(ref('to_score'), 'id', {'f0': 'is_new'}, model_version='v1', link='sigmoid',
        classes=[0, 1], margins=[{'trees': ['case when f0 > 0.5e0 then 5e3 else -5e3 end']}]) }}"""
    assert {round(row["probability"], 12) for row in session_db.query(call)} == {0, 1}


@pytest.mark.only("duckdb")
def test_an_id_named_like_a_score_column_is_rejected(session_db, layout):
    session_db.load("clashing", [{"prediction": 1}])
    with expect_error("'prediction'", "Rename that id"):
        session_db.render("{{ trainset.score_trees(ref('clashing'), 'prediction', {}, [{'trees': ['1e0']}], 'v1') }}")
