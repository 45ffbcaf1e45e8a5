"""Each kind of change between two runs leaves incremental tables equal to a rebuild."""

import csv
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from incremental_harness import EPHEMERAL, INCREMENTAL, VIEW, IncrementalProject

pytestmark = pytest.mark.only("duckdb", "postgres")

ORDERS = "source('raw', 'orders')"
DAILY_REVENUE = """
    {{{{ trainset.incremental('ordered_on', inputs=[trainset.watch({0}, 'ordered_at', {1})]) }}}}
    select cast(ordered_at as date) as ordered_on, sum(amount) as revenue
    from {{{{ {0} }}}}
    where {{{{ trainset.needs_repair('ordered_at') }}}}
    group by 1"""
CONVERTED = """
    select id, user_id, ordered_at, loaded_at, amount * rate * {{ var('factor', 1) }} as amount
    from {{ source('raw', 'orders') }} cross join {{ source('raw', 'rates') }}"""
WATCH_ORDERS = "{{ trainset.incremental('ordered_at', [trainset.watch(source('raw', 'orders'), 'ordered_at')]) }}\n"
SELECT_ORDERS = "select * from {{ source('raw', 'orders') }}"
USER_TOTALS = "select user_id, sum(amount) as total from {{ source('raw', 'orders') }} group by user_id"
MODELS = {
    "converted_view": VIEW + CONVERTED,
    "converted_ephemeral": EPHEMERAL + CONVERTED,
    "passthrough_view": "{{ config(meta={'trainset_passthrough': true}) }}" + VIEW + CONVERTED,
    "totals_view": VIEW + USER_TOTALS,
    "totals_ephemeral": EPHEMERAL + USER_TOTALS,
} | {
    name: INCREMENTAL + sql
    for name, sql in {
        "daily": DAILY_REVENUE.format(ORDERS, "loaded_at='loaded_at', ahead='1d'"),
        "daily_of_view": DAILY_REVENUE.format("ref('converted_view')", "loaded_at='loaded_at'"),
        "daily_of_ephemeral": DAILY_REVENUE.format("ref('converted_ephemeral')", "ahead='1d'"),
        "daily_of_staged": DAILY_REVENUE.format("ref('staged')", "ahead='1d'"),
        "append_only": DAILY_REVENUE.format("ref('converted_view')", "loaded_at='loaded_at', append_only=true"),
        "staged": "{{ trainset.incremental('ordered_at', loaded_at='loaded_at') }}" + SELECT_ORDERS,
        "staged_append_only": "{{ trainset.incremental('ordered_at', loaded_at='loaded_at', append_only=true) }}"
        + SELECT_ORDERS,
        "copied": WATCH_ORDERS + SELECT_ORDERS,
        "passed_through": WATCH_ORDERS + "select * from {{ ref('passthrough_view') }}",
        "joins_view": WATCH_ORDERS + SELECT_ORDERS + " join {{ ref('totals_view') }} using (user_id)",
        "joins_ephemeral": WATCH_ORDERS + SELECT_ORDERS + " join {{ ref('totals_ephemeral') }} using (user_id)",
        "windows": """{{ trainset.window_features(ref('staged'), 'ordered_at', ref('staged'), 'ordered_at', 'user_id',
            ['2d', 'all'], {'orders': trainset.count(), 'top': trainset.max('amount')}, loaded_at='loaded_at') }}""",
        "labels": """{{ trainset.incremental('ordered_at', [trainset.watch(ref('staged'), 'ordered_at', ahead='1d')]) }}
            {{ trainset.window_labels(ref('staged'), 'ordered_at', ref('staged'), 'ordered_at', 'user_id', '1d',
                {'next_orders': trainset.count()}, max_silence='30d') }}""",
        "split_all": "{{ trainset.incremental('ordered_at', inputs=[]) }}"
        "{{ trainset.split(source('raw', 'orders'), key='id', time='ordered_at', fractions={'train': 0.5, 'test': 0.5},"
        " folds=1) }}",
    }.items()
}


@pytest.fixture(scope="module")
def project(new_project):
    return IncrementalProject(new_project, ["orders", "rates", "values_log"], MODELS)


