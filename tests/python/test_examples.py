"""Every documented example runs and returns rows, and the same rows on every engine."""

import re
import runpy
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import examples
import pytest
from examples import ROOT
from harness import assert_same_table

from trainset.examples.pages import list_documented_macros


@pytest.fixture(scope="module")
def on_duckdb(tmp_path_factory):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        yield partial(process.submit, examples.results_on_duckdb, tmp_path_factory.mktemp("duckdb"))


@pytest.mark.only("duckdb")
@pytest.mark.parametrize("page", examples.PAGES)
def test_examples_run(db, page):
    for example, _ in zip(examples.list_examples(page), examples.build(db, page), strict=True):
        rows = db.table(example.name)
        assert rows, example.sql
        if example.expected_rows:
            examples.assert_documented_rows(rows, example.expected_rows)


@pytest.mark.only("postgres", "spark")
@pytest.mark.parametrize("page", examples.PAGES)
def test_examples_give_what_duckdb_gives(db, page, on_duckdb):
    reference = on_duckdb(page)
    for actual, expected in zip(examples.results(db, page), reference.result(), strict=True):
        assert_same_table(actual, expected)


def test_every_public_macro_is_documented():
    defined = {
        name
        for file in ROOT.glob("macros/**/*.sql")
        for name in re.findall(r"{%-? macro ([a-z]\w*)\(", file.read_text())
        if "__" not in name
    }
    assert defined - {macro["name"] for macro in list_documented_macros() if macro.get("description")} == set()


@pytest.mark.only("duckdb")
def test_the_macro_reference_is_current():
    made = runpy.run_path(str(ROOT / "docs" / "macro_reference.py"))["page"]()
    assert (ROOT / "docs" / "macros.md").read_text() == made, "Run: make reference"
