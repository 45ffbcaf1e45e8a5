"""dbt v2 builds the same tables as dbt 1."""

import json
import subprocess
import sys
from contextlib import chdir
from datetime import datetime

import examples
import pytest
import synthesis_models
from harness import assert_same_table

from trainset.examples.project import ExampleProject
from trainset.package import PACKAGE

pytestmark = pytest.mark.only("duckdb")


def test_package_with_no_vars_builds_nothing(new_v2_project):
    project = new_v2_project(files={"models/own.sql": "select 1 as n"})
    assert "[warning]" not in project.dbt("build").stdout
    assert list(project.results()) == ["own"]


@pytest.mark.parametrize("page", examples.PAGES)
def test_examples_equal_dbt_1(new_v2_project, new_project, db, page):
    example_project = ExampleProject()
    example_project.add_page(page, examples.PAGES[page])
    files, model_names = example_project.files, example_project.model_names[page]
    project = new_v2_project(files=files)
    project.dbt("run")
    if any("describe_columns(" in sql for sql in files.values()):
        # Roles are inherited through dbt's graph, which the `db` fixture lacks.
        reference = new_project(files=files)
        reference.dbt("run")
        expected_tables = [reference.table(name) for name in model_names]
    else:
        expected_tables = examples.results(db, page)
    for name, expected in zip(model_names, expected_tables, strict=True):
        assert_same_table(project.table(name), expected)


def test_read_input_reads_relations_and_files(new_v2_project):
    locations = {
        "from_ref": "{{ ref('events') }}",
        "from_ephemeral": "{{ ref('ephemeral_events') }}",
        "from_source": "{{ source('app', 'raw_events') }}",
        "from_table": "raw_events",
        "from_csv": "data.csv",
        "from_json": "data.jsonl",
        "from_parquet": "data.parquet",
    }
    mapping = {"user_id": "UserID", "occurred_at": "ts", "amount": "2 * price"}
    required = {"user_id": "id", "occurred_at": "timestamp", "amount": "number"}
    select = "select * from {{ source('app', 'raw_events') }}"
    project = new_v2_project(
        locations | {f"{name}_columns": mapping for name in locations},
        {f"models/{name}.sql": f"{{{{ trainset.read_input('{name}', {required}) }}}}" for name in locations}
        | {
            "models/sources.yml": "sources: [{name: app, schema: '{{ target.schema }}', tables: [{name: raw_events}]}]",
            "models/events.sql": select,
            "models/ephemeral_events.sql": "{{ config(materialized='ephemeral') }}" + select,
            "data.csv": "Export\nUser ID;TS;Price\n007;2024-03-01T13:30:00+01:00;1.5\n",
            "data.jsonl": '{"user_id": "007", "ts": 1709296200, "price": 1.5}',
        },
    )
    noon = datetime(2024, 3, 1, 12, 30)
    project.load("raw_events", [{"userid": "007", "ts": noon, "price": 1.5}])
    project.execute(f"copy {project.qualified('raw_events')} to '{project.path / 'data.parquet'}'")
    project.dbt("run")
    with chdir(project.path):
        for name in locations:
            assert project.table(name) == [{"user_id": "007", "occurred_at": noon, "amount": 3.0}], name


