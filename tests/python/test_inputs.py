from datetime import date, datetime

import pytest
from harness import Variables, assert_same_table, expect_error
from input_fixtures import NOON, OPTIONAL, REQUIRED, read, tokyo_time_zone
from search_harness import LOGS, load_pipeline
from test_search import SMALL, build_dirty_logs

__all__ = ["read", "tokyo_time_zone"]  # fixtures

duckdb_only = pytest.mark.only("duckdb")


@pytest.fixture
def convert(db, read):
    """A table's column of values, read as one kind."""

    def convert(kind, values, sql_type=None, mapping=None, **options):
        db.load("events", [{"n": n, "v": v} for n, v in enumerate(values)], {"v": sql_type} if sql_type else None)
        rows = read("events", {"v": mapping or "v"}, {"n": "integer", "v": kind}, {}, **options)
        return [row["v"] for row in sorted(rows, key=lambda row: row["n"])]

    return convert


def test_table_is_read_with_mapped_and_optional_columns(db, read):
    db.load("events", [{"Customer": 7, "Occurred At": NOON, "n": 2, "price": 1.5, "note": "x"}])
    rows = read(f"{db.schema}.events", {"user_id": "customer", "amount": "n * price"})
    assert rows == [{"user_id": "7", "occurred_at": NOON, "amount": 3.0}]


def test_others_keeps_columns_that_are_not_mapped_to_null(db, read):
    db.load("events", [{"id": 7, "occurred_at": NOON, "age": 30, "amount": 1, "secret": "x"}])
    rows = read(db.relation("events"), {"user_id": "id", "amount": None, "secret": None}, others=True)
    assert rows == [{"user_id": "7", "occurred_at": NOON, "age": 30}]


def test_missing_column_error_lists_the_columns_and_the_var(db, read):
    db.load("events", [{"customer": 7, "occurred_at": NOON}])
    with expect_error("'user_id'", "customer, occurred_at", "events_columns"):
        read("events")
    with expect_error("'price'", "{amount: ...}"):
        read("events", {"user_id": "customer", "amount": "price"})
    with expect_error("'qty'", "customer, occurred_at"):
        read("events", {"user_id": "customer", "amount": "1.5 * customer * qty"})
    with expect_error("'ammount'", "amount"):
        read("events", {"ammount": "1"})


def test_an_input_that_is_not_built_compiles_with_the_mapped_columns(db, monkeypatch):
    variables = {"events": f"{db.schema}.later", "events_columns": {"amount": "price"}}
    monkeypatch.setitem(db.warehouse.context, "var", Variables(variables))
    sql = db.render("{{ trainset.read_input('events', a, b) }}", a=REQUIRED, b=OPTIONAL)
    db.load("later", [{"user_id": 17850.0, "occurred_at": NOON, "price": 2, "event_type": "buy"}])
    assert db.rows(sql) == [{"user_id": "17850", "occurred_at": NOON, "amount": 2.0}]


def test_settings_override_only_the_keys_named(db, monkeypatch):
    monkeypatch.setitem(db.warehouse.context, "var", {"good": {"a": 5}, "typo": {"c": 5}, "flat": "5"}.get)
    call = "{{ trainset.settings(name, {'a': 1, 'b': 2}) }}"
    assert db.render(call, name="good") == "{'a': 5, 'b': 2}"
    with expect_error("typo", "'c'", "a, b"):
        db.render(call, name="typo")
    with expect_error("flat", "dict"):
        db.render(call, name="flat")
    monkeypatch.setitem(db.warehouse.context, "execute", False)
    assert db.render(call, name="typo") == db.render(call, name="flat") == "{'a': 1, 'b': 2}"


def test_input_var_disables_the_demo_seeds_of_its_pipeline(db, monkeypatch):
    call = "{% for x in ['activity', 'searches', 'items'] %}{{ trainset.input_is_set('trainset_' ~ x) }} {% endfor %}"
    assert db.render(call).split() == ["False", "False", "False"]
    monkeypatch.setitem(db.warehouse.context, "project_name", "trainset")
    assert db.render(call).split() == ["True", "True", "True"]
    monkeypatch.setitem(db.warehouse.context, "var", Variables(trainset_searches="raw.searches"))
    assert db.render(call).split() == ["True", "True", "False"]


@pytest.mark.parametrize("value", [None, ""])
def test_null_var_is_rejected_unless_allowed(db, monkeypatch, value):
    monkeypatch.setitem(db.warehouse.context, "var", Variables(events=value))
    call = "{{ trainset.read_input('events', required, allow_null=allow_null) }}"
    with expect_error("events is null or empty", "remove the var"):
        db.render(call, required=REQUIRED, allow_null=False)
    db.build("staged", call, required=REQUIRED, allow_null=True)
    assert db.rows(f"select user_id, occurred_at from {db.qualified('staged')}") == []


