"""The record of a training set in a saved model, and `trainset rebuild`."""

import json
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from harness import assert_same_rows

from trainset.baseline import restore_vars
from trainset.checksums import compute_checksums

pytestmark = pytest.mark.only("duckdb")

TABLE = {
    "id": [2**60, 2**60 + 1, 3],
    "amount": [0.3, 0.0, None],
    "city": ["Lyon", None, ""],
    "day": [date(2024, 1, 1), None, date(2024, 1, 2)],
    "time": [datetime(2024, 1, 1), None, datetime(2024, 1, 2)],
    "price": [Decimal("1.50"), Decimal("2.00"), None],
    "flag": [True, False, None],
    "tags": [["a"], [], None],
}


def compute_table_checksums(order=(0, 1, 2), batch_rows=3, **columns):
    return compute_checksums(pa.table(TABLE | columns).take(list(order)).to_reader(batch_rows), ["id"])


def test_checksum_ignores_row_order_batches_and_float_rounding():
    actual = compute_table_checksums((2, 0, 1), 2, amount=[0.1 + 0.2, -1e-13, None])
    assert actual == compute_table_checksums()
    assert actual.table == "ac13f9872a455291"  # saved models hold such values


@pytest.mark.parametrize("name", list(TABLE)[1:])
def test_checksum_names_a_column_whose_values_moved_between_rows(name):
    expected, actual = compute_table_checksums(), compute_table_checksums(**{name: TABLE[name][::-1]})
    assert actual.table != expected.table
    assert [column for column in TABLE if actual.columns[column] != expected.columns[column]] == [name]


def test_restore_vars_prefers_resolved_settings_and_the_current_input():
    record = {
        "vars": {"trainset_activity": "old.csv", "trainset_churn": {"period": "auto", "seed": 1}, "a": 1, "b": 1},
        "settings": {"trainset_churn.period": "21d", "trainset_activity_columns.amount": "total"},
    }
    assert restore_vars(record, {"b": 2}) == {
        "trainset_churn": {"period": "21d", "seed": 1},
        "trainset_activity_columns": {"amount": "total"},
        "a": 1,
        "b": 2,
    }


RECIPE = "trainset.recipe(steps=[trainset.standardize('spent_14d')])"
MODELS = {
    "orders": "select * from {{ target.schema }}.raw_orders where amount > {{ var('min_amount') }}",
    "labels": """{{ trainset.make_labels(
        ref('orders'), 'ordered_at', 'user_id', '7d', {'returned': trainset.happens()}, cutoffs=3
    ) }}""",
    "features": """{{ trainset.window_features(
        ref('labels'), as_of='cutoff_at', events=ref('orders'), event_time='ordered_at', by='user_id', windows='14d',
        measures={'spent': trainset.sum('amount'), 'deliveries': trainset.count(where='delivered_at is not null')}
    ) }}""",
    "splits": "{{ trainset.split(ref('features'), key=['user_id', 'cutoff_at'], group='user_id') }}",
    "state": f"{{{{ trainset.fit({RECIPE}, ref('splits')) }}}}",
    "own_set": f"{{{{ trainset.apply({RECIPE}, ref('splits'), ref('state')) }}}}",
    "own_set_columns": "{{ trainset.describe_columns(ref('own_set'), label='returned', id=['user_id', 'cutoff_at']) }}",
}


def load_orders(project, day_count, corrected_index=None):
    """Simulated orders, each delivered 10 days later, as they are known after `day_count` days."""
    random, start = np.random.default_rng(0), datetime(2024, 1, 1)
    end, rows = start + timedelta(days=day_count), []
    for index in range(1200):
        time = start + timedelta(hours=index)
        delivered_at = time + timedelta(days=10)
        row = {"user_id": int(random.integers(100)), "amount": random.random() + (index == corrected_index)}
        rows.append(row | {"ordered_at": time, "delivered_at": delivered_at if delivered_at < end else None})
    project.load("raw_orders", [row for row in rows if row["ordered_at"] < end])


@pytest.mark.slow
def test_rebuild_reproduces_an_own_set_from_a_longer_log_and_detects_a_correction(new_project):
    project = new_project({"min_amount": 0.1}, {f"models/{name}.sql": sql for name, sql in MODELS.items()})
    scratch = project.scratch

    def run_trainset(*arguments):
        return scratch.run_command([sys.executable, "-m", "trainset", *arguments], check=False)

    load_orders(project, 40)
    project.dbt("run")
    expected = project.table("own_set")
    assert run_trainset("baseline", "own_set").returncode == 0
    record = json.loads((scratch.path / "baselines/own_set/model.json").read_text())["training_set"]
    assert sum(record["row_counts"].values()) == len(expected) and len(record["cutoffs"]) == 3
    assert record["end_of_log"].startswith("2024-02-09")

    load_orders(project, 50)
    scratch.set_vars({"min_amount": 0.5})
    project.dbt("run")
    current = project.table("own_set")
    result = run_trainset("rebuild", "own_set")
    assert result.returncode == 0 and "is the same" in result.stdout, result.stdout
    assert_same_rows(project.table("own_set_rebuilt"), expected, ["user_id", "cutoff_at"])

    load_orders(project, 50, corrected_index=500)
    result = run_trainset("rebuild", "own_set")
    assert result.returncode == 1 and "other values: spent_14d" in result.stdout, result.stdout
    assert_same_rows(project.table("own_set"), current, ["user_id", "cutoff_at"])
