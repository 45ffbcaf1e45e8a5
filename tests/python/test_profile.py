from datetime import date

import numpy as np
import pytest
from harness import assert_same_rows, expect_error


def test_numbers_are_described_as_numpy_would(db):
    values = [float(v) for v in np.random.default_rng(0).integers(0, 60, 101) / 4 + 1e9]
    db.load("rows", [{"Unit Price": v} for v in [*values, None, float("nan"), float("inf")]])
    (row,) = db.query("{{ trainset.profile(ref('rows')) }}")
    names = ["minimum", "p05", "p25", "median", "p75", "p95", "maximum"]
    assert [row[name] for name in names] == pytest.approx(np.percentile(values, [0, 5, 25, 50, 75, 95, 100]), abs=1e-6)
    assert (row["mean"], row["stddev"]) == pytest.approx((np.mean(values), np.std(values, ddof=1)), abs=1e-6)
    assert (row["row_count"], row["null_count"], row["distinct_count"]) == (104, 1, len(set(values)) + 2)


def test_every_kind_of_column_gets_a_row(db):
    rows = [
        {"order": text, "flag": True, "day": date(2024, 1, 1), "nothing": None, "n": n}
        for text, n in [("it's", 1), ("b", 2), ("it's", 4), ("", 8), (None, None)]
    ]
    db.load("rows", rows)
    assert_same_rows(
        db.query("{{ trainset.profile(ref('rows'), top=2) }}"),
        [
            {"column_name": "order", "kind": "text", "top_1": "it's", "top_1_count": 2, "top_2": "", "mean": None},
            {"column_name": "flag", "distinct_count": 1, "top_1": "true", "top_2": None},
            {"column_name": "day", "column_position": 3, "top_1": "2024-01-01", "top_1_count": 5},
            {"column_name": "nothing", "null_count": 5, "distinct_count": 0, "top_1": None},
            {"column_name": "n", "median": 3.0, "p25": 1.75, "top_1": None},
        ],
        "column_name",
    )


def test_chosen_columns_of_an_empty_table(db):
    db.load("rows", [], {"a": "double", "b": "text"})
    (row,) = db.query("{{ trainset.profile(ref('rows'), columns='a') }}")
    assert (row["column_name"], row["row_count"], row["median"]) == ("a", 0, None)
    with expect_error("'c'", "a, b"):
        db.query("{{ trainset.profile(ref('rows'), columns='c') }}")
