"""Schedules, samples and labels."""

from datetime import UTC, date, datetime, timedelta

import churn_reference as reference
import pytest
from churn_reference import DAY, MICROSECOND, day, key_of
from harness import assert_same_rows, expect_error

KEY = ["user_id", "cutoff_at"]
LOG = "events=ref('log'), event_time='occurred_at'"


def call(db, macro, arguments="", **named):
    return db.query(
        "{{ trainset." + f"{macro}({LOG}, {arguments + ', ' if arguments else ''}**named)" + " }}", named=named
    )


def load_times(db, times):
    db.load(
        "log",
        [{"user_id": "a", "occurred_at": time} for time in times],
        {"user_id": "text", "occurred_at": "timestamp"},
    )
    db.load("spine", [{"user_id": "a", "cutoff_at": day(20)}])


def cutoffs_of(db, **named):
    return sorted(row["cutoff_at"] for row in call(db, "cutoff_schedule", **{"horizon": "10d"} | named))


def is_purchase(event):
    return event["event_type"] == "buy"


@pytest.fixture
def log(db):
    events = reference.random_log(1)
    db.load("log", events)
    return events


@pytest.fixture
def daily(db):
    """An event at noon on each of days 0 to 50, so the log is complete until day 50."""
    load_times(db, [day(n + 0.5) for n in range(51)])


@pytest.mark.parametrize(
    ("named", "days"),
    [
        ({"cutoffs": 3}, [20, 30, 40]),
        ({"cutoffs": 3, "every": "1d"}, [38, 39, 40]),
        ({"cutoffs": 2, "scoring": True}, [30, 40, 50]),
        ({"cutoffs": 2, "observed_until": date(2024, 1, 31)}, [10, 20]),
        ({"cutoffs": 1, "observed_until": "2024-01-31T14:00:00+02:00"}, [20.5]),
        ({"cutoffs": ["2024-02-10", date(2024, 1, 6), "2024-01-06 00:00"]}, [5, 40]),
        ({"cutoffs": {"from": "2024-01-11"}}, [10, 20, 30, 40]),
        ({"cutoffs": {"from": "2024-01-12"}}, [11, 21, 31]),
        ({"cutoffs": 130, "every": "6h"}, [40 - n / 4 for n in range(129, -1, -1)]),
    ],
)
def test_schedule(db, daily, named, days):
    assert cutoffs_of(db, **named) == [day(n) for n in days]


@pytest.mark.parametrize(
    ("named", "words"),
    [
        ({"cutoffs": ["2024-01-10", "2024-02-11"]}, ["cutoffs has 2024-02-11", "not over", "2024-02-10"]),
        ({"cutoffs": ["2024-02-10 00:00:00.000001"]}, ["not over"]),
        ({"cutoffs": {"from": "2024-06-01"}}, ["cutoffs has 2024-06-01", "not over"]),
        ({"cutoffs": {"from": "2024-01-02"}, "every": "1m"}, ["limit of 10000"]),
        ({"horizon": "60d"}, ["too short", "2024-01-01 12:00:00"]),
        ({"observed_until": "2024-06-01"}, ["no event between 2024-02-20 12:00:00 and 2024-06-01"]),
        ({"cutoffs": ["2024-02-30"]}, ["cutoffs has '2024-02-30'"]),
        ({"observed_until": "yesterday"}, ["observed_until has 'yesterday'"]),
        ({"cutoffs": 0}, ["cutoffs is 0"]),
        ({"cutoffs": []}, ["cutoffs is []"]),
        ({"cutoffs": {"since": "2024-01-02"}}, ["cutoffs is {'since'"]),
        ({"every": "1month"}, ["every has '1month'"]),
    ],
)
def test_cutoff_schedule_rejects_an_invalid_schedule(db, daily, named, words):
    with expect_error(*words):
        cutoffs_of(db, **named)


COUNT = "measures={'n': trainset.count()}"
LABELLERS = {
    "cutoff_schedule": "horizon='10d'",
    "churn_by_window": "by='user_id', period='10d'",
    "churn_by_anchor": "by='user_id', period='10d', lookback='5d'",
    "make_labels": "by='user_id', horizon='10d', lookback='5d', " + COUNT,
    "window_labels": "spine=ref('spine'), as_of='cutoff_at', by='user_id', horizon='10d', " + COUNT,
    "return_curve": "by='user_id'",
}


@pytest.mark.parametrize("macro", LABELLERS)
def test_an_empty_log_is_rejected(db, macro):
    load_times(db, [])
    with expect_error(macro, "the log is empty"):
        call(db, macro, LABELLERS[macro])


