from datetime import date, timedelta

import pytest
from harness import assert_same_rows, expect_error
from sklearn.model_selection import TimeSeriesSplit

DAYS = [{"id": i, "day": date(2024, 1, 1) + timedelta(days=i)} for i in range(40)]


def backtest(db, **options):
    db.load("rows", DAYS)
    return db.query("{{ trainset.backtest(ref('rows'), 'id', 'day', **options) }}", options=options)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"horizon": "1w"}, {"test_size": 7}),
        ({"horizon": "5d", "window": "10d"}, {"test_size": 5, "max_train_size": 10}),
        ({"window": "6d", "gap": "3d"}, {"max_train_size": 6, "gap": 2}),
    ],
)
def test_trials_equal_scikit_learns(db, ours, theirs):
    expected = [
        {"split_trial": trial, "split": split, "id": int(i)}
        for trial, sides in enumerate(TimeSeriesSplit(3, **theirs).split(DAYS))
        for split, ids in zip(["train", "validation"], sides, strict=True)
        for i in ids
    ]
    result = backtest(db, **ours)
    assert_same_rows(result, expected, ["split_trial", "id"])
    assert all((row["fold"] is None) == (row["split"] == "validation") for row in result)


@pytest.mark.parametrize("options", [{"horizon": "2w"}, {"horizon": "1h"}, {"gap": "30d"}])
def test_an_empty_trial_is_rejected(db, options):
    with expect_error("no training rows or no validation rows"):
        backtest(db, **options)


FOLDED = [
    {"id": 1, "split": "train", "fold": 0, "is_synthetic": False},
    {"id": 2, "split": "train", "fold": 0, "is_synthetic": True},
    {"id": 3, "split": "train", "fold": 1, "is_synthetic": False},
    {"id": 4, "split": "test", "fold": None, "is_synthetic": False},
]


def test_each_fold_validates_once_on_real_training_rows(db):
    db.load("rows", FOLDED)
    stacked = db.query("{{ trainset.k_fold(ref('rows')) }}")
    assert sorted((row["split_trial"], row["id"], row["split"], row["fold"]) for row in stacked) == [
        (0, 1, "validation", None),
        (0, 3, "train", 1),
        (1, 1, "train", 0),
        (1, 2, "train", 0),
        (1, 3, "validation", None),
    ]
    one = db.query("{{ trainset.k_fold(ref('rows'), fold=0) }}")
    assert_same_rows([row for row in stacked if row["split_trial"] == 0], one, "id")
    with expect_error("fold 2", "from 0 to 1"):
        db.query("{{ trainset.k_fold(ref('rows'), fold=2) }}")