@duckdb_only
@pytest.mark.slow
def test_null_optional_search_inputs_equal_unset_ones(db, monkeypatch):
    logs = {name: rows for name, rows in build_dirty_logs().items() if name in LOGS}
    expected = load_pipeline(db, monkeypatch, logs, **SMALL)("search_training_set")
    fetch_model = load_pipeline(db, monkeypatch, logs, **SMALL)
    for name in ["items", "users", "candidates"]:
        monkeypatch.setitem(db.warehouse.config.cli_vars, f"trainset_{name}", None)
    assert_same_table(fetch_model("search_training_set"), expected)
    assert fetch_model("search_scoring_set") == []


def test_ids_keep_their_identity(convert):
    big = 2**53
    assert convert("id", [big, big + 1, None]) == [str(big), str(big + 1), None]
    assert convert("id", [17850.0, 1e15, 1.5, float("nan")]) == ["17850", "1000000000000000", "1.5", None]
    assert convert("id", [str(big + 1), "12.00"], "decimal(22, 2)") == [str(big + 1), "12"]
    kept = ["00123", "123", "1.10", "01.0", "1e5", "NA", "null"]
    assert convert("id", [*kept, "17850.0", ""]) == [*kept, "17850", None]


@pytest.mark.parametrize("rounded", [2.0**53, "1.23457E+15"])
def test_rounded_id_is_rejected(convert, rounded):
    with expect_error("rounded", "as text"):
        convert("id", [rounded])


@pytest.mark.parametrize("mapping", [None, "coalesce(v, v)"])
def test_times_are_utc_in_any_session_time_zone(convert, tokyo_time_zone, mapping):
    spellings = ["2024-03-01 12:30", "2024-03-01T12:30:00Z", "2024-03-01 14:30:00+02:00", "2024-03-01T07:00:00-0530"]
    spellings += ["1709296200", "1709296200000", "2024-03-01 12:30:00 UTC"]
    assert convert("timestamp", spellings, mapping=mapping) == [NOON] * len(spellings)
    assert convert("timestamp", ["2024-03-01 14:30:00+02"], "timestamptz", mapping) == [NOON]
    assert convert("timestamp", [NOON.replace(microsecond=1)], mapping=mapping) == [NOON.replace(microsecond=1)]
    assert convert("timestamp", [1709296200 * 1000**n for n in range(4)], mapping=mapping) == [NOON] * 4


@duckdb_only
def test_common_time_formats_are_parsed(convert, tokyo_time_zone):
    spellings = ["2024/03/01 12:30", "2024/3/1 14:30:00 +02:00", "1 Mar 2024 12:30", "March 1, 2024 12:30 PM"]
    spellings += ["01-MAR-24 12:30:00", "Fri, 01 Mar 2024 12:00:00 -0030", " 2024-03-01 12:30:00.000 "]
    spellings += ["2024-03-01 1:30:00 pm +01", "2024.03.01 12:30 GMT", "2024-03-01 12:30\u202fPM"]
    assert convert("timestamp", spellings) == [NOON] * len(spellings)
    assert convert("timestamp", ["2024-03-01 12:00:00 AM"]) == [datetime(2024, 3, 1)]
    assert convert("timestamp", ["20240301123000", "20240301T123000Z"]) == [NOON] * 2
    assert convert("timestamp", ["24-03-01 12:30", "24/Mar/01 12:30"], date_order="ymd") == [NOON] * 2
    assert (
        convert("timestamp", ["01/03/2024 12:30", "1.3.24 12:30", "2024/03/01 12:30"], date_order="dmy") == [NOON] * 3
    )
    assert convert("timestamp", ["3/1/2024 12:30 PM", "03-01-24 12:30"], date_order="mdy") == [NOON] * 2


@duckdb_only
@pytest.mark.parametrize(
    "value",
    ["01/03/2024", "01/03/24", "01-03-24 10:00", "45352.5", "2024-02-30", "2024-03-01 10:00 CST", "infinity", "0"],
)
def test_ambiguous_time_is_rejected(convert, value):
    with expect_error(f"v has '{value}'", "date_order"):
        convert("timestamp", [value])


@pytest.mark.parametrize("value", ["2024011310", 2024011310, "2401131030", "20240230"])
def test_read_input_rejects_digits_that_are_no_certain_time(convert, value):
    with expect_error(f"v has '{value}'", "ambiguous"):
        convert("timestamp", [value])