def test_only_a_gap_longer_than_max_silence_after_the_first_cutoff_is_an_outage(db):
    load_times(db, [day(0), *map(day, range(17, 30)), *map(day, range(34, 51))])
    assert cutoffs_of(db, cutoffs=3) == [day(20), day(30), day(40)]
    assert cutoffs_of(db, cutoffs=["2024-01-13"]) == [day(12)]
    with expect_error("between 2024-01-01", "2024-01-18", "max_silence (5 days)"):
        cutoffs_of(db, cutoffs=["2024-01-12"])
    with expect_error("between 2024-01-30", "2024-02-04"):
        cutoffs_of(db, cutoffs=3, max_silence="119h")


def test_the_time_before_a_log_starts_is_no_outage(db, daily):
    rows = call(db, "churn_by_window", by="user_id", period="10d", cutoffs=12)
    assert sorted(row["cutoff_at"] for row in rows) == [day(10), day(20), day(30), day(40)]


@pytest.mark.parametrize(
    "rules",
    [
        {"lookback": "all"},
        {"lookback": "7d"},
        {"lookback": "14d", "min_tenure": "10d"},
        {"lookback": "14d", "min_activity": 3},
        {"lookback": "14d", "min_activity": 120, "activity": "duration_seconds"},
    ],
)
@pytest.mark.parametrize("late", [False, True])
def test_churn_by_window_equals_the_reference(db, log, rules, late):
    samples = reference.samples(log, map_days(28, 35, 42, 49, 56, 63), is_key=is_purchase, late=late, **rules)
    rows = call(
        db,
        "churn_by_window",
        by="user_id",
        period="7d",
        key_event="event_type = 'buy'",
        available_at="available_at" if late else None,
        **rules,
    )
    expected = [
        key_of(s)
        | {"churned": reference.churned(s, "7d", is_purchase), "after_last_key_event_at": s["last_key"] + MICROSECOND}
        for s in samples
    ]
    assert {row["churned"] for row in expected} == {0, 1}
    assert_same_rows(rows, expected, KEY)


def map_days(*numbers):
    return [day(number) for number in numbers]


def test_a_label_window_holds_its_start_and_not_its_end(db):
    times = {"before": day(10) - MICROSECOND, "start": day(10), "inside": day(20) - MICROSECOND, "end": day(20)}
    db.load("log", [{"user_id": user, "occurred_at": at} for user, time in times.items() for at in (day(5), time)])
    rows = call(db, "churn_by_window", by="user_id", period="10d", cutoffs=1, max_silence="10d")
    assert {row["user_id"]: row["churned"] for row in rows} == {"before": 1, "start": 0, "inside": 0, "end": 1}


@pytest.mark.only("duckdb", "postgres")
def test_days_are_in_utc_whatever_the_zone_of_the_times_or_the_connection(db, request):
    set_zone = "set global TimeZone = '{}'" if db.target == "duckdb" else "set time zone '{}'"
    db.execute(set_zone.format("Pacific/Auckland"))
    request.addfinalizer(lambda: db.execute(set_zone.format("UTC")))
    times = {"a": "2024-01-11 01:00+02:00", "b": "2024-01-10 23:00-02:00", "c": "2024-01-21 23:00+00:00"}
    events = [{"user_id": user, "occurred_at": at} for user, time in times.items() for at in ("2024-01-05", time)]
    db.load("log", events, {"occurred_at": "timestamptz"})
    rows = call(db, "churn_by_window", by="user_id", period="10d", cutoffs=1, max_silence="10d")
    assert {(row["user_id"], row["cutoff_at"], row["churned"]) for row in rows} == {
        ("a", day(10), 1),
        ("b", day(10), 0),
        ("c", day(10), 1),
    }


def test_churn_by_anchor_is_the_time_since_the_last_key_event(db, log):
    expected = []
    for user, history in reference.by_user(log).items():
        for anchor in map_days(45, 70):
            times = [e["occurred_at"] for e in history if is_purchase(e) and e["occurred_at"] < anchor]
            if earlier := [time for time in times if time < anchor - 10 * DAY]:
                silent = (anchor - max(times)) / DAY
                expected.append(
                    {"user_id": user, "anchor_at": anchor, "days_silent": silent, "churned": int(silent > 10)}
                    | {"cutoff_at": anchor - 10 * DAY, "after_last_key_event_at": max(earlier) + MICROSECOND}
                )
    named = {"by": "user_id", "period": "10d", "key_event": "event_type = 'buy'"}
    assert_same_rows(call(db, "churn_by_anchor", anchors=["2024-02-15", "2024-03-11"], **named), expected, KEY)
    assert {row["anchor_at"] for row in call(db, "churn_by_anchor", **named)} == {day(70)}
    with expect_error("anchors has 2024-03-12", "The latest that has a full window is 2024-03-11"):
        call(db, "churn_by_anchor", anchors=["2024-03-12"], **named)


MEASURES = """measures={
    'n': trainset.count(), 'buys': trainset.happens("event_type = 'buy'"), 'revenue': trainset.sum('amount'),
    'high': trainset.max('amount'), 'kinds': trainset.count_distinct('item_id'),
}"""


