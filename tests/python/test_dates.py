"""An event time, available_at or known_at of type date is known when its day ends."""

from datetime import date, datetime, time

import pytest
from churn_reference import day
from harness import assert_same_rows
from test_window_features import COUNTS, EVERY_MEASURE
from window_reference import compute_measures, list_window_events, random_events, random_spine

DAY_SECONDS = 86_399.999_999
TIME_COLUMNS = ("at", "loaded_at", "clicked_at")


def convert_times(events, convert):
    return [event | {name: event[name] and convert(event[name]) for name in TIME_COLUMNS} for event in events]


def get_day_end(value):
    return datetime.combine(value, time.max)


@pytest.mark.parametrize("measures", [EVERY_MEASURE, COUNTS], ids=["every", "counts"])
@pytest.mark.parametrize(
    ("spine_name", "windows", "available_at", "is_inspectable"),
    [
        ("spine", ["30h", "all"], None, True),
        ("spine", ["3d"], "loaded_at", False),
        ("events", ["2d", "all"], None, True),
        ("events", ["2d"], "loaded_at", False),
        ("events", ["12h", "2d"], None, False),
    ],
)
def test_window_features_count_a_date_at_the_end_of_its_day(
    db, measures, spine_name, windows, available_at, is_inspectable
):
    events = convert_times(random_events(seed=3, count=150), datetime.date)
    spine = events if spine_name == "events" else random_spine(seed=1)
    db.load("events", events)
    db.load("spine", spine)
    actual = db.query(
        f"{{{{ trainset.window_features(spine, 'at', events, 'at', 'user_id', windows, {measures}, available_at) }}}}",
        windows=windows,
        available_at=available_at,
        spine=db.relation(spine_name) if is_inspectable else db.qualified(spine_name),
        events=db.relation("events") if is_inspectable else db.qualified("events"),
    )

    known_events, expected = convert_times(events, get_day_end), []
    for row in spine:
        as_of = datetime.combine(row["at"], time.min) if spine is events and row["at"] else row["at"]
        expected.append({"id": row["id"]})
        for window in windows:
            seen = list_window_events(known_events, row, ["user_id"], as_of, window, available_at=available_at)
            values = compute_measures(seen, as_of, available_at)
            values |= {name: values[name] + DAY_SECONDS for name in ("quiet", "tenure") if seen}
            expected[-1] |= {f"{name}_{window}": value for name, value in values.items() if f"'{name}':" in measures}
    assert_same_rows(actual, expected, "id")


@pytest.fixture
def orders(db):
    """One order on each of 1 and 2 January. Each is refunded on the next day."""
    db.load("orders", [{"user_id": 1, "on_day": date(2024, 1, n), "refund_day": date(2024, 1, n + 1)} for n in (1, 2)])
    db.load("spine", [{"user_id": 1, "cutoff_at": day(n)} for n in (1, 1.375, 2)])


def query_columns(db, call, *names):
    rows = sorted(db.query("{{ trainset." + call + " }}"), key=lambda row: row["cutoff_at"])
    return [tuple(row[name] for name in names) for row in rows]


def test_age_of_a_date_expression_is_measured_from_its_midnight(db, orders):
    measures = "{'age': trainset.aggregate('min({age})', 'user_id')}"
    call = f"window_features(ref('spine'), 'cutoff_at', ref('orders'), 'coalesce(on_day, refund_day)', 'user_id', 'all', {measures})"  # noqa: E501
    assert query_columns(db, call, "age_all") == [(86_400,), (118_800,), (86_400,)]


def test_outcome_known_on_a_date_is_negative_until_that_day_ends(db, orders):
    arguments = "ref('orders'), 'on_day', 'user_id', {'refund': trainset.outcome('true', 'refund_day')}, 'all'"
    names = ("user_id_count_all", "user_id_refund_positives_all")
    assert query_columns(db, f"bin_counts(ref('spine'), 'cutoff_at', {arguments})", *names) == [(1, 0), (1, 0), (2, 1)]
    served = db.query("{{ trainset.serve_bin_counts(" + arguments + ", as_of='2024-01-02 09:00:00') }}")
    assert [tuple(row[name] for name in names) for row in served if row["user_id"]] == [(1, 0)]


def test_hourly_tiles_put_a_date_in_the_last_hour(db, orders):
    rows = db.query(
        "{{ trainset.daily_tiles(ref('orders'), 'on_day', 'user_id', {'n': trainset.count()}, grain='1h') }}"
    )
    assert sorted(row["on_day"] for row in rows) == [get_day_end(day(n)) for n in (0, 1)]


def test_active_samples_see_a_date_once_its_day_ends(db, orders):
    call = "active_samples(ref('spine'), ref('orders'), 'on_day', 'user_id', lookback='1d', min_tenure='1d')"
    assert query_columns(db, call, "cutoff_at", "last_event_at", "after_last_key_event_at") == [
        (day(1), day(0), day(1)),
        (day(1.375), day(0), day(1)),
        (day(2), day(1), day(2)),
    ]


def test_window_labels_count_the_date_that_features_do_not(db, orders):
    call = (
        "window_labels(ref('spine'), 'cutoff_at', ref('orders'), 'on_day', 'user_id', '1d', {'n': trainset.count()},"
        " observed_until='2024-01-04')"
    )
    assert query_columns(db, call, "n") == [(1,), (1,), (0,)]


def test_churn_labels_end_feature_windows_after_the_last_date(db, orders):
    call = "churn_by_window(ref('orders'), 'on_day', 'user_id', '1d', cutoffs=1, max_silence='2d', observed_until='end_of_last_day')"  # noqa: E501
    assert query_columns(db, call, "cutoff_at", "after_last_key_event_at", "churned") == [(day(1), day(1), 0)]