def reset_sources(project, time_type="timestamp", time_zone="UTC"):
    project.set_time_zone(time_zone)
    project.execute(
        "drop table if exists {schema}.orders cascade",
        "drop table if exists {schema}.rates cascade",
        "create table {schema}.rates as select 2 as rate",
        "create table {schema}.orders "
        f"(id integer, user_id integer, ordered_at {time_type}, amount decimal(18, 2), loaded_at date)",
        """insert into {schema}.orders values
            (1, 1, '2024-01-05 12:00:00+00', 7, '2024-01-06'),
            (2, 1, '2024-01-12 20:00:00+00', 100, '2024-01-13'),
            (3, 2, '2024-01-13 05:00:00+00', 1, null),
            (4, 2, '2024-01-09 03:00:00+00', 5, '2024-01-13')""",
    )


def insert_order(project, ordered_at="2024-01-14 05:00:00+00", amount=10):
    project.execute(
        "insert into {schema}.orders (id, user_id, ordered_at, amount, loaded_at) "
        f"select max(id) + 1, 1, '{ordered_at}', {amount}, '2024-01-15' from {{schema}}.orders"
    )


def select_models(*names):
    return ["--select", *(f"+{name}" for name in names)]


@pytest.mark.parametrize(
    ("change", "refresh_from"),
    [
        ("set id = 9, user_id = 9, amount = 8 where id = 2", "2024-01-11 00:00:00"),
        ("set amount = 99 where id = 2", "2024-01-11 00:00:00"),
        ("set amount = 2 where loaded_at is null", "2024-01-12 00:00:00"),
    ],
)
def test_row_changed_with_same_loaded_at_is_refreshed(project, change, refresh_from):
    reset_sources(project)
    project.run(*select_models("daily"))
    project.execute("update {schema}.orders " + change)
    assert project.run(*select_models("daily")) == {"daily": refresh_from}


@pytest.mark.slow
def test_changes_behind_views_and_ephemeral_models_are_detected(project):
    selection = select_models("daily_of_view", "daily_of_ephemeral", "passed_through", "joins_view", "joins_ephemeral")
    reset_sources(project)
    project.run(*selection)
    assert set(project.run(*selection).values()) == {"unchanged"}

    insert_order(project)
    assert project.run(*selection) == {
        "daily_of_view": "2024-01-14 00:00:00",
        "daily_of_ephemeral": "2024-01-13 00:00:00",
        "passed_through": "2024-01-14 00:00:00",
        "joins_view": "rebuilt",
        "joins_ephemeral": "rebuilt",
    }
    project.execute("update {schema}.rates set rate = 3")
    assert project.run(*selection)["joins_view"] == "unchanged"
    assert project.run(*selection, "--vars", "factor: 5")["passed_through"] == "rebuilt"


@pytest.mark.slow
def test_append_only_reads_loaded_at_and_upstream_definitions(project):
    selection = select_models("append_only", "staged_append_only")
    reset_sources(project)
    project.run(*selection)
    insert_order(project)
    assert set(project.run(*selection).values()) == {"2024-01-14 00:00:00"}
    project.execute("delete from {schema}.orders where id = 4")
    assert set(project.run(*selection).values()) == {"2024-01-09 00:00:00"}
    assert project.run(*selection, "--vars", "factor: 5")["append_only"] == "rebuilt"

    project.execute("update {schema}.orders set amount = 0")
    results = project.run_dbt(*selection, "--vars", "factor: 5")
    assert results["append_only"].message == results["staged_append_only"].message == "UNCHANGED"


@pytest.mark.slow
def test_added_and_widened_columns_are_followed(project):
    selection = select_models("copied", "staged_append_only", "daily")
    reset_sources(project)
    project.run(*selection)
    project.execute("alter table {schema}.orders add column note text")
    assert project.run(*selection)["copied"] == "rebuilt"
    project.execute("alter table {schema}.orders alter column amount type decimal(18, 4)")
    insert_order(project, amount=0.0049)
    project.run(*selection)
    assert float(project.execute("select min(amount) from {schema}.staged_append_only")[0][0]) == 0.0049