def labels_of(events):
    amounts = [e["amount"] for e in events if e["amount"] is not None]
    return {
        "n": len(events),
        "buys": int(any(map(is_purchase, events))),
        "revenue": float(sum(amounts)),
        "high": max(amounts, default=None),
        "kinds": len({e["item_id"] for e in events} - {None}),
    }


@pytest.mark.parametrize(("count", "every"), [(3, "7d"), (100, "12h")])
def test_make_labels_measures_the_window_after_a_gap(db, log, count, every):
    cutoffs = [day(61) - n * reference.duration(every) for n in range(count)]
    rows = call(db, "make_labels", MEASURES, by="user_id", horizon="7d", gap="2d", cutoffs=count, every=every)
    expected = [key_of(s) | labels_of(reference.ahead(s, "7d", "2d")) for s in reference.samples(log, cutoffs, "all")]
    assert_same_rows(rows, expected, KEY)


def test_an_entity_may_have_several_awkward_columns_and_events_may_be_dates(db):
    events = [("a", "b_c", 1), ("a_b", "c", 1), ("a_b", "c", 3), ("a", None, 2), ("z", "z", 5)]
    db.load("log", [{"order": a, "Unit Price": b, "occurred_at": date(2024, 1, n)} for a, b, n in events])
    rows = call(
        db, "make_labels", "measures={'n': trainset.count()}", by=["order", "Unit Price"], horizon="2d", cutoffs=1
    )
    assert sorted(tuple(row.values()) for row in rows) == [("a", "b_c", day(2), 0), ("a_b", "c", day(2), 1)]


@pytest.mark.parametrize("keep", [False, True])
def test_window_labels_leave_out_or_blank_what_was_not_observed(db, log, keep):
    spine = [
        {"user_id": user, "cutoff_at": time}
        for user in ["u1", "u2", "u2", "u3", "unseen", None]
        for time in [*map_days(20, 40, 63), day(63) + MICROSECOND, None]
    ]
    db.load("spine", spine)
    arguments = f"spine=ref('spine'), as_of='cutoff_at', {MEASURES}"
    rows = call(db, "window_labels", arguments, by="user_id", horizon="7d", keep_unobserved=keep)
    expected = []
    for row in spine:
        if row["user_id"] and row["cutoff_at"] and row["cutoff_at"] <= day(63):
            expected.append(
                row | labels_of(reference.ahead(row | {"history": reference.by_user(log)[row["user_id"]]}, "7d"))
            )
        elif keep:
            expected.append(row | dict.fromkeys(labels_of([])))
    assert_same_rows(rows, expected, KEY)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("by='customer', horizon='7d', measures={'n': trainset.count()}", ["by names the column 'customer'"]),
        ("by='user_id', horizon='7', measures={'n': trainset.count()}", ["horizon has '7'"]),
        ("by='user_id', horizon='7d'", ["measures is missing"]),
        ("by='user_id', horizon='7d', measures={'user_id': trainset.count()}", ["'user_id' would be made twice"]),
    ],
)
def test_bad_arguments_are_named(db, daily, arguments, words):
    with expect_error("make_labels", *words):
        call(db, "make_labels", arguments)


def test_split_by_cutoff_ends_each_label_window_before_the_next_split(db):
    db.load("data", [{"user_id": user, "cutoff_at": day(n)} for user in range(40) for n in range(0, 40, 5)])
    template = "{{ trainset.split_by_cutoff(ref('data'), 'cutoff_at', horizon, group='user_id') }}"
    rows = db.query(template, horizon="10d")
    splits = {((row["cutoff_at"] - day(0)) // timedelta(5), row["split"]) for row in rows}
    assert splits == set(enumerate(["train"] * 4 + [None, "validation", None, "test"]))
    assert all((row["fold"] is not None) == (row["split"] == "train") for row in rows)
    folds = {(row["user_id"], row["fold"]) for row in rows if row["split"] == "train"}
    assert len(folds) == 40
    assert {fold for _, fold in folds} == set(range(5))
    for horizon in ["20d", "50d"]:
        with expect_error("three cutoffs", horizon):
            db.query(template, horizon=horizon)


def test_time_arguments_are_parsed_as_python_parses_them(db):
    texts = ["1900-03-01", "1969-12-31 23:59", "2000-02-29T08:09:08Z", "2024-12-31 00:00:01.25-09:30", "2100-03-01"]
    rows = db.query(
        "{% set rows = [] %}{% for text in texts %}"
        "{% do rows.append([text, trainset._parse_time_argument('test', 'time', text) | string]) %}"
        "{% endfor %}{{ trainset._render_constant_rows(['argument', 'micros'], rows) }}",
        texts=texts,
    )
    times = {text: datetime.fromisoformat(text) for text in texts}
    assert {row["argument"]: int(row["micros"]) for row in rows} == {
        text: (time.replace(tzinfo=time.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)) // MICROSECOND
        for text, time in times.items()
    }
