"""Both pipelines make the same tables as on DuckDB."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow.csv
import pyarrow.parquet
import pytest
from harness import Project, assert_same_table

from trainset import scratch

pytestmark = pytest.mark.only("postgres", "spark")

USUAL_SPARK = {
    "spark.sql.codegen.wholeStage": "true",
    "spark.sql.codegen.factoryMode": "FALLBACK",
    "spark.sql.adaptive.enabled": "true",
    "spark.sql.constraintPropagation.enabled": "true",
}
RETAIL = {
    "user_id": "CustomerID",
    "occurred_at": "InvoiceDate",
    "amount": "quantity * unitprice",
    "item_id": "StockCode",
    "category": "Country",
}


@pytest.fixture
def projects(new_project, tmp_path, request):
    """The public data sets get Spark's own settings, which the other tests turn off."""
    return new_project(settings=USUAL_SPARK if "shared_data" in request.fixturenames else None), Project(
        scratch.create(tmp_path), None
    )


def assert_same_models(projects, build):
    """Every model that `build` makes, but for the staging and intermediate ones that these rest on."""
    ours, duckdb = projects
    with ThreadPoolExecutor(1) as thread:
        built = thread.submit(build, duckdb)
        build(ours)
        built.result()
    names = [name for name, result in duckdb.results().items() if result["unique_id"].startswith("model.")]
    compared = [name for name in names if not name.startswith(("stg_", "int_"))]
    assert any(name.endswith("_training_set") and duckdb.table(name) for name in compared)
    differing = {}
    for name in compared:
        try:
            assert_same_table(ours.table(name), duckdb.table(name))
        except AssertionError as error:
            differing[name] = str(error)
    assert not differing, differing


def load(project, name, table):
    """An Arrow table as a table of the warehouse, with lower-case column names."""
    table = table.rename_columns([column.lower() for column in table.column_names])
    if project.target == "postgres":
        project.session.warehouse.write(f"{project.schema}.{name}", table)
        return
    file = project.path / f"{name}.parquet"
    pyarrow.parquet.write_table(table, file, coerce_timestamps="us")
    rows = f"parquet.`{file}`" if project.target == "spark" else f"'{file}'"
    project.execute(f"create schema if not exists {project.schema}")
    project.execute(f"create table {project.qualified(name)} as select * from {rows}")


def test_the_demo(projects, request):
    left_out = [] if request.config.getoption("--slow") else ["--exclude", "path:models/examples"]
    assert_same_models(projects, lambda project: project.demo("build", *left_out))


@pytest.mark.slow
def test_churn_on_online_retail(projects, shared_data):
    lines = pyarrow.parquet.read_table(shared_data / "online_retail" / "online_retail.parquet")

    def build(project):
        load(project, "lines", lines)
        project.set_vars({"trainset_activity": f"{project.schema}.lines", "trainset_activity_columns": RETAIL})
        project.dbt("build")

    assert_same_models(projects, build)


@pytest.mark.slow
def test_search_on_trec_sessions(projects, shared_data):
    names = ["searches", "impressions", "clicks", "items"]

    def build(project):
        for name in names:
            load(project, name, pyarrow.csv.read_csv(shared_data / "trec_session_2013" / f"{name}.csv"))
        project.set_vars({f"trainset_{name}": f"{project.schema}.{name}" for name in names})
        project.dbt("build")

    assert_same_models(projects, build)