@pytest.mark.slow
def test_local_dates_do_not_depend_on_the_time_zone(project):
    selection = select_models("daily", "daily_of_view")
    reset_sources(project, "timestamptz", "Asia/Tokyo")
    project.run(*selection)
    insert_order(project)
    assert "rebuilt" not in project.run(*selection).values()
    assert project.execute("select revenue from {schema}.daily where ordered_on = '2024-01-13'") == [(101,)]

    project.set_time_zone("America/Los_Angeles")
    assert set(project.run(*selection).values()) == {"rebuilt"}
    insert_order(project, "2024-01-20 03:00:00+00")
    assert "rebuilt" not in project.run(*selection).values()


@pytest.mark.slow
def test_rows_get_labels_when_the_end_of_the_log_moves(project):
    reset_sources(project)
    project.run(*select_models("labels"))
    insert_order(project, "2024-01-16 05:00:00+00")
    assert project.run(*select_models("labels"))["labels"] == "2024-01-12 00:00:00"
    assert project.execute("select count(*) from {schema}.labels") == [(4,)]


@pytest.mark.slow
def test_full_refresh_of_an_input_rebuilds_its_consumers(project):
    reset_sources(project)
    project.run(*select_models("daily_of_staged"))
    project.run("--select", "staged", "--full-refresh")
    assert project.run(*select_models("daily_of_staged")) == {"staged": "unchanged", "daily_of_staged": "rebuilt"}


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_values_that_collide_in_the_duckdb_hash_are_distinguished(project):
    changes = {
        "wide": ("decimal(38, 2)", "0", "'-0.01'"),
        "items": ("integer[]", "null", "[]"),
        "duration": ("interval", "'1 month'", "'30 days'"),
    }
    sql = "{{ trainset.incremental('day', loaded_at='day') }} select * from {{ source('raw', 'values_log') }}"
    project.write({"models/values_copy.sql": INCREMENTAL + sql})
    columns = ", ".join(f"{name} {kind} default {before}" for name, (kind, before, _) in changes.items())
    project.execute(
        f"create table values_log (day date, {columns})", "insert into values_log (day) values ('2024-01-01')"
    )
    project.run("--select", "values_copy")
    for name, (kind, _, after) in changes.items():
        # DuckDB skips an update to a value that compares equal.
        project.execute(
            f"create or replace table values_log as select * replace ({after}::{kind} as {name}) from values_log"
        )
        assert project.run("--select", "values_copy") == {"values_copy": "2024-01-01 00:00:00"}


def configure_model(project, description, column_description, **config):
    model = {"name": "copied", "description": description, "config": config}
    model["columns"] = [{"name": "amount", "description": column_description}]
    project.write({"models/copied.yml": yaml.safe_dump({"models": [model]})})
    return project.run("--select", "copied")["copied"]


def fetch_comments(project):
    if project.project.target == "duckdb":
        return project.execute(
            "select tables.comment, columns.comment from duckdb_tables() as tables "
            "join duckdb_columns() as columns using (table_name) where table_name = 'copied' and column_name = 'amount'"
        )[0]
    table = "cast('{schema}.copied' as regclass)"
    return project.execute(f"select obj_description({table}), col_description({table}, 4)")[0]


@pytest.fixture
def configured_project(project):
    reset_sources(project)
    project.run("--select", "copied")
    yield project
    project.write({"models/copied.yml": ""})


@pytest.mark.slow
def test_unchanged_run_applies_hooks_and_descriptions(configured_project):
    project = configured_project
    project.execute("create table {schema}.hook_log (name text)")
    config = {
        name: f"insert into {{{{ target.schema }}}}.hook_log values ('{name}')" for name in ("pre_hook", "post_hook")
    }
    config["persist_docs"] = {"relation": True, "columns": True}
    assert configure_model(project, "Orders.", "Euros.", **config) == "unchanged"
    assert configure_model(project, "All orders.", "Yen.", **config) == "unchanged"
    assert fetch_comments(project) == ("All orders.", "Yen.")

    assert configure_model(project, "", "Yen.", **config) == "rebuilt"
    assert fetch_comments(project) == (None, "Yen.")
    assert sorted(project.execute("select name from {schema}.hook_log")) == [("post_hook",)] * 3 + [("pre_hook",)] * 3


