"""A team's project: custom schemas and aliases, no quoting, contracts, grants, unit tests, --defer and --empty.

Every command runs under --warn-error. The commands run once, in order, and each test checks what one of them left.
"""

import json
import shutil
import sys
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
import yaml
from harness import assert_same_table

from trainset.package import PACKAGE

pytestmark = [pytest.mark.slow, pytest.mark.only("duckdb", "postgres")]

EVENTS = [
    {"id": n, "user_id": n % 7, "color": "rgb"[n % 3], "amount": n % 5, "seen_at": datetime(2024, 1, 1) + timedelta(n)}
    for n in range(60)
]
PIPELINE_INPUTS = {"activity": "user_id", "searches": "search_id", "impressions": "search_id", "clicks": "search_id"}
RECIPE = "trainset.recipe([trainset.one_hot('color'), trainset.standardize('amount')])"
FILES = {
    "macros/names.sql": """
        {% macro generate_schema_name(name, node) %}{{ target.schema }}_{{ target.name }}{% endmacro %}
        {% macro generate_alias_name(name, node) -%}
            {#- On PostgreSQL, dbt's unit tests, incremental models and --defer miss an unquoted name in capitals. -#}
            {{ target.name if node.name in ['events', 'frozen', 'applied'] else target.name | upper }}_{{ node.name }}
        {%- endmacro %}""",
    "models/events.sql": "select * from {{ source('raw', 'events') }}",
    "models/labels.sql": """{{ trainset.window_labels(
        ref('events'), 'seen_at', ref('events'), 'seen_at', 'user_id', '10d',
        {'spend': trainset.sum('amount')}, gap='1d'
    ) }}""",
    "models/samples.sql": "{{ trainset.split(ref('labels'), key='id') }}",
    "models/counts.sql": """{{ config(materialized='trainset_incremental') }}
        {{ trainset.incremental('seen_at', inputs=trainset.watch(ref('events'), 'seen_at')) }}
        select id, seen_at, cast(events_30d as bigint) as events_30d
        from ({{ trainset.window_features(
            ref('events'), 'seen_at', ref('events'), 'seen_at', 'user_id', ['30d'], {'events': trainset.count()}
        ) }}) as features""",
    "models/state.sql": "{{ trainset.fit(" + RECIPE + ", ref('samples')) }}",
    "models/frozen.sql": "{{ trainset.fit(" + RECIPE + ", ref('samples'), frozen=true) }}",
    "models/applied.sql": "{{ trainset.apply(" + RECIPE + ", ref('samples'), ref('frozen')) }}",
    "models/applied_columns.sql": "{{ trainset.describe_columns(ref('applied'), id='id') }}",
}
COUNTS_TEST = {
    "name": "counts_earlier_events",
    "model": "counts",
    "given": [
        {"input": "ref('events')", "rows": [{"id": n, "user_id": 1, "seen_at": f"2024-01-0{n}"} for n in (1, 2)]}
    ],
    "expect": {"rows": [{"id": 1, "events_30d": 0}, {"id": 2, "events_30d": 1}]},
}
FIT_TEST = {
    "name": "fits",
    "model": "state",
    "given": [{"input": "ref('samples')", "rows": []}],
    "expect": {"rows": []},
}


def configure_project(project):
    """Both pipelines run on DuckDB. On PostgreSQL only their first model does, under --empty."""
    project.load("events", EVENTS)
    variables = {f"trainset_{name}": f"{{{{ source('raw', '{name}') }}}}" for name in PIPELINE_INPUTS}
    for name, key in PIPELINE_INPUTS.items() if project.target == "duckdb" else ():
        seed = PACKAGE / "seeds" / f"demo_{name}.csv"
        project.execute(f"create table {name} as select * from '{seed}' where {key} % 4 = 0")
    project.set_vars(variables)

    grants = {"grants": {"select": ["pg_monitor"]}} if project.target == "postgres" else {}
    types = {"id": "bigint", "seen_at": "timestamp", "events_30d": "bigint"}
    tables = [{"name": name} for name in ["events", *PIPELINE_INPUTS]]
    properties = {
        "sources": [{"name": "raw", "schema": project.schema, "tables": tables}],
        "models": [
            {
                "name": "counts",
                "config": {"contract": {"enforced": True}, **grants},
                "columns": [{"name": name, "data_type": data_type} for name, data_type in types.items()],
            },
            {"name": "frozen", "config": grants},
        ],
        "unit_tests": [COUNTS_TEST, FIT_TEST],
    }
    profiles = yaml.safe_load((project.path / "profiles.yml").read_text())
    output = profiles["scratch"]["outputs"][project.target]
    settings = (project.path / "dbt_project.yml").read_text()
    project.write(
        {
            "models/properties.yml": json.dumps(properties),
            "profiles.yml": json.dumps({"scratch": {"target": "prod", "outputs": {"prod": output, "dev": output}}}),
            "dbt_project.yml": settings + "quoting: {schema: false, identifier: false}\n",
        }
    )


