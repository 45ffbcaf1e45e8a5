"""The companion's commands through dbt's adapter: forced on PostgreSQL, and over Spark's Thrift server."""

import os
import random
import sys
from datetime import datetime, timedelta

import pyarrow.parquet
import pytest
from harness import assert_same_rows

pytestmark = pytest.mark.only("postgres", "spark")

FILES = {
    "models/sources.yml": "sources: [{name: raw, schema: '{{ target.schema }}', tables: [{name: visits}]}]",
    "models/features.sql": """
        select *, sum(amount) over (partition by user_id) as lifetime_amount
        from ({{ trainset.window_features(
            source('raw', 'visits'), 'seen_at', source('raw', 'visits'), 'seen_at', 'user_id', ['7d'],
            {'visits': trainset.count()}
        ) }}) as counted""",
    "models/samples.sql": "{{ trainset.split(ref('features'), key='visit_id', time='seen_at') }}",
    "models/samples_columns.sql": """{{ trainset.describe_columns(
        ref('samples'), label='bought', id=['visit_id', 'user_id'], other='seen_at'
    ) }}""",
}
# One process, since each would spend seconds on imports.
SCRIPT = """
import pyarrow.parquet, trainset
from trainset.cli import main

pyarrow.parquet.write_table(trainset.load("samples")["train"].other, "loaded.parquet")
for command in ["export samples", "baseline samples", "docs", "audit samples --cutoffs 1"]:
    try:
        main(command.split())
    except SystemExit as stop:
        print(command.split()[0], "exited with", stop.code)
"""


def simulate_visits():
    generator = random.Random(0)
    for index in range(400):
        amount = generator.random()
        yield {
            "visit_id": f"{index:04}",
            "user_id": index % 20,
            "seen_at": datetime(2024, 2, 20) + timedelta(hours=3 * index, microseconds=index),
            "zip_code": generator.choice(["007", "7", "null", None]),
            "amount": amount,
            "bought": int(amount + generator.random() > 1),
        }


@pytest.fixture(scope="module")
def project(new_project, target):
    if target == "spark" and "TRAINSET_THRIFT_PORT" not in os.environ:
        pytest.skip("run with: make test-spark-cluster")
    project = new_project(files=FILES)
    project.session.warehouse.write(f"{project.schema}.visits", pyarrow.Table.from_pylist(list(simulate_visits())))
    project.dbt("run")
    return project


@pytest.fixture(scope="module")
def output(project):
    return project.scratch.run_command([sys.executable, "-c", SCRIPT], True, {"TRAINSET_TRANSFER": "adapter"}).stdout


def test_load_keeps_text_ids_and_times(project, output):
    loaded = pyarrow.parquet.read_table(project.path / "loaded.parquet").to_pylist()
    expected = [{name: visit[name] for name in ("visit_id", "seen_at")} for visit in simulate_visits()]
    assert len(loaded) > 200
    assert_same_rows(loaded, expected[: len(loaded)], "visit_id")


def test_export_writes_every_row(project, output):
    assert "export exited with 0" in output, output
    exported = []
    for file in (project.path / "exports" / "samples").glob("*/labels.parquet"):
        parts = (pyarrow.parquet.read_table(part).to_pylist() for part in (file, file.with_name("features.parquet")))
        exported += [labels | features for labels, features in zip(*parts, strict=True)]
    assert_same_rows(exported, list(simulate_visits()), "visit_id", tolerance=0)


def test_baseline_writes_predictions(project, output):
    assert "baseline exited with 0" in output, output
    predictions = project.table("samples_predictions")
    assert {row["visit_id"] for row in predictions} <= {visit["visit_id"] for visit in simulate_visits()}
    assert len(predictions) > 50


def test_docs_reviews_the_training_set(project, output):
    assert "docs exited with 0" in output and "400 rows" in output, output
    assert (project.path / "target" / "site" / "index.html").exists()


def test_audit_finds_only_the_leaking_feature(output):
    report = output.partition("docs exited with")[2]
    assert "audit exited with 1" in report and "lifetime_amount" in report and "visits_7d" not in report, output