@pytest.mark.slow
def test_rows_loaded_by_a_pre_hook_are_refreshed(configured_project):
    hook = "update {{ target.schema }}.orders set amount = amount + 1 where id = 3"
    assert configure_model(configured_project, "", "", pre_hook=hook) == "2024-01-13 00:00:00"


@pytest.mark.slow
def test_new_index_rebuilds_the_table(configured_project):
    assert configure_model(configured_project, "", "", indexes=[{"columns": ["id"], "unique": True}]) == "rebuilt"
    insert_order(configured_project, "2024-01-13 09:00:00+00")
    assert configured_project.run("--select", "copied") == {"copied": "2024-01-13 00:00:00"}
    assert configured_project.run("--select", "copied", "--full-refresh") == {"copied": "rebuilt"}


@pytest.mark.slow
def test_refresh_inserts_by_column_name_under_a_contract(configured_project):
    project = configured_project
    types = {
        "user_id": "integer",
        "id": "integer",
        "ordered_at": "timestamp",
        "amount": "decimal(18,2)",
        "loaded_at": "date",
    }
    model = {"name": "copied", "config": {"contract": {"enforced": True}}}
    model["columns"] = [{"name": name, "data_type": data_type} for name, data_type in types.items()]
    project.write({"models/copied.yml": yaml.safe_dump({"models": [model]})})
    assert project.run_dbt("--select", "copied")["copied"].status == "success"
    insert_order(project)
    assert project.run_dbt("--select", "copied")["copied"].message == "REPAIRED from 2024-01-14 00:00:00"
    assert project.execute("select user_id from {schema}.copied where id = 5") == [(1,)]


@pytest.mark.slow
@pytest.mark.only("postgres")
def test_revoked_grant_is_removed(configured_project):
    project = configured_project
    has_grant = "select has_table_privilege('pg_monitor', '{schema}.copied', 'select')"
    for grants, expected_outcome in [({"select": []}, "unchanged"), ({}, "rebuilt")]:
        assert configure_model(project, "", "", grants={"select": ["pg_monitor"]}) == "unchanged"
        assert project.execute(has_grant) == [(True,)]
        assert configure_model(project, "", "", grants=grants) == expected_outcome
        assert project.execute(has_grant) == [(False,)]


@pytest.mark.slow
def test_whole_table_macros_reject_a_partial_refresh(project):
    calls = {
        "split": f"trainset.split({ORDERS}, key='id')",
        "class_weights": f"trainset.class_weights({ORDERS}, label='user_id')",
        "make_labels": f"trainset.make_labels({ORDERS}, 'ordered_at', 'user_id', '1d', {{'orders': trainset.count()}})",
        "fit": f"trainset.fit(trainset.recipe([trainset.standardize('amount')], split=none), {ORDERS})",
    }
    reset_sources(project)
    project.write(
        {
            f"models/rejected/calls_{name}.sql": f"{INCREMENTAL}{WATCH_ORDERS}{{{{ {call} }}}}"
            for name, call in calls.items()
        }
    )
    results = project.run_dbt("--select", "rejected")
    for name in calls:
        assert f"calls trainset.{name}, whose rows depend on the whole table" in results[f"calls_{name}"].message

    project.run("--select", "split_all")
    assert project.run("--select", "split_all") == {"split_all": "unchanged"}
    insert_order(project)
    assert project.run("--select", "split_all") == {"split_all": "rebuilt"}


@pytest.mark.slow
def test_failed_rebuild_keeps_the_table(project):
    reset_sources(project)
    project.run(*select_models("passed_through"))
    results = project.run_dbt(*select_models("passed_through"), "--vars", "factor: cast('x' || id as integer)")
    assert results["passed_through"].status == "error"
    assert project.execute("select count(*) from {schema}.passed_through") == [(4,)]


@pytest.mark.slow
def test_format_1_fingerprints_cost_one_rebuild(project):
    """The file holds the table that commit 8811226 wrote for the model `daily` on these orders."""
    with (Path(__file__).parent / "frozen" / "fingerprints_format_1.csv").open() as file:
        header, *rows = csv.reader(file)
    values = ", ".join(f"({row[0]}, '{row[1]}', {row[2]}, {row[3]}, '{row[4]}')" for row in rows)
    reset_sources(project)
    project.run("--select", "daily")
    project.execute(
        "drop table {schema}.daily__loads",
        f"create table {{schema}}.daily__loads as select * from (values {values}) as stored ({', '.join(header)})",
    )
    assert project.run_dbt("--select", "daily", "--empty")["daily"].message == "UNCHANGED"
    assert project.execute("select count(*) from {schema}.daily") == [(4,)]
    assert project.run("--select", "daily") == {"daily": "rebuilt"}
    assert project.run("--select", "daily") == {"daily": "unchanged"}


