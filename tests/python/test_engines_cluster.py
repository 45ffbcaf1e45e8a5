"""Both pipelines and the companion on a Spark cluster, through its Thrift server. Run under `.ci/with-spark`."""

import os
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from harness import Project, assert_same_table

from trainset import scratch

pytestmark = [
    pytest.mark.only("spark"),
    pytest.mark.skipif("TRAINSET_THRIFT_PORT" not in os.environ, reason="run with: make test-spark-cluster"),
]

# The demo's simulated seeds, with what real logs hold. `n` is the row number. Under ANSI mode, a cast or a division
# fails on these values unless it is guarded. Times come as text, dates, instants and times with no zone, and span the
# hour that the session's zone skips on 2024-03-10.
DIRTY_TEXT = """case n % 23 when 0 then null when 1 then '' when 2 then '15" it''s \\ ${{x}} größe' else {0} end"""
DIRTY_NUMBER = """case n % 19 when 0 then 'NA' when 1 then '' when 2 then ' 0 ' when 3 then '-2.5' when 4 then '3e10'
    else {0} end"""
DIRTY_TIME = """case n % 11
    when 0 then replace({0}, ' ', 'T') || 'Z'
    when 1 then {0} || '+02:00'
    when 2 then cast(epoch_ms(cast({0} as timestamp)) as varchar)
    when 3 then {0}[:10]
    when 4 then replace({0}[:10], '-', '')
    when 5 then {0}[:16]
    else {0} end"""
INPUTS = {
    "activity": f"""
        select
            user_id || if(n % 7 = 0, '.0', '') as user_id,
            case when occurred_at like '2024-03-10%' then '2024-03-10 02:30:00'
                else {DIRTY_TIME.format("occurred_at")} end as occurred_at,
            {DIRTY_TEXT.format("event_type")} as event_type,
            item_id,
            {DIRTY_TEXT.format("category")} as category,
            {DIRTY_NUMBER.format("amount")} as amount,
            {DIRTY_NUMBER.format("duration_seconds")} as duration_seconds
        from seed where cast(user_id as integer) % 3 = 0""",
    "searches": f"""
        select
            cast(search_id as bigint) as search_id,
            user_id,
            cast(searched_at || 'Z' as timestamptz) as searched_at,
            {DIRTY_TEXT.format("query")} as query,
            {DIRTY_TEXT.format("query_category")} as query_category
        from seed where cast(user_id as integer) % 10 = 1""",
    "impressions": f"""
        select
            search_id,
            item_id,
            position || if(n % 5 = 0, '.0', '') as position,
            {DIRTY_NUMBER.format("shown_price")} as shown_price
        from seed where cast(search_id as bigint) in (select search_id from searches)""",
    "clicks": f"""
        select
            search_id,
            item_id,
            cast(clicked_at as timestamp) as clicked_at,
            {DIRTY_NUMBER.format("dwell_seconds")} as dwell_seconds,
            case n % 9 when 0 then 'N/A' when 1 then ' No' else disliked end as disliked
        from seed where cast(search_id as bigint) in (select search_id from searches)""",
    "actions": f"""
        select item_id, user_id, {DIRTY_TIME.format("acted_at")} as acted_at, action
        from seed where cast(user_id as integer) % 10 = 1""",
    "items": f"""
        select
            item_id,
            {DIRTY_TEXT.format("title")} as title,
            {DIRTY_TEXT.format("category")} as category,
            cast(cast(published_at as timestamp) as date) as published_at,
            case n % 13 when 0 then 'nan'::double else cast(quality as double) end as quality,
            {DIRTY_NUMBER.format("price")} as price
        from seed""",
    "users": f"select user_id, {DIRTY_TEXT.format('country')} as country, cast(age as integer) as age from seed",
}
# Spark's time goes into planning, which grows with the number of windows. Search candidates would plan each feature
# model a second time, so that input is left out.
SETTINGS = {
    "trainset_churn": {"windows": ["7d", "all"], "half_lives": ["7d"]},
    "trainset_search": {"windows": ["7d"]},
    "trainset_impressions_extra_columns": ["shown_price"],
}


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("inputs")
    with duckdb.connect() as connection:
        for name, query in INPUTS.items():
            seed = f"read_csv('{scratch.PACKAGE}/seeds/demo_{name}.csv', all_varchar = true)"
            connection.execute(f"create or replace table seed as select *, row_number() over () as n from {seed}")
            connection.execute(f"create table {name} as {query}; copy {name} to '{directory}/{name}.parquet'")
    return directory


@pytest.fixture(scope="module")
def projects(new_project, input_directory, tmp_path_factory):
    """The same project, built on the cluster and on DuckDB."""

    def build(project):
        project.execute(f"create schema if not exists {project.schema}")
        for name in INPUTS:
            file = input_directory / f"{name}.parquet"
            rows = f"parquet.`{file}`" if project.target == "spark" else f"'{file}'"
            project.execute(f"create table {project.qualified(name)} as select * from {rows}")
        project.set_vars(SETTINGS | {f"trainset_{name}": f"{project.schema}.{name}" for name in INPUTS})
        project.dbt("run", "--threads=2")

    cluster, reference = new_project(), Project(scratch.create(tmp_path_factory.mktemp("duckdb")), None)
    with ThreadPoolExecutor(1) as thread:
        built = thread.submit(build, reference)
        build(cluster)
        built.result()
    return cluster, reference


def test_the_server_is_in_ansi_mode_and_not_in_utc(db):
    assert db.rows("select current_timezone() as zone") == [{"zone": "America/St_Johns"}]
    with pytest.raises(Exception, match="CAST_INVALID_INPUT"):
        db.rows("select cast('NA' as double) as amount")


@pytest.mark.parametrize("pipeline", ["churn", "search"])
def test_pipeline_on_dirty_inputs_equals_duckdb(projects, pipeline):
    cluster, reference = projects
    names = [name for name in reference.results() if name.startswith(pipeline)]
    assert reference.table(f"{pipeline}_training_set")
    differences = {}
    for name in names:
        try:
            assert_same_table(cluster.table(name), reference.table(name))
        except AssertionError as error:
            differences[name] = str(error)[:500]
    assert not differences, "\n".join(map(str, differences.items()))
