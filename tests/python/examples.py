"""Builds the documented examples on a test's connection. `trainset.examples.pages` has their conventions."""

import json
import re
from datetime import datetime
from functools import cache

from harness import connect

from trainset.examples import pages
from trainset.examples.pages import CELL_TYPES
from trainset.examples.pages import INPUT_TABLE as INPUT_TABLE
from trainset.examples.pages import TABLE as TABLE
from trainset.examples.pages import parse_table as parse_table
from trainset.package import PACKAGE

ROOT = PACKAGE
PAGES = pages.read_pages()


def list_examples(page):
    return pages.list_examples(PAGES[page])


def get_table_sql(page, name):
    return pages.get_table_sql(PAGES[page], name)


def assert_documented_rows(actual, expected):
    """`expected` is a page's table: all rows in any order, and any of the columns."""

    def is_match(value, text):
        if isinstance(value, float) and re.fullmatch(CELL_TYPES["double"], text):
            return abs(value - float(text)) <= 0.5 * 10 ** -len(text.partition(".")[2]) + 1e-12
        if isinstance(value, datetime):
            return text != "null" and value.replace(tzinfo=None) == datetime.fromisoformat(text)
        return text == (json.dumps(value) if value is None or isinstance(value, bool | list) else str(value))

    unmatched = [{column: row[column] for column in expected[0]} for row in actual]
    for row in expected:
        found = next((other for other in unmatched if all(is_match(other[c], row[c]) for c in row)), None)
        assert found is not None, f"the documented row {row} is not among {unmatched}"
        unmatched.remove(found)
    assert not unmatched, f"the page omits the rows {unmatched}"


def build(db, page):
    """Builds each model of the page in turn, and yields its name and Jinja."""
    built = set()

    def build_on_demand(name):
        if name not in built:
            built.add(name)
            db.build(name, get_table_sql(page, name))

    db.on_ref = build_on_demand
    for example in list_examples(page):
        db.build(example.name, example.macros + example.sql)
        built.add(example.name)
        yield example.name, example.macros + example.sql


def results(db, page):
    return [db.table(name) for name, _ in build(db, page)]


@cache
def _duckdb(directory):
    connection = connect(directory, "duckdb")
    return connection.__enter__(), connection


def results_on_duckdb(directory, page):
    """dbt allows one adapter in a process, so call this in another, which keeps its connection to the end."""
    db, _ = _duckdb(directory)
    db.reset()
    return results(db, page)
