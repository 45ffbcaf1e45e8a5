"""Every dialect is complete, and the SQL for Databricks parses. tests/warehouses has BigQuery and Snowflake."""

import re
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from types import SimpleNamespace
from unittest.mock import patch

import examples
import pytest
import sqlglot
from harness import expect_error
from sqlglot import exp

from trainset import warehouse

pytestmark = pytest.mark.only("duckdb")

DIALECTS = "".join(file.read_text() for file in examples.ROOT.glob("macros/dialect/*.sql"))
TOPICS = set(re.findall(r"macro \w+__trainset_(\w+)", DIALECTS))
# Each is in Databricks' documentation or Spark's.
UNKNOWN_TO_SQLGLOT = {"conv", "get", "raise_error", "timestamp_micros", "xxhash64"}


@contextmanager
def speaking(context, adapter):
    """Dispatches as dbt would on that adapter, which need not be installed."""
    macros = context["trainset"]
    prefixes = [adapter, *(["spark"] if adapter == "databricks" else []), "default"]

    def dispatch(name, package):
        macro = next(macros[f"{prefix}__{name}"] for prefix in prefixes if f"{prefix}__{name}" in macros)
        # Ranking takes queries that other engines do not send. It is tested where it runs, on DuckDB and Spark.
        return (lambda: macro() | {"ranked": None}) if name == "trainset_recipes" else macro

    with (
        patch.object(context["adapter"], "dispatch", dispatch),
        patch.object(context["adapter"], "type", lambda: adapter),
    ):
        yield


def list_statements(context, render):
    """All SQL that a model sends to Databricks. Its queries at compile time get DuckDB's answers."""
    answers, sent, run_query = [], [], context["run_query"]
    recorded = patch.dict(context, run_query=lambda sql: answers.append(run_query(sql)) or answers[-1])
    with recorded, speaking(context, "duckdb"):
        render()

    def replay(sql):
        sent.append(sql)
        return answers[len(sent) - 1]

    # The state is DuckDB's, and `apply` might write nothing but its refusal.
    any_state = patch.dict(context["trainset"].maps[0], _find_state_error=lambda *_: None)
    with patch.dict(context, run_query=replay), speaking(context, "databricks"), any_state:
        sent.append(render())
    return sent


def find_faults(sql):
    """Why Databricks would reject this SQL. sqlglot accepts more than it does."""
    sql = re.sub(r'"\w+"\."main"\."(\w+)"', r"\1", sql)
    try:
        tree = sqlglot.parse_one(sql, read="databricks")
    except sqlglot.errors.SqlglotError as error:
        yield str(error)
        return
    code = re.sub(r"'(?:[^'\\]|\\.)*'|--.*", "''", sql)
    banned = r"::|//|\b(filter \(where|lambda|not materialized|asof|as (varchar|text|double precision))\b"
    yield from (found[0] for found in re.finditer(banned, code))
    for name in tree.find_all(exp.Identifier):
        if not name.quoted and name.name.lower() in ("anti", "minus", "semi"):
            yield f"the reserved word {name.name}"
    for function in tree.find_all(exp.Anonymous):
        if function.name.lower() not in UNKNOWN_TO_SQLGLOT:
            yield f"the function {function.name}"


def demo_faults(profiles_dir):
    with warehouse.connect(examples.ROOT, profiles_dir) as demo:
        models = [node for node in demo.nodes().values() if node.resource_type == "model"]
        return len(models), {
            (node.name, fault)
            for node in models
            for sql in list_statements(demo.context, lambda node=node: demo.render(node.raw_code))
            for fault in find_faults(sql)
        }


@pytest.mark.parametrize("adapter", ["duckdb", "postgres", "spark", "snowflake", "bigquery", "databricks"])
def test_every_engine_has_the_same_entries(db, adapter):
    macros = db.warehouse.context["trainset"]
    defaults = macros["_get_dialect_defaults"]()
    assert defaults.keys() == TOPICS
    with speaking(db.warehouse.context, adapter):
        for topic in TOPICS:
            assert macros["_get_dialect"](topic).keys() == defaults[topic].keys(), topic


def test_snowflake_columns_are_named_and_typed_as_elsewhere(db):
    context = db.warehouse.context
    described = {"USER_ID": "NUMBER(38,0)", "Price": "NUMBER(9,2)", "ORDER": "DATE", "START": "DATE"}
    columns = [SimpleNamespace(name=name, dtype=kind.split("(")[0], data_type=kind) for name, kind in described.items()]
    with speaking(context, "snowflake"), patch.object(context["adapter"], "get_columns_in_relation", lambda _: columns):
        kinds = context["trainset"]["column_kinds"](SimpleNamespace(is_cte=False))
    assert kinds == {"user_id": "integer", "Price": "float", "ORDER": "date", "START": "date"}


def test_an_unknown_adapter_is_told_what_to_implement(db):
    with (
        speaking(db.warehouse.context, "abacus"),
        expect_error("abacus__trainset_base(): fail, divide", "random(): hash"),
    ):
        db.render("{{ trainset.normalize_text('title') }}")


@pytest.mark.parametrize("sql", ["select no_such_function(a) from t", "select (a from t", "select a::int from t"])
def test_faults_are_found(sql):
    assert list(find_faults(sql))


@pytest.mark.slow
@pytest.mark.parametrize("page", examples.PAGES)
def test_examples_parse(db, page):
    found = {
        fault
        for _, model in examples.build(db, page)
        for sql in list_statements(db.warehouse.context, lambda model=model: db.render(model))
        for fault in find_faults(sql)
    }
    assert not found


@pytest.fixture(scope="module")
def built_demo(new_project):
    project = new_project()
    project.demo("build", "--exclude-resource-type", "test")
    return project


@pytest.mark.slow
def test_the_pipelines_compile_with_no_runs_of_blank_lines(built_demo):
    files = [file for file in (built_demo.path / "target/compiled").rglob("*.sql") if file.parent.name != "examples"]
    assert len(files) > 50
    assert not [file.name for file in files if re.search(r"\n\s*\n\s*\n", file.read_text().strip())]


@pytest.mark.slow
def test_the_demo_parses(built_demo):
    project = built_demo
    (project.path / "profiles.yml").write_text(
        (project.path / "profiles.yml").read_text().replace("scratch:", "trainset:", 1)
    )
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        models, found = process.submit(demo_faults, project.path).result()
    assert models > 50
    assert not found