@pytest.mark.parametrize("mapping", [None, "coalesce(v, v)"])
@pytest.mark.parametrize("value", [date(1997, 1, 1), "1997-01-01", "19970101", 19970101, 19970101.0])
def test_date_only_column_stays_a_date(convert, tokyo_time_zone, value, mapping):
    assert convert("timestamp", [value, None], mapping=mapping) == [date(1997, 1, 1), None]


def test_bare_date_among_timestamps_is_the_end_of_its_day(convert, tokyo_time_zone):
    expected = [datetime(2024, 3, 1, 23, 59, 59, 999999), NOON]
    assert convert("timestamp", ["2024-03-01", "2024-03-01 12:30"]) == expected
    assert convert("timestamp", [20240301, 1709296200]) == expected
    with expect_error("v has '2024-03-01 12:30'", "not a date"):
        convert("date", ["2024-03-01", "2024-03-01 12:30"])


def test_window_does_not_count_a_bare_date_before_its_day_ends(db, read):
    db.load("events", [{"user_id": 1, "occurred_at": day} for day in ["2024-02-29", "2024-03-01"]])
    db.load("samples", [{"user_id": "1", "as_of": NOON}])
    read("events")
    db.build("staged", "{{ trainset.read_input('events', required) }}", required=REQUIRED)
    (row,) = db.query(
        "{{ trainset.window_features(spine=ref('samples'), as_of='as_of', events=ref('staged'),"
        " event_time='occurred_at', by='user_id', windows=['7d'], measures={'events': trainset.count()}) }}"
    )
    assert row["events_7d"] == 1


def test_mapping_may_hold_a_comment_and_a_line_break(convert):
    assert convert("text", ["a\nb"], mapping="replace(v, '\n', ' ') -- one line") == ["a b"]


def test_numbers_and_booleans(convert):
    assert convert("number", [" 1.5", "1e3", "-.5", "", "n/a", "NaN", None]) == [
        1.5,
        1000,
        -0.5,
        None,
        None,
        None,
        None,
    ]
    assert convert("integer", ["12", "12.0"]) == [12, 12]
    assert convert("boolean", ["TRUE", "yes", "1", " No", "0", ""]) == [True, True, True, False, False, None]
    assert convert("boolean", [1, 0]) == convert("boolean", [True, False]) == [True, False]
    assert convert("number", ["\u22122.5", "(1,200.5)", "2.5-"], decimal_mark=".") == [-2.5, -1200.5, -2.5]
    german = ["1.234,5", "1\u00a0234,5 €", "-12,5", "1.500"]
    assert convert("number", german, decimal_mark=",", units="€") == [1234.5, 1234.5, -12.5, 1500]
    assert convert("number", ["$1,234.5", "-$2", "US$3"], decimal_mark=".", units=["$", "US$"]) == [1234.5, -2, 3]


@pytest.mark.parametrize(
    ("kind", "value", "options", "advice"),
    [
        ("number", "12,5", {}, "decimal_mark"),
        ("number", "1,234", {"units": "$"}, "decimal_mark"),
        ("number", "12.5", {"decimal_mark": ","}, "decimal_mark"),
        ("number", "0,125", {"decimal_mark": "."}, "decimal_mark"),
        ("number", "£5", {}, "units"),
        ("number", "inf", {}, "not a number"),
        ("integer", "1.6", {}, "whole"),
        ("boolean", "maybe", {}, "yes"),
    ],
)
def test_invalid_value_error_names_the_value_and_the_setting(convert, kind, value, options, advice):
    with expect_error(f"v has '{value}'", advice):
        convert(kind, [value], **options)


@pytest.mark.only("postgres")
def test_only_duckdb_reads_files(read):
    with expect_error("data/events.csv", "only DuckDB"):
        read("data/events.csv")


def test_sources_and_refs_in_vars_reach_the_graph(new_project):
    call = "{{{{ trainset.read_input('{}', {{'user_id': 'id'}}, {{'amount': 'number'}}) }}}}".format
    project = new_project(
        {"from_source": "{{ source('app', 'events') }}", "from_model": "{{ ref('doubled') }}"}
        | {"from_model_columns": {"amount": "twice"}},
        {
            "models/sources.yml": "sources: [{name: app, schema: '{{ target.schema }}', tables: [{name: events}]}]",
            "models/doubled.sql": "{{ config(materialized='ephemeral') }}"
            " select user_id, 2 * amount as twice from {{ source('app', 'events') }}",
            "models/a.sql": call("from_source"),
            "models/b.sql": call("from_model"),
        },
    )
    project.load("events", [{"user_id": 17850.0, "amount": 2}])
    project.dbt("run", "--select", "source:app.events+")
    assert project.table("a") == [{"user_id": "17850", "amount": 2.0}]
    assert project.table("b") == [{"user_id": "17850", "amount": 4.0}]
