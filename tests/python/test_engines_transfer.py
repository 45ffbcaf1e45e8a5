"""Reading and writing through dbt's adapter, as on a warehouse that has no faster transfer."""

import math
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from unittest.mock import patch

import pyarrow as pa
import pytest

from trainset.errors import TrainsetError
from trainset.transfer import adapter
from trainset.transfer.values import build_array

# Text that agate would read as another type, and values that a driver would round, shift or fail to escape.
VALUES = pa.table(
    {
        "n": [0, 1, 2, 3],
        "order": [2**63 - 1, -(2**63), 0, None],
        "Unit Price %": [0.1 + 0.2, 5e-324, -math.inf, None],
        "whole_floats": [1.0, 2.0, 1e22, None],
        "code": ["007", "1.50", "1e3", None],
        "word": ["null", "", "true", None],
        "date_text": ["2024-01-02", "2024-01-03", "2024-01-04", None],
        "größe": ["it's 100% {{ x }} {0}\\", 'a"b\n${c};', "-- /* 🙂", None],
        "flag": [True, False, True, None],
        "day": [date(2024, 1, 2), date(1969, 12, 31), date(9999, 12, 31), None],
        "at": [datetime(2024, 3, 10, 2, 30, 5, 6), datetime(2024, 11, 3, 4), datetime(1969, 12, 31), None],
        "vector": [[1.5, None, math.inf], [], [2.0], None],
        "tokens": [['b"c', "007", "[x], y"], [], ["null", None], None],
        "counts": [[2**60 + 1], [], [1, 2], None],
        "nothing": pa.array([None] * 4, pa.float64()),
    }
)


@pytest.fixture
def warehouse(db, monkeypatch):
    monkeypatch.setenv("TRAINSET_TRANSFER", "adapter")
    return replace(db.warehouse)


def test_values_and_types_survive_a_round_trip(warehouse):
    relation = warehouse.write("written", VALUES)
    assert warehouse.read(f"select * from {relation} order by n") == VALUES
    assert warehouse.read(f"select * from {relation} where n < 0") == VALUES.slice(0, 0)


def test_nan_long_integers_and_zoned_times_survive_a_round_trip(warehouse):
    long_id = Decimal(10**30 + 1)
    local_time = datetime(2024, 1, 1, 2, tzinfo=timezone(timedelta(hours=2)))
    relation = warehouse.write("written", pa.table({"ratio": [math.nan], "id": [long_id], "zoned": [local_time]}))
    (row,) = warehouse.rows(f"select * from {relation}")
    assert math.isnan(row["ratio"]) and row["id"] == long_id
    assert row["zoned"].replace(tzinfo=UTC) == local_time


def test_a_large_table_is_split_into_bounded_statements(warehouse):
    table = pa.table({"n": range(300), "text_value": ["x" * 100] * 300})
    with (
        patch.object(adapter, "MAX_INSERT_CHARACTERS", 10_000),
        patch.object(warehouse.transfer, "execute", wraps=warehouse.transfer.execute) as execute,
    ):
        relation = warehouse.write("written", table)
    assert max(len(call.args[0]) for call in execute.call_args_list) < 22_000  # Spark's rows are in hexadecimal
    assert warehouse.read(f"select * from {relation} order by n") == table


def test_a_rewrite_replaces_rows_and_columns(db, warehouse):
    relation = warehouse.write("written", pa.table({"other": ["a"]}))
    warehouse.write("written", pa.table({"n": [1, 2]}))
    db.execute(f"create view {db.qualified('reader')} as select * from {relation}")
    warehouse.write("written", pa.table({"n": pa.array([], pa.int64())}))
    assert db.table("reader") == [] and warehouse.schema(relation).types == [pa.int64()]


def test_a_failed_write_keeps_the_old_table(db, warehouse):
    warehouse.write("written", pa.table({"n": [1]}))
    selects = iter(["select 2 as n", "select missing_column"])
    with (
        patch.object(warehouse.transfer, "_render_selects", return_value=selects),
        pytest.raises(Exception, match="missing_column"),
    ):
        warehouse.write("written", pa.table({"n": [2, 3]}))
    assert db.table("written") == [{"n": 1}]
    tables = warehouse.adapter.list_relations_without_caching(warehouse.locate("written").without_identifier())
    assert [table.identifier for table in tables] == ["written"]


def test_a_table_of_others_is_not_overwritten(db, warehouse):
    db.load("theirs", [{"x": 1}])
    with pytest.raises(TrainsetError, match="did not write it"):
        warehouse.write("theirs", VALUES)


@pytest.mark.only("duckdb")
def test_names_stored_in_capitals_are_read_in_lower_case(db, warehouse, monkeypatch):
    db.load("things", [{"USER_ID": 1, "Mixed": 2, "TWO WORDS": 3}])
    macros = db.warehouse.context["trainset"]
    get_dialect = macros["_get_dialect"]
    monkeypatch.setitem(macros, "_get_dialect", lambda topic="base": get_dialect(topic) | {"capitals": ""})
    relation = warehouse.relation("things")
    assert warehouse.column_names(relation) == ["user_id", "Mixed", "TWO WORDS"]
    assert warehouse.rows(f"select * from {relation}") == [{"user_id": 1, "Mixed": 2, "TWO WORDS": 3}]


@pytest.mark.only("duckdb")
def test_a_null_in_a_snowflake_array_is_read():
    texts = ['[\n  "undefined",\n  undefined\n]', None]
    assert build_array(texts, pa.list_(pa.string())).to_pylist() == [["undefined", None], None]
