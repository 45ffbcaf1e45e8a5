"""Extra columns, measures and customer profiles in the churn pipeline."""

import random
from datetime import date, datetime
from statistics import fmean, stdev

import churn_reference as reference
import pytest
from churn_harness import CUTOFFS, KEY, pipeline, without
from churn_reference import DAY, MICROSECOND, day, key_of
from harness import assert_same_rows, expect_error
from window_reference import duration

__all__ = ["pipeline"]  # fixtures
SETTINGS = {"period": "7d", "lookback": "14d", "windows": ["3d", "all"]}
EXTRA_COLUMNS = {"trainset_activity_extra_columns": {"invoice": "Invoice No", "order": "quantity", "gift": "gift"}}
MEASURES = {
    "invoices": {"measure": "count_distinct", "column": "Invoice"},
    "refunds": {"measure": "count", "where": "amount < 0 or invoice like 'C%' -- cancelled"},
    "invoiced": {"measure": "count", "column": "invoice", "where": "gift or amount > 2"},
    "refund_share": {"measure": "share", "where": "amount < 0"},
    "gifts": {"measure": "sum", "column": "gift", "description": "Gifts."},
    "mean_size": {"measure": "mean", "column": "order"},
    "smallest": {"measure": "min", "column": "duration_seconds * 2", "where": "is_key_event"},
    "spread": {"measure": "stddev", "column": "order"},
    "Largest": {"measure": "max", "column": "order", "windows": "36h"},
    "latest": {"measure": "last", "column": "invoice"},
    "since_gift": {"measure": "seconds_since_last", "where": "gift"},
}


def build_log():
    rng = random.Random(0)
    return [
        event
        | {"Invoice No": rng.choice(["1", "2", "C3", None]), "quantity": rng.randrange(9), "gift": rng.random() < 0.3}
        for event in without(reference.random_log(3), "item_id", "category", "event_type")
    ]


def has_invoice(event):
    return event["Invoice No"] in ("1", "2")


def compute_measures(sample, as_of, late):
    recent = reference.between(sample["seen"], as_of - duration("36h"), as_of)
    row = key_of(sample) | {"largest_36h": max((e["quantity"] for e in recent), default=None)}
    for window, start in [("3d", as_of - 3 * DAY), ("all", datetime.min)]:
        events = reference.between(sample["seen"], start, as_of)
        sizes, invoiced = [e["quantity"] for e in events], [e for e in events if e["Invoice No"]]
        latest = max(
            ((e["occurred_at"], late and e["available_at"], e["Invoice No"]) for e in invoiced), default=[None]
        )
        values = {
            "invoices": len({e["Invoice No"] for e in invoiced}),
            "refunds": sum((e["amount"] or 0) < 0 or e["Invoice No"] == "C3" for e in events),
            "invoiced": sum(e["gift"] or (e["amount"] or 0) > 2 for e in invoiced),
            "refund_share": fmean((e["amount"] or 0) < 0 for e in events) if events else None,
            "gifts": sum(e["gift"] for e in events),
            "mean_size": fmean(sizes) if sizes else None,
            "smallest": min((e["duration_seconds"] * 2 for e in events if has_invoice(e)), default=None),
            "spread": stdev(sizes) if len(sizes) > 1 else None,
            "latest": latest[-1],
            "since_gift": min(((as_of - e["occurred_at"]).total_seconds() for e in events if e["gift"]), default=None),
        }
        row |= {f"{name}_{window}": value for name, value in values.items()}
    return row


@pytest.mark.parametrize(
    ("late", "features_from"), [(True, "cutoff"), pytest.param(False, "last_key_event", marks=pytest.mark.slow)]
)
def test_measures_equal_the_reference_in_both_sets(pipeline, late, features_from):
    events = build_log() if late else without(build_log(), "available_at")
    settings = SETTINGS | {"key_event": "invoice not like 'C%'", "features_from": features_from}
    rows = pipeline(events, variables=EXTRA_COLUMNS, measures=MEASURES, **settings)
    for model, cutoffs in [("churn_training_set", CUTOFFS), ("churn_scoring_set", [day(70)])]:
        expected = [
            compute_measures(s, s["cutoff_at"] if features_from == "cutoff" else s["last_key"] + MICROSECOND, late)
            for s in reference.samples(events, cutoffs, "14d", has_invoice, late=late)
        ]
        assert_same_rows(rows(model), expected, KEY)

    columns = {row["column_name"]: row for row in rows("churn_training_set_columns")}
    assert {columns[name]["role"] for name in expected[0] if name not in KEY} == {"feature"}
    assert all(column["description"] for column in columns.values())
    assert columns["gifts_3d"]["description"].startswith("Gifts in the last 3 days")
    assert columns["refund_share_all"]["description"].startswith("Share of events where amount < 0 over all time")
    assert columns["largest_36h"]["time_window"] == "36h"


