"""The record of the churn pipeline's settings, and the values that a deployed model pins."""

import json
from functools import reduce

import churn_reference as reference
import pytest
from churn_harness import KEY, pipeline, without
from churn_reference import day
from harness import assert_same_rows

__all__ = ["pipeline"]  # fixtures
AUTO = {"period": "auto", "period_method": "quantile", "cutoffs": 2, "max_silence": "9d", "windows": ["7d"]}


@pytest.mark.slow
def test_recorded_settings_rebuild_the_same_set_from_a_longer_log(pipeline):
    events = reference.random_log(9, users=60)
    customers = [{"user_id": "u1", "Plan Name": "pro", "age": 31}]
    rows = pipeline(
        [e for e in events if e["occurred_at"] and e["occurred_at"] < day(60)],
        customers=customers,
        variables={"trainset_activity_extra_columns": {"minutes": "duration_seconds / 60"}},
        measures={"top": {"measure": "max", "column": "minutes"}, "big": {"measure": "count", "where": "amount > 2"}},
        **AUTO,
    )
    expected, variables = rows("churn_training_set"), {}
    for row in rows("churn_feature_settings"):
        *parents, key = row["setting"].split(".")
        reduce(lambda parent, name: parent.setdefault(name, {}), parents, variables)[key] = json.loads(
            row["setting_value"]
        )
    assert variables["trainset_churn"]["observed_until"].startswith("2024-02-29 00:00:00")
    # Unmapped columns are recorded too, so that a pin detects a later mapping.
    assert variables["trainset_customers_columns"] == {name: name for name in customers[0]}

    events += [events[0] | {"user_id": "u1", "occurred_at": day(65), "event_type": "new"}]
    rebuilt = pipeline(events, customers=customers, variables=variables)("churn_training_set")
    assert list(rebuilt[0]) == list(expected[0])
    assert_same_rows(rebuilt, expected, KEY)


def test_pins_replace_automatic_settings_only(pipeline, db, monkeypatch):
    pinned = {"trainset_churn.period": '"5d"', "trainset_churn.event_types": '["view"]'}
    meta = {"trainset_pins": {"model.trainset.churn_feature_settings": {"settings": pinned}}}
    node = {"name": "churn_scores", "resource_type": "model", "config": {"meta": meta}}
    monkeypatch.setitem(db.warehouse.context, "graph", {"nodes": {"model.shop.churn_scores": node}, "sources": {}})

    def fetch_pinned_values(rows):
        values = {
            row["setting"]: row["setting_value"] for row in rows("churn_feature_settings") if row["defines_features"]
        }
        return [values[name] for name in pinned]

    events = reference.random_log(9, users=60)
    rows = pipeline(events, **AUTO)
    assert fetch_pinned_values(rows) == list(pinned.values())
    assert [row["period_days"] for row in rows("churn_period_choice") if row["is_chosen"]] == [5]
    assert fetch_pinned_values(pipeline(events, period="1w", event_types=["buy"])) == ['"7d"', '["buy"]']


def test_event_types_are_not_pinned_for_a_log_without_event_type(pipeline):
    rows = pipeline(without(reference.random_log(9, users=60), "event_type"), period="7d", cutoffs=2, max_silence="9d")
    defines_features = {row["setting"]: row["defines_features"] for row in rows("churn_feature_settings")}
    assert defines_features["trainset_churn.period"] and not defines_features["trainset_churn.event_types"]