@pytest.fixture(scope="module")
def history(new_project, tmp_path_factory):
    project = new_project(files=FILES)
    configure_project(project)
    has_pipelines = project.target == "duckdb"
    models = ["counts", "frozen", "applied", "applied_columns"]
    models += ["churn_training_set", "churn_training_set_columns", "search_training_set_columns"] * has_pipelines

    def run_dbt(command, *arguments, target="prod", tables=models):
        (project.path / "target" / "run_results.json").unlink(missing_ok=True)
        output = project.dbt(command, "--warn-error", f"--target={target}", *arguments, check=False).stdout
        assert (project.path / "target" / "run_results.json").exists(), output
        report = json.loads((project.path / "target" / "run_results.json").read_text())
        results = {result["unique_id"].split(".", 2)[2]: result for result in report["results"]}
        errors = {name: result["message"] for name, result in results.items() if result["status"] in ("error", "fail")}
        schema = f"{project.schema}_{target}"
        rows = {name: project.rows(f"select * from {schema}.{target}_{name}") for name in tables if not errors}
        return SimpleNamespace(results=results, errors=errors, rows=rows)

    excluded = ["--exclude", "fits", *["package:trainset"] * (not has_pipelines)]
    steps = SimpleNamespace(project=project, build=run_dbt("build", *excluded))
    assert not steps.build.errors, steps.build.errors
    state = tmp_path_factory.mktemp("state")
    shutil.copy(project.path / "target" / "manifest.json", state)
    script = "import trainset; split = trainset.load('applied')['train']; print(*split.features.column_names)"
    steps.load = project.scratch.run_command([sys.executable, "-c", script], False, {"TRAINSET_TRANSFER": "adapter"})

    deferred = [name for name in models if name != "frozen"]
    steps.defer = run_dbt("run", "--defer", f"--state={state}", "--select", *deferred, target="dev", tables=deferred)
    steps.empty = run_dbt("build", "--empty", *excluded)
    steps.rerun = run_dbt("run", "--select", "+counts", "+applied")
    rejected = ["state", "frozen", *["stg_churn_activity"] * (not has_pipelines)]
    steps.reject = run_dbt("build", "--empty", "--full-refresh", "--select", *rejected)
    return steps


def test_a_unit_test_of_window_features_passes(history):
    assert history.build.results["counts.counts_earlier_events"]["status"] == "pass"


def test_load_follows_custom_names(history):
    assert {"color_r", "amount"} <= set(history.load.stdout.split()), history.load.stdout
    assert "spend" not in history.load.stdout


def test_deferred_models_equal_production(history):
    assert not history.defer.errors
    for name, rows in history.defer.rows.items():
        assert_same_table(rows, history.build.rows[name])
    assert {row["column_name"]: row["role"] for row in history.defer.rows["applied_columns"]}["spend"] == "label"


def test_empty_keeps_incremental_tables_and_frozen_states(history):
    assert not history.empty.errors
    assert history.empty.rows["applied"] == []
    for name in ("counts", "frozen"):
        assert_same_table(history.empty.rows[name], history.build.rows[name])


def test_the_run_after_empty_restores_every_row(history):
    assert history.rerun.results["counts"]["message"] == "UNCHANGED"
    assert_same_table(history.rerun.rows["applied"], history.build.rows["applied"])


def test_empty_with_full_refresh_rejects_a_frozen_state(history):
    assert "would replace the frozen state" in history.reject.errors["frozen"]
    rows = history.project.rows(f"select * from {history.project.schema}_prod.prod_frozen")
    assert_same_table(rows, history.build.rows["frozen"])


def test_a_unit_test_of_fit_names_the_cause(history):
    assert "a dbt unit test replaces data with a CTE" in history.reject.errors["state.fits"]


@pytest.mark.only("postgres")
def test_a_pipeline_under_empty_names_the_cause_on_postgres(history):
    assert "cannot run under --empty on postgres" in history.reject.errors["stg_churn_activity"]


@pytest.mark.only("postgres")
@pytest.mark.parametrize("table", ["counts", "counts__loads", "frozen"])
def test_grants_are_applied(history, table):
    name = f"{history.project.schema}_prod.prod_{table}"
    assert history.project.rows(f"select has_table_privilege('pg_monitor', '{name}', 'select') as can_read")[0][
        "can_read"
    ]