def test_incremental_model_rewrites_only_affected_rows(new_v2_project):
    daily = """
        {{ config(materialized='trainset_incremental') }}
        {{ trainset.incremental('sold_on', inputs=[trainset.watch(ref('staged'), 'sold_at', ahead='1d')]) }}
        select cast(sold_at as date) as sold_on, sum(amount) as revenue, uuid()::text as write_id
        from {{ ref('staged') }} where {{ trainset.needs_repair('sold_at') }} group by 1
    """
    project = new_v2_project(
        files={
            "models/sources.yml": "sources: [{name: app, schema: '{{ target.schema }}', tables: [{name: sales}]}]",
            "models/staged.sql": "{{ config(materialized='ephemeral') }} select * from {{ source('app', 'sales') }}",
            "models/daily.sql": daily,
        }
    )
    write_ids = set()

    def run_model(amounts):
        """Checks the revenues, and returns the days whose rows were written."""
        project.load("sales", [{"sold_at": datetime(2024, 3, day, 9), "amount": amounts[day]} for day in amounts])
        project.dbt("run")
        rows = project.table("daily")
        assert sorted((row["sold_on"].day, row["revenue"]) for row in rows) == list(amounts.items())
        written_days = {row["sold_on"].day for row in rows if row["write_id"] not in write_ids}
        write_ids.update(row["write_id"] for row in rows)
        return written_days

    assert run_model({1: 10, 5: 20, 9: 30}) == {1, 5, 9}
    assert run_model({1: 10, 5: 20, 9: 30}) == set()
    assert run_model({1: 10, 5: 20, 9: 30, 13: 40}) == {13}
    assert run_model({1: 10, 5: 25, 9: 30, 13: 40}) == {5, 9, 13}


def test_synthesis_edge_cases_equal_dbt_1(new_v2_project, db):
    project = new_v2_project(files={f"models/{name}.sql": sql for name, sql in synthesis_models.MODELS.items()})
    project.dbt("run")
    for name, sql in synthesis_models.MODELS.items():
        db.build(name, sql)
        actual, expected = project.table(name), db.table(name)
        if name == "plan":  # Only dbt 1 escapes non-ASCII characters in JSON.
            for row in actual + expected:
                row["learned"] = json.loads(row["learned"])
        assert_same_table(actual, expected)


def test_demo_equals_dbt_1(new_v2_project, new_project):
    actual, expected = new_v2_project(), new_project()
    actual.demo("build")
    expected.demo("build")
    assert actual.results().keys() >= {"churn_training_set", "search_training_set", "example_shop_training_set"}
    differences = {}
    for name, result in expected.results().items():
        if result["unique_id"].startswith("model."):
            try:
                assert_same_table(actual.table(name), expected.table(name))
            except AssertionError as error:
                differences[name] = str(error)
    assert not differences


def test_companion_works_in_a_v2_project_and_keeps_its_artifacts(new_v2_project):
    recipe = "trainset.recipe([trainset.standardize('events_7d'), trainset.bin_quantile('tenure_days', bins=4)])"
    files = {
        "models/state.sql": f"{{{{ trainset.fit({recipe}, ref('churn_training_set')) }}}}",
        "models/scaled.sql": f"{{{{ trainset.apply({recipe}, ref('churn_training_set'), ref('state')) }}}}",
        "models/scaled_columns.sql": "{{ trainset.describe_columns(ref('scaled'), label='churned') }}",
    }
    settings = {
        "trainset_activity": str(PACKAGE / "seeds" / "demo_activity.csv"),
        # No label window has closed at the only training cutoff.
        "trainset_churn": {"windows": ["7d"], "cutoffs": 3, "split": "time"},
    }
    project = new_v2_project(settings, files)
    project.dbt("run")
    target = project.path / "target"

    def read_artifacts():
        paths = (path for path in target.rglob("*") if path.relative_to(target).parts[0] not in ("site", "trainset"))
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def run_trainset(*arguments):
        command = [sys.executable, "-m", "trainset", *arguments]
        completed = subprocess.run(command, cwd=project.path, text=True, capture_output=True)
        assert completed.returncode == 0, completed.stdout + completed.stderr
        return completed.stdout

    artifacts = read_artifacts()
    assert "and so unused: last_category_churn_rate." in run_trainset("baseline", "scaled")
    assert "No leak found" in run_trainset("audit", "scaled", "--cutoffs", "1")
    run_trainset("export", "scaled")
    run_trainset("docs")
    assert (target / "site" / "index.html").is_file()
    assert artifacts and read_artifacts() == artifacts
    project.dbt("run", "--select", "scaled")