@pytest.mark.parametrize(
    ("measures", "words"),
    [
        (["invoices"], ["measures is ['invoices']"]),
        ({"a b": {"measure": "count"}}, ["letters, digits"]),
        ({"a": {"measure": "median", "column": "amount"}}, ["measures.a.measure has 'median'", "count_distinct"]),
        ({"a": {"measure": "count", "wher": "gift"}}, ["measures.a has 'wher'"]),
        ({"a": {"measure": "sum"}}, ["measures.a has no column"]),
        ({"a": {"measure": "count", "windows": ["7days"]}}, ["measures.a.windows has '7days'"]),
        ({"a": {"measure": "sum", "column": "quantity"}}, ["'quantity'", "trainset_activity_extra_columns"]),
        ({"a": {"measure": "count", "where": "country = 'FR'"}}, ["measures.a.where", "'country'"]),
        ({"a": {"measure": "sum", "column": "invoice"}}, ["sum of 'invoice'", "declare its kind"]),
        ({"events": {"measure": "count"}}, ["'events_3d' would be made twice"]),
    ],
)
def test_invalid_measures_are_rejected(pipeline, measures, words):
    with expect_error(*words):
        pipeline(build_log(), variables=EXTRA_COLUMNS, measures=measures, **SETTINGS)("int_churn_days")


@pytest.mark.parametrize("prefix", ["", pytest.param("dbt_", marks=pytest.mark.slow)])
def test_versioned_profiles_are_read_as_of_each_cutoff(pipeline, prefix):
    events = without(build_log(), "available_at")
    versions = [
        {
            "user_id": f"u{user}",
            "Plan Name": plan,
            "renews_on": day(start + 30).date(),
            f"{prefix}valid_from": day(start),
            f"{prefix}valid_to": end,
        }
        for user in range(20)
        for plan, start, end in [("free", 30, day(35 + user)), ("pro", 35 + user, datetime(9999, 12, 31))]
    ]

    def find_profile(sample):
        for version in versions:
            start, end = version[f"{prefix}valid_from"], version[f"{prefix}valid_to"]
            if version["user_id"] == sample["user_id"] and start < sample["cutoff_at"] <= end:
                days = (sample["cutoff_at"].date() - version["renews_on"]) / DAY
                return {"user_plan_name": version["Plan Name"], "user_renews_on_days": days}
        return {"user_plan_name": None, "user_renews_on_days": None}

    rows = pipeline(events, customers=versions, **SETTINGS)
    for model, cutoffs in [("churn_training_set", CUTOFFS), ("churn_scoring_set", [day(70)])]:
        expected = [key_of(s) | find_profile(s) for s in reference.samples(events, cutoffs, "14d")]
        assert_same_rows(rows(model), expected, KEY)
    roles = {row["column_name"]: row["role"] for row in rows("churn_training_set_columns")}
    assert {name: role for name, role in roles.items() if name.startswith("user_")} == {
        "user_id": "id",
        "user_plan_name": "feature",
        "user_renews_on": "other",
        "user_renews_on_days": "feature",
    }


def test_times_of_an_undated_profile_are_hidden_until_known_and_features_only_if_immutable(pipeline):
    events = [{"user_id": f"u{n}", "occurred_at": day(d)} for n in range(40) for d in range(0, 70 - n, 3)]
    customers = [
        {"user_id": "u0", "age": 31.0, "joined_on": date(2024, 2, 4), "last_login_at": day(49)},
        {"user_id": "u1", "age": float("nan"), "joined_on": None, "last_login_at": None},
    ]
    cutoffs = [str(day(34.5)), str(day(49)), str(day(50))]
    rows = pipeline(events, customers=customers, immutable_times="joined_on", cutoffs=cutoffs, **SETTINGS)
    profiles = sorted(rows("int_churn_profiles"), key=lambda row: (row["user_id"], row["cutoff_at"]))
    assert len(profiles) == len(rows("int_churn_samples"))
    assert [list(row.values())[2:] for row in profiles[:3]] == [
        [31.0, None, None, None],
        [31.0, date(2024, 2, 4), 15.0, None],
        [31.0, date(2024, 2, 4), 16.0, day(49)],
    ]
    assert {row["user_age"] for row in profiles if row["user_id"] != "u0"} == {None}


@pytest.mark.parametrize(
    ("customers", "settings", "words"),
    [
        ([{"user_id": "u1", "plan": plan} for plan in "ab"], {}, ["2 rows for the user 'u1'", "valid_from"]),
        ([{"user_id": "u1", "plan": plan, "valid_from": day(0)} for plan in "ab"], {}, ["two versions", "u1"]),
        ([{"user_id": "u1", "plan": "a", "valid_to": day(0)}], {}, ["valid_to but no valid_from"]),
        ([{"user_id": "u1", "id": 1}], {}, ["'user_id' would be made twice", "trainset_customers_columns"]),
        ([{"user_id": "u1", "plan": "a"}], {"immutable_times": ["plan"]}, ["immutable_times has 'plan'"]),
    ],
)
def test_invalid_customers_are_rejected(pipeline, customers, settings, words):
    events = [{"user_id": "u1", "occurred_at": day(n)} for n in range(30)]
    with expect_error(*words):
        pipeline(events, customers=customers, **SETTINGS, **settings)("int_churn_profiles")
