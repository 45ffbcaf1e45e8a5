"""The return curve, and the periods chosen from it."""

import random
from pathlib import Path

import churn_reference as reference
import pyarrow.csv
import pytest
from churn_reference import day
from harness import assert_same_rows, expect_error

from trainset.simulate import activity

LOG = "ref('log'), 'occurred_at', 'user_id'"


def curve(db, **named):
    db.build("curve", "{{ trainset.return_curve(" + LOG + ", **named) }}", named=named)
    return db.table("curve")


def choice(db, **named):
    rows = db.query("{{ trainset.choose_period(ref('curve'), " + LOG + ", **named) }}", named=named)
    return {row["method"]: row for row in rows}


def chosen(methods):
    return [name for name, row in methods.items() if row["is_chosen"]]


def choice_on(db, rates, lost_users=10**6, **named):
    db.load("log", [{"user_id": "a", "occurred_at": day(n)} for n in (0, 30, 33, 40)])
    db.load("curve", [{"period_days": n, "lost_users": lost_users, "return_rate": r} for n, r in enumerate(rates, 1)])
    return choice(db, **named)


@pytest.mark.parametrize(("follow_up", "start"), [("10d", day(40)), ("60h", day(47))])
def test_the_curve_and_the_last_gaps_equal_the_reference(db, follow_up, start):
    events = reference.random_log(2)
    db.load("log", events)
    key = {"key_event": "event_type = 'view'"}
    views = [event for event in events if event["event_type"] == "view"]
    rows = curve(db, periods="20d", follow_up=follow_up, lookback="14d", max_silence="5d", **key)
    assert_same_rows(rows, reference.return_curve(views, start, range(1, 21), follow_up, "14d"), "period_days")
    for quantile in [0.5, 0.9, 1]:
        found = choice(db, quantile=quantile, **key)["quantile"]["period_days"]
        assert found == reference.last_gap_quantile(views, day(70), quantile)


def test_only_candidates_with_a_whole_follow_up_count(db):
    db.load("log", reference.random_log(2))
    rows = curve(db, periods=["1w", "12d", "13d"], follow_up="4w", start="2024-01-31")
    assert sorted(row["period_days"] for row in rows) == [7, 12]


def test_the_elbow_recovers_the_simulated_return_pattern(db):
    log = activity.simulate(users=1500, events_per_visit=1).select(["user_id", "occurred_at"]).to_pylist()
    db.load("log", log)
    curve(db)
    methods = choice(db)
    assert chosen(methods) == ["elbow"]
    assert activity.LONGEST_BREAK_DAYS - 4 <= methods["elbow"]["period_days"] <= activity.LONGEST_BREAK_DAYS


def test_all_methods_find_the_rhythm_of_users_who_come_every_20_days(db):
    # Of 100 users, 40 leave before the start. After p days, 3 * (20 - p) others are still to come back,
    # which is first at most 10% of the lost at p = 19.
    visits = [(user, n) for user in range(100) for n in range(user % 20, 200 if user < 60 else 80, 20)]
    db.load("log", [{"user_id": user, "occurred_at": day(n)} for user, n in visits])
    curve(db, start=day(80))
    assert {name: row["period_days"] for name, row in choice(db).items()} == {"elbow": 20, "level": 19, "quantile": 20}


def test_the_demo_seed_is_what_the_simulator_writes():
    seed = pyarrow.csv.read_csv(Path(__file__).parents[2] / "seeds" / "demo_activity.csv")
    assert seed.to_pylist() == activity.simulate().to_pylist()


def test_the_elbow_of_the_published_example(db):
    methods = choice_on(db, [1 - y / 100 for y in (0, 50, 80, 90, 94, 97, 99, 100)], level=0.05)
    assert {name: row["period_days"] for name, row in methods.items()} == {"elbow": 3, "level": 6, "quantile": 3}
    assert chosen(methods) == ["elbow"]


def test_a_straight_line_has_no_elbow_so_the_level_decides(db):
    methods = choice_on(db, [n / 20 for n in range(12, 0, -1)])
    assert (methods["elbow"]["period_days"], methods["level"]["period_days"]) == (None, 11)
    assert chosen(methods) == ["level"]


def test_noise_is_no_elbow(db):
    rng = random.Random(0)
    methods = choice_on(db, [0.45, *(rng.gauss(0.4, 0.03) for _ in range(40)), 0.35], lost_users=100)
    assert chosen(methods) == ["quantile"]
    assert "stays above 10%" in methods["level"]["note"]
    assert chosen(choice(db, method="level")) == []


def test_a_log_too_short_to_tell_says_so(db):
    db.load("log", [{"user_id": "a", "occurred_at": day(n)} for n in (0, 9, 10)])
    assert curve(db) == []
    methods = choice(db)
    assert chosen(methods) == []
    assert [(row["period_days"], "too short" in row["note"]) for row in methods.values()] == [(None, True)] * 3


def test_bad_arguments_are_named(db):
    db.load("log", [{"user_id": "a", "occurred_at": day(0)}])
    with expect_error("periods has '36h'", "whole days"):
        curve(db, periods=["36h"])
    with expect_error("quantile is 90"):
        choice(db, quantile=90)


def test_choose_period_reports_how_many_lost_users_return(db):
    methods = choice_on(db, [0.9, 0.6, 0.42], lost_users=200, level=0.65)
    assert [methods["level"][name] for name in ("period_days", "lost_users", "returned_users")] == [2, 200, 120]
    assert "Of 200 users with no key event for 2 days, 120 (60%) came back" in methods["level"]["note"]
    assert choice_on(db, [0.9, 0.6], lost_users=200)["level"]["returned_users"] is None
    assert "2 days (the nearest candidate), 120 (60%)" in choice(db)["quantile"]["note"]
