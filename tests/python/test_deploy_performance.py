"""Realised metrics in SQL, against scikit-learn."""

import math
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from harness import assert_same_rows, expect_error
from sklearn import metrics

KEY = ["at_time", "model_version"]


def simulate_log(row_count=150):
    """Scores have many ties."""
    random = np.random.default_rng(0)
    log = pd.DataFrame(
        {
            "at_time": random.choice([datetime(2024, 3, 1, 9), datetime(2024, 3, 2, 9)], row_count),
            "model_version": random.choice(["v1", "v2"], row_count),
            "score": random.integers(0, 6, row_count) / 5,
            "search": random.integers(0, 3, row_count),
        }
    )
    return log.assign(grade=random.binomial(2, 0.1 + 0.6 * log.score))


def compute_performance(db, log, compute_expected, **arguments):
    rows = [row | {"at_time": row["at_time"].to_pydatetime()} for row in log.to_dict("records")]
    db.load("labelled", rows)
    actual = db.query("{{ trainset.score_performance(ref('labelled'), time='at_time', **options) }}", options=arguments)
    expected = [
        dict(zip(KEY, key, strict=True), row_count=len(part), **compute_expected(part))
        for key, part in log.groupby(KEY)
    ]
    return actual, expected


def compute_lift(is_positive, score):
    """The expected lift of the top tenth when ties are broken at random."""
    size = math.ceil(len(score) / 10)
    edge = sorted(score, reverse=True)[size - 1]
    positives = is_positive[score > edge].sum() + (size - (score > edge).sum()) * is_positive[score == edge].mean()
    return positives / size / is_positive.mean()


@pytest.mark.parametrize("classes", [[0, 1], ["kept", "won't stay"], [False, True]], ids=str)
def test_binary_metrics(db, classes):
    log = simulate_log().rename(columns={"score": "probability"})
    log["outcome"] = [classes[grade > 0] for grade in log.grade.tolist()]

    def compute_expected(part):
        return {
            "auc": metrics.roc_auc_score(part.grade > 0, part.probability),
            "mean_probability": part.probability.mean(),
            "label_rate": (part.grade > 0).mean(),
            "top_decile_lift": compute_lift(part.grade > 0, part.probability),
        }

    assert_same_rows(*compute_performance(db, log, compute_expected, label="outcome", classes=classes), KEY)


def test_regression_metrics(db):
    def compute_expected(part):
        return {
            "rmse": metrics.root_mean_squared_error(part.grade, part.prediction),
            "mae": metrics.mean_absolute_error(part.grade, part.prediction),
            "mean_prediction": part.prediction.mean(),
            "mean_label": part.grade.mean(),
        }

    log = simulate_log().rename(columns={"score": "prediction"})
    assert_same_rows(*compute_performance(db, log, compute_expected, label="grade"), KEY)


def test_multiclass_metrics(db):
    log = simulate_log()
    probabilities = np.column_stack([(1 - log.score) ** 2, 2 * log.score * (1 - log.score), log.score**2])
    names = [f"probability_{index}" for index in range(3)]
    log = log.assign(prediction=probabilities.argmax(axis=1), **dict(zip(names, probabilities.T, strict=True)))

    def compute_expected(part):
        return {
            "auc": metrics.roc_auc_score(part.grade, part[names], multi_class="ovr"),
            "accuracy": metrics.accuracy_score(part.grade, part.prediction),
        }

    assert_same_rows(*compute_performance(db, log, compute_expected, label="grade", classes=[0, 1, 2]), KEY)


def test_ranking_metrics(db):
    def compute_expected(part):
        searches = [rows for _, rows in part.groupby("search") if rows.grade.any()]
        return {
            "ndcg": np.mean([metrics.ndcg_score([2**rows.grade - 1], [rows.prediction], k=10) for rows in searches]),
            "auc": metrics.roc_auc_score(part.grade > 0, part.prediction),
            "mean_probability": None,
        }

    log = simulate_log().rename(columns={"score": "prediction"})
    assert_same_rows(*compute_performance(db, log, compute_expected, label="grade", group="search"), KEY)


def test_a_day_with_one_class_has_no_auc_and_unlabelled_rows_are_left_out(db):
    rows = [(9, "v1", 0), (15, "v1", 0), (16, "v1", None), (9, "old", 1)]
    db.load(
        "labelled",
        [
            {"at_time": datetime(2024, 3, 1, hour), "model_version": v, "probability": 0.5, "y": y}
            for hour, v, y in rows
        ],
    )
    call = (
        "{{ trainset.score_performance(ref('labelled'), 'y', 'at_time', [0, 1], grain='1d', skip_versions=['old']) }}"
    )
    expected = {"at_time": datetime(2024, 3, 1), "model_version": "v1", "row_count": 2, "auc": None}
    assert db.query(call) == [expected | {"mean_probability": 0.5, "label_rate": 0, "top_decile_lift": None}]


def test_label_scores_matches_null_ids_and_dates_and_rejects_conflicting_labels(db):
    db.load("scores", [{"user_id": user, "day": datetime(2024, 3, 1)} for user in ["a", "b", "c", None]])
    known = [
        {"user_id": user, "day": date(2024, 3, 1), "y": y} for user, y in [("a", 1), ("a", 1), ("b", None), (None, 0)]
    ]
    db.load("labels", known)
    call = "{{ trainset.label_scores(ref('scores'), ref('labels'), id=['user_id', 'day'], label='y') }}"
    assert_same_rows(db.query(call), [{"user_id": "a", "y": 1}, {"user_id": None, "y": 0}], "user_id")
    db.load("labels", [*known, known[0] | {"y": 0}])
    with expect_error("2 different values of y"):
        db.query(call)


def test_score_log_rejects_repeated_ids(db):
    db.load("scores", [{"user_id": "a", "probability": p, "model_version": "v1"} for p in (0.1, 0.2)])
    with expect_error("more than one row with user_id = a"):
        db.query("{{ trainset.score_log(ref('scores'), id='user_id') }}")
