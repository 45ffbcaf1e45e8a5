"""`trainset verify-engine` builds the examples on a project's warehouse, and leaves nothing there."""

import re
import sys

import pytest

from trainset.examples.comparison import find_difference
from trainset.examples.project import build_example_project

PAGE = """
```sql
{% macro get_factor() %}FACTOR{% endmacro %}
select n * {{ get_factor() }} as product from {{ ref('numbers') }}
```
"""


def test_pages_share_input_tables_but_not_macros():
    project = build_example_project({"a": PAGE.replace("FACTOR", "2"), "b": PAGE.replace("FACTOR", "3")})
    assert sorted(project.files) == [
        *("macros/get_factor.sql", "macros/page1_get_factor.sql"),
        *("models/page0_example.sql", "models/page0_numbers.sql", "models/page1_example.sql"),
    ]
    assert "page1_get_factor() }} as product from {{ ref('page0_numbers')" in project.files["models/page1_example.sql"]


@pytest.mark.parametrize(
    ("actual", "engine", "difference"),
    [
        ([{"n": 2, "x": None}, {"n": 1, "x": 0.5 + 1e-12}], None, None),
        ([{"n": 2, "x": []}, {"n": 1, "x": 0.5}], "bigquery", None),
        ([{"n": 2, "x": []}, {"n": 1, "x": 0.5}], None, "x is [], expected None, in the row that starts 2, None"),
        ([{"n": 2, "x": None}, {"n": 1, "x": 0.6}], None, "x is 0.6, expected 0.5, in the row that starts 1, 0.5"),
        ([{"n": 2}, {"n": 1}], None, "the columns ['n'], expected ['n', 'x']"),
        ([], None, "0 rows, expected 2"),
    ],
)
def test_find_difference(actual, engine, difference):
    assert find_difference(actual, [{"n": 1, "x": 0.5}, {"n": 2, "x": None}], engine) == difference


@pytest.mark.slow
@pytest.mark.only("duckdb", "postgres")
def test_verify_engine_compares_models_and_drops_its_schema(new_project):
    project = new_project()
    completed = project.scratch.run_command([sys.executable, "-m", "trainset", "verify-engine", "join_as_of"])
    assert re.search(r"([1-9]\d*) of \1 models equal DuckDB's", completed.stdout)
    assert not project.rows("select 1 from information_schema.schemata where schema_name like 'trainset_scratch%'")
