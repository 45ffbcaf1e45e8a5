"""Incremental models equal copies that are rebuilt in full, over a sequence of loads."""

import random
from datetime import timedelta

import pytest
from harness import assert_same_rows
from window_reference import START, random_events, random_spine

SOURCES = "sources: [{name: raw, schema: '{{ target.schema }}', tables: [{name: log}, {name: samples}, {name: tags}]}]"
MODELS = {
    "staged": """{{ trainset.incremental('at', loaded_at='arrived_at') }}
        select *, amount * {{ var('factor') }} as scaled from {{ source('raw', 'log') }}""",
    "counts": """{{ trainset.bin_counts(ref('staged@'), 'at', ref('staged@'), 'at', ['user_id', 'item'],
        {'click': trainset.outcome('clicked = 1', known_at='clicked_at')}, ['1d', 'all'], loaded_at='arrived_at') }}""",
    "measures": """{{ trainset.window_features(source('raw', 'samples'), 'at', ref('staged@'), 'at', 'user_id',
        ['3d', 'all'], {'total': trainset.sum('scaled'), 'kinds': trainset.count_distinct('item')},
        available_at='loaded_at', grain='1d', loaded_at='arrived_at') }}""",
    "tiles": """{{ trainset.daily_tiles(ref('staged@'), 'at', 'user_id',
        {'id': trainset.min('id'), 'total': trainset.sum('scaled')}, loaded_at='arrived_at') }}""",
    "next_days": """{{ trainset.incremental('at', [
            trainset.watch(source('raw', 'samples'), 'at'), trainset.watch(ref('staged@'), 'at', ahead='2d')
        ]) }}
        select samples.id, samples.at, max(tag) as tag, count(events.id) as events
        from {{ source('raw', 'samples') }} as samples
        cross join {{ ref('tag_view') }}
        left join {{ ref('staged@') }} as events on events.user_id = samples.user_id
            and events.at >= samples.at and events.at < samples.at + interval '2' day
        where {{ trainset.needs_repair('samples.at') }}
        group by samples.id, samples.at""",
}


@pytest.fixture(scope="module")
def project(new_project):
    files = {
        "models/sources.yml": SOURCES,
        "models/tag_view.sql": "{{ config(materialized='view') }} select * from {{ source('raw', 'tags') }}",
    }
    for name, sql in MODELS.items():
        files[f"models/{name}.sql"] = "{{ config(materialized=var('kind')) }}\n" + sql.replace("@", "")
        files[f"models/{name}_full.sql"] = sql.replace("@", "_full")
    return new_project({"factor": 1, "kind": "trainset_incremental"}, files)


def replace_rows(project, name, rows):
    """Replaces the rows and keeps the table, which views depend on."""
    project.load("incoming", rows)
    table, incoming = project.qualified(name), project.qualified("incoming")
    project.execute(f"create table if not exists {table} as select * from {incoming}")
    project.execute(f"truncate table {table}")
    project.execute(f"insert into {table} select * from {incoming}")


def run_and_compare(project, *arguments):
    """Asserts that each incremental model equals its rebuilt copy, and returns its outcome by name."""
    project.dbt("run", *arguments)
    for name in MODELS:
        assert_same_rows(project.table(name), project.table(f"{name}_full"), "id")
    outcomes = {name: project.results()[name]["message"].split()[0] for name in MODELS}
    return {
        name: outcome.lower() if outcome in ("REPAIRED", "UNCHANGED") else "rebuilt"
        for name, outcome in outcomes.items()
    }


def add_load_time(events, day):
    return [event | {"arrived_at": START + timedelta(days=day)} for event in events]


def build_initial_tables(project, log):
    replace_rows(project, "log", log)
    replace_rows(project, "samples", random_spine(seed=1))
    replace_rows(project, "tags", [{"tag": "a"}])
    assert set(run_and_compare(project, "--full-refresh").values()) == {"rebuilt"}


def filter_before(events, day):
    return [event for event in events if event["at"] and event["at"] < START + timedelta(days=day)]


def test_new_batch_refreshes_only_affected_rows(project):
    events = random_events(seed=0)
    early = filter_before(events, 10)
    build_initial_tables(project, add_load_time(early, 10))
    replace_rows(
        project, "log", add_load_time(early, 10) + add_load_time([event for event in events if event not in early], 16)
    )
    assert set(run_and_compare(project).values()) == {"repaired"}
    assert project.results()["counts"]["message"] == "REPAIRED from 2024-01-11 00:00:00"
    assert project.results()["next_days"]["message"] == "REPAIRED from 2024-01-09 00:00:00"


@pytest.mark.slow
def test_random_batches_equal_a_full_rebuild(project):
    rng, pending = random.Random(0), random_events(seed=1)
    log = add_load_time(filter_before(pending, 3), 3)
    pending = [event for event in pending if event not in filter_before(pending, 3)]
    build_initial_tables(project, log)
    for day, kind in [(6, "new"), (7, "empty"), (10, "new"), (11, "repeated"), (12, "removed"), (20, "backdated")]:
        if kind in ("new", "backdated"):
            batch = [event for event in pending if rng.random() < (0.9 if filter_before([event], day) else 0.02)]
            pending = [event for event in pending if event not in batch]
            log = log + add_load_time(batch, 0 if kind == "backdated" else day)
        elif kind == "repeated":
            log = log + log[-20:]
        elif kind == "removed":
            log = log[:-1]
        replace_rows(project, "log", log)
        assert run_and_compare(project)["staged"] == ("unchanged" if kind == "empty" else "repaired")


@pytest.mark.slow
def test_changed_settings_rebuild_downstream_models(project):
    build_initial_tables(project, add_load_time(random_events(seed=2), 20))

    replace_rows(project, "tags", [{"tag": "b"}])
    assert run_and_compare(project) == dict.fromkeys(MODELS, "unchanged") | {"next_days": "rebuilt"}

    # A model that ran before its input was rebuilt must be rebuilt again.
    project.dbt("run", "--select", "measures", "--vars", "factor: 2")
    assert set(run_and_compare(project, "--vars", "factor: 2").values()) == {"rebuilt"}

    project.dbt("run", "--vars", "{factor: 3, kind: table}")
    assert set(run_and_compare(project, "--vars", "factor: 2").values()) == {"rebuilt"}


@pytest.mark.slow
def test_dbt_incremental_materialization_is_rejected(project):
    build_initial_tables(project, add_load_time(random_events(seed=2), 20))
    assert "trainset_incremental" in project.dbt("run", "--vars", "kind: incremental", check=False).stdout
    assert len(project.table("staged")) == 300
