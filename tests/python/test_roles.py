"""Roles are declared by the macro or model that makes a column, and inherited through dbt's graph."""

import json
import subprocess
import sys

import churn_reference as reference
import pytest
from harness import expect_error

IDS = "id=['user_id', 'cutoff_at']"
MODELS = {
    "log": "select * from {{ target.schema }}.raw_log where user_id is not null",
    "customers": "select user_id, count(*) as buys from {{ ref('log') }} group by user_id",
    "labels": """{{ config(meta={'owner': 'analytics'}) }}
        {% set measures = {
            'spent': trainset.sum('amount'), 'Buys': trainset.count(where="event_type = 'buy'"),
            'amount': trainset.max('amount')
        } %}
        {{ trainset.make_labels(ref('log'), 'occurred_at', 'user_id', '7d', measures, gap='1d') }}""",
    "anchored": """{{ config(materialized='ephemeral') }}
        {{ trainset.churn_by_anchor(ref('log'), 'occurred_at', 'user_id', '7d') }}""",
    # `log` has a column `amount` too, but it is an input of `labels`.
    "base": """select labels.*, days_silent, 1 as tenure, 2 as position_shown, 3 as outcome_a, 'x' as city
        from {{ ref('labels') }} as labels inner join {{ ref('anchored') }} as anchored using (user_id)
        where labels.user_id in (select user_id from {{ ref('log') }})
        {{ config(meta={'trainset_role_outcome_*': 'other'}) }}""",
    "base_columns": f"""{{{{ trainset.describe_columns(
        ref('base'), label='spent', {IDS}, feature='city',
        position='position_shown', group='user_id', windows={{'tenure': '30d'}},
        descriptions={{'tenure': 'Static text.', 'city': 'Text from data.' if execute else ''}}
    ) }}}}""",
    "extended": "select *, case when spent > 0 then 4 end as mine, 'train' as split from {{ ref('base') }}",
    "extended_columns": "{{ trainset.describe_columns(ref('extended')) }}",
    "undescribed": "select *, row_number() over () as row_id from {{ ref('extended') }}",
    "relabelled": "select * from {{ ref('base') }}",
    "relabelled_columns": """{{ trainset.describe_columns(
        ref('relabelled'), label='amount', feature='days_silent', group=false, position=false
    ) }}""",
    "narrowed": "select user_id, cutoff_at, spent from {{ ref('labels') }}",
    "reused": "select n.*, buys from {{ ref('narrowed') }} as n join {{ ref('customers') }} as c using (user_id)",
    "reused_columns": "{{ trainset.describe_columns(ref('reused'), label='spent') }}",
    "ambiguous": """select user_id, spent, c.buys
        from {{ ref('labels') }} as l join {{ ref('customers') }} as c using (user_id)""",
    "ambiguous_columns": "{{ trainset.describe_columns(ref('ambiguous'), label='spent') }}",
    "graded": """select amount, 1 as size,
        {{ trainset.click_label('amount') }} as grade, {{ trainset.effective_click('amount') }} as is_effective
        from {{ ref('log') }}""",
    "graded_columns": "{{ trainset.describe_columns(ref('graded'), label='grade', other='is_effective') }}",
    "regraded_columns": "{{ trainset.describe_columns(ref('regraded'), label='grade') }}",
    "constant": """{{ trainset.make_labels(
        ref('log'), 'occurred_at', 'user_id', '7d', {'never': trainset.happens("event_type = 'misspelt'")}
    ) }}""",
    "constant_columns": """{{ config(materialized='view') }}
        {{ trainset.describe_columns(ref('constant'), label='never') }}""",
    "constant_split": "{{ trainset.split(ref('constant'), ['user_id', 'cutoff_at']) }}",
    "computed": """{% set measures = {'spent': trainset.sum('amount')} %}
        {% do measures.update({'spent_books': trainset.count()}) if execute %}
        {{ trainset.make_labels(ref('log'), 'occurred_at', 'user_id', '7d', measures) }}""",
    "genes": "select user_id, amount as copy_number from {{ ref('log') }}",
    "genes_sampled": "select *, false as is_synthetic from {{ ref('genes') }}",
    "genes_sampled_columns": "{{ trainset.describe_columns(ref('genes_sampled')) }}",
    "sourced_columns": "{{ trainset.describe_columns(source('raw', 'raw_log')) }}",
}
MODELS["regraded"] = MODELS["graded"]
MODELS["computed_declared"] = "{{ config(meta={'trainset_role_spent_*': 'label'}) }}" + MODELS["computed"]
SOURCES = """
sources:
  - name: raw
    schema: "{{ target.schema }}"
    tables: [{name: raw_log, config: {meta: {trainset_role_amount: other}}}]
"""
ERRORS = {
    "ambiguous_columns": ["'buys' may come from labels", "customers", "feature='buys'"],
    "regraded_columns": ["regraded computes 2 label expressions", "is_effective", "other="],
    "constant_columns": ["'never' is 0 on all"],
    "constant_split": ["'never' is 0 on all", "leave it out of data"],
    "computed": ["'spent_books' was not known", "trainset_role_spent_books"],
}