@pytest.mark.slow
def test_deferred_input_is_fingerprinted_in_production(project, tmp_path):
    reset_sources(project)
    project.run(*select_models("joins_view", "daily_of_staged"))
    project.manifest.write(str(tmp_path / "manifest.json"))
    profile_file = project.project.path / "profiles.yml"
    production_profiles = profile_file.read_text()
    profiles = yaml.safe_load(production_profiles)
    schema = project.project.schema
    profiles["scratch"]["outputs"][project.project.target]["schema"] += "_dev"
    sources = (project.project.path / "models/sources.yml").read_text().replace("{{ target.schema }}", schema)
    project.write({"profiles.yml": yaml.safe_dump(profiles), "models/sources.yml": sources})
    arguments = ["--select", "joins_view", "daily_of_staged", "--defer", "--state", str(tmp_path)]
    try:
        assert {result.status for result in project.run_dbt(*arguments).values()} == {"success"}
        project.execute("insert into {schema}.staged select * from {schema}.staged")
        results = project.run_dbt(*arguments)
    finally:
        project.write({"profiles.yml": production_profiles})
    assert results["joins_view"].message == "UNCHANGED"
    assert project.execute("select sum(revenue) from {schema}_dev.daily_of_staged") == [(226,)]


def render_time(hour):
    return "null" if hour is None else f"timestamptz '2024-01-05 00:00:00+00' + interval '{hour} hours'"


HOURS = st.integers(0, 24 * 12)
AMOUNTS = st.sampled_from(["0", "-0.01", "0.0049", "12.5", "null"])
EXISTING_ROW = st.integers(0, 7).map(
    "id = (select id from {{schema}}.orders order by (id * 5 + {}) % 8, id limit 1)".format
)
INSERT = (
    "insert into {{schema}}.orders (id, user_id, ordered_at, amount, loaded_at) "
    "select coalesce(max(id), 0) + 1, {}, {}, {}, {} from {{schema}}.orders"
)
LOAD_DATES = st.sampled_from(["date '2024-01-13'", "date '2024-01-30'", "null"])
CHANGES = st.one_of(
    st.builds(INSERT.format, st.integers(1, 3), st.integers(24 * 9, 24 * 12).map(render_time), AMOUNTS, LOAD_DATES),
    st.builds(INSERT.format, st.integers(1, 3), (HOURS | st.none()).map(render_time), AMOUNTS, LOAD_DATES),
    st.builds("update {{schema}}.orders set amount = {} where {}".format, AMOUNTS, EXISTING_ROW),
    st.builds("update {{schema}}.orders set ordered_at = {} where {}".format, HOURS.map(render_time), EXISTING_ROW),
    st.builds("delete from {{schema}}.orders where {}".format, EXISTING_ROW),
    st.sampled_from(
        [
            "update {schema}.rates set rate = rate + 1",
            "alter table {schema}.orders add column if not exists note text default 'new'",
            "alter table {schema}.orders drop column if exists note",
            "alter table {schema}.orders alter column amount type decimal(18, 4)",
            "alter table {schema}.orders alter column user_id type bigint",
        ]
    ),
)


@pytest.mark.slow
@pytest.mark.parametrize("time_zone", ["Asia/Tokyo", "America/Los_Angeles"])
@settings(
    max_examples=2,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(changes=st.lists(CHANGES, min_size=6, max_size=6, unique=True))
def test_random_changes_equal_a_rebuild(project, time_zone, changes):
    selection = select_models("daily_of_view", "daily_of_staged", "joins_ephemeral", "windows")
    reset_sources(project, "timestamptz", time_zone)
    project.run(*selection)
    for change in changes:
        project.execute("drop view {schema}.converted_view", change)  # PostgreSQL cannot alter a column under a view
        project.run(*selection)
