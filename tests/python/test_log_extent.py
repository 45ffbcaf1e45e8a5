"""Where a log starts and ends."""

import random
from datetime import datetime

import pytest
from churn_reference import day
from harness import assert_same_table, expect_error

DENSE = [n / 12 for n in range(60 * 12)]
WEEKDAYS = [n for n in DENSE if n % 7 < 5]
CLOSURE = [n for n in DENSE if not 30 <= n < 42]
COUNT = "measures={'n': trainset.count()}"
LABEL_MACROS = {
    "cutoff_schedule": "horizon='10d', cutoffs=3, scoring=true",
    "churn_by_window": "by='user_id', period='10d', cutoffs=12, lookback='all'",
    "churn_by_anchor": "by='user_id', period='10d'",
    "make_labels": "by='user_id', horizon='10d', " + COUNT,
    "window_labels": "spine=ref('spine'), as_of='cutoff_at', by='user_id', horizon='10d', " + COUNT,
    "return_curve": "by='user_id'",
}


def load_log(db, days, outlier_days=()):
    rows = [{"user_id": f"u{index % 5}", "occurred_at": day(n)} for index, n in enumerate(days)]
    db.load("log", rows + [{"user_id": "outlier", "occurred_at": day(n)} for n in outlier_days])


def fetch_extent(db):
    (row,) = db.query("{{ trainset._render_log_extent(ref('log'), trainset._sql('micros', 'occurred_at')) }}")
    return [
        day((row[name] / 1e6 - (day(0) - datetime(1970, 1, 1)).total_seconds()) / 86_400)
        for name in ("_first", "_newest")
    ]


def assert_extent(db, days):
    for actual, expected in zip(fetch_extent(db), (min(days), max(days)), strict=True):
        assert abs((actual - day(expected)).total_seconds()) < 1


def call_macro(db, name, **named):
    arguments = "events=ref('log'), event_time='occurred_at', " + LABEL_MACROS[name]
    return db.query("{{ trainset." + name + "(" + arguments + ", **named) }}", named=named)


@pytest.mark.parametrize(
    ("days", "outlier_days"),
    [
        (DENSE, [62]),
        (DENSE, [73] * 10),
        (DENSE, [66, 67, 68, 400, 27_000]),
        (DENSE, [-19_723, -13, 73]),
        (WEEKDAYS, [66]),
        (CLOSURE, [65, 65]),
        (list(range(50)), [62]),
        ([n / 200 for n in range(200)], [3, 20_000]),
        ([n / 200 for n in range(600)], [-19_723, 16]),
        ([0, 0.1, 0.2], [22_000]),
    ],
)
def test_outliers_do_not_move_the_extent(db, days, outlier_days):
    load_log(db, days, outlier_days)
    assert_extent(db, days)


@pytest.mark.parametrize(
    "days",
    [
        pytest.param([5], id="one row"),
        pytest.param([0, 1, 3, 90], id="few rows"),
        pytest.param([*DENSE, 60.01], id="first row of a day"),
        pytest.param([n for n in WEEKDAYS if n <= 56], id="first row after a weekend"),
        pytest.param([n for n in CLOSURE if n < 45], id="three days after a closure"),
        pytest.param([*DENSE, 60, 61, 63, 66, 70, 75, 82, 91, 106], id="fading"),
        pytest.param([n for n in range(0, 900, 30) for _ in range(10)], id="monthly"),
        pytest.param([n for n in range(0, 4000, 365) for _ in range(3)], id="yearly"),
        *(
            pytest.param([rng.uniform(0, 700) for _ in range(size)], id=f"{size} random rows")
            for size in (30, 100, 300, 700)
            for rng in [random.Random(size)]
        ),
    ],
)
def test_sparse_and_small_logs_have_no_outliers(db, days):
    load_log(db, days)
    assert_extent(db, days)


@pytest.mark.parametrize("name", LABEL_MACROS)
def test_label_macros_ignore_outliers(db, name):
    db.load("spine", [{"user_id": "u1", "cutoff_at": day(n)} for n in (20, 55)])
    load_log(db, DENSE)
    expected = call_macro(db, name)
    load_log(db, DENSE, [-19_723, 63.5, 27_000])
    actual = [row for row in call_macro(db, name) if row.get("user_id") != "outlier"]
    assert expected
    assert_same_table(actual, expected)


def test_more_than_a_few_rows_after_a_gap_are_an_outage(db):
    load_log(db, DENSE, [80] * 21)
    with expect_error("no event between 2024-02-29", "max_silence"):
        call_macro(db, "cutoff_schedule")


@pytest.mark.parametrize(
    ("observed_until", "expected"), [(None, day(59)), ("end_of_last_day", day(60)), ("2024-03-04", day(63))]
)
def test_observed_until_sets_the_scoring_cutoff(db, observed_until, expected):
    load_log(db, DENSE, [63.5])
    rows = call_macro(db, "cutoff_schedule", observed_until=observed_until)
    assert [row["cutoff_at"] for row in rows if row["is_scoring"]] == [expected]