@pytest.fixture(scope="module")
def project(new_project):
    """Built twice: first without `base_columns`, then whole, after an edit that dbt parses partially."""
    files = {f"models/{name}.sql": sql for name, sql in MODELS.items()}
    project = new_project({}, files | {"models/sources.yml": SOURCES})
    project.load("raw_log", reference.random_log(0), {"user_id": "text", "occurred_at": "timestamp"})
    project.dbt("run", "--select", "+extended_columns")
    project.first_columns = read_columns(project, "extended")
    project.write({"models/extended.sql": MODELS["extended"] + " where 1 = 1"})
    project.output = project.dbt("run", "--threads", "1", check=False).stdout
    return project


def read_columns(project, model):
    return {row["column_name"].lower(): row for row in project.table(f"{model}_columns")}


def select_roles(columns, role):
    return {name for name, row in columns.items() if row["role"] == role}


@pytest.mark.slow
def test_a_set_inherits_roles_whether_or_not_the_upstream_columns_model_is_built(project):
    for columns in (project.first_columns, read_columns(project, "extended")):
        assert select_roles(columns, "label") == {"spent"}
        assert select_roles(columns, "id") == {"user_id", "cutoff_at"}
        assert select_roles(columns, "other") == {"buys", "amount", "days_silent", "position_shown", "outcome_a"}
        assert select_roles(columns, "feature") == {"tenure", "city", "mine"}
        assert [name for name, row in columns.items() if row["is_group"]] == ["user_id"]
        assert [name for name, row in columns.items() if row["is_position"]] == ["position_shown"]
        assert (columns["spent"]["time_window"], columns["tenure"]["time_window"]) == (f"{8 * 86400}s", "30d")
        assert columns["tenure"]["description"] == "Static text."
    assert columns["city"]["description"] == "Text from data."
    assert "days_silent (anchored)" in project.output


@pytest.mark.slow
def test_arguments_override_inherited_declarations(project):
    columns = read_columns(project, "relabelled")
    assert [columns[name]["role"] for name in ("amount", "spent", "days_silent")] == ["label", "other", "feature"]
    assert not any(row["is_group"] or row["is_position"] for row in columns.values())


@pytest.mark.slow
def test_an_unrelated_column_of_the_same_name_stays_a_feature(project):
    assert select_roles(read_columns(project, "reused"), "feature") == {"buys"}
    assert select_roles(read_columns(project, "genes_sampled"), "feature") == {"copy_number"}


@pytest.mark.slow
def test_label_expressions_and_sources_declare_outcomes(project):
    assert select_roles(read_columns(project, "graded"), "feature") == {"size"}
    assert read_columns(project, "sourced")["amount"]["role"] == "other"


@pytest.mark.slow
@pytest.mark.parametrize("model", ERRORS)
def test_a_build_fails_where_a_role_is_unknown_or_a_label_is_constant(project, model):
    results = project.results()
    assert {name for name, result in results.items() if result["status"] != "success"} == set(ERRORS)
    assert all(words in results[model]["message"] for words in ERRORS[model])


@pytest.mark.slow
@pytest.mark.only("duckdb")
def test_impute_reads_no_inherited_label_or_outcome(project):
    script = (
        "from trainset.learn.impute import impute; from trainset.project import find_project\n"
        "with find_project().connect() as warehouse: impute(warehouse, 'undescribed', 'row_id', 'mine')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=project.path, check=True)
    state = {row["entry"]: json.loads(row["json"]) for row in project.table("undescribed_imputed_state")}
    assert set(state["inputs"]) == {"mine", "tenure", "city"}


def test_describe_columns_flags_position_and_propensity(db):
    db.load("rows", [{"shown": 1, "seen": 0.5, "x": 2, "city": "Lyon"}])
    rows = db.query("{{ trainset.describe_columns(ref('rows'), position='shown', propensity='seen') }}")
    flags = {row["column_name"]: (row["role"], row["is_position"], row["is_propensity"]) for row in rows}
    assert flags["shown"] == ("other", True, False)
    assert flags["seen"] == ("other", False, True)
    assert flags["x"] == ("feature", False, False)
    with expect_error("position", "city", "integer"):
        db.query("{{ trainset.describe_columns(ref('rows'), position='city') }}")


def test_describe_columns_rejects_an_invalid_window_or_group(db):
    db.load("rows", [{"id": 1, "x": 2}])
    with expect_error("windows['x']", "7days"):
        db.query("{{ trainset.describe_columns(ref('rows'), windows={'x': '7days'}) }}")
    with expect_error("group", "query_id"):
        db.query("{{ trainset.describe_columns(ref('rows'), group='query_id') }}")
