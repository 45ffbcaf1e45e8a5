"""Every documented example gives DuckDB's rows as BigQuery's SQL and as Snowflake's."""

import random
import re

import pytest
from emulation import ModelBuilder

from trainset import scratch, warehouse
from trainset.examples.pages import read_pages, render_rows
from trainset.examples.project import build_example_project

PAGES = read_pages()
# The shared input tables derive from 200 numbers. The evaluator's time is quadratic in rows, so it gets 64 of them.
NUMBERS = render_rows([{"n": number} for number in sorted(random.Random(0).sample(range(200), 64))])


@pytest.fixture(scope="module")
def example_project(request):
    """Only the pages of the selected tests, since dbt parses every model."""
    selected = {item.callspec.params.get("page") for item in request.session.items if hasattr(item, "callspec")}
    return build_example_project({page: text for page, text in PAGES.items() if page in selected})


@pytest.fixture(scope="module")
def builder(example_project, tmp_path_factory):
    project = scratch.create(tmp_path_factory.mktemp("examples"))
    project.write(example_project.files)
    with warehouse.connect(project.path) as connection:
        names = [name for name in connection.nodes() if re.fullmatch(r"page\d+_numbers", name)]
        yield ModelBuilder(connection, dict.fromkeys(names, NUMBERS))


@pytest.mark.parametrize("page", PAGES)
def test_examples_equal_duckdb(builder, example_project, engine, page):
    builder.assert_equals_duckdb(engine, example_project.model_names[page])
