"""Loads small tables, runs macros and dbt commands, and compares rows, alike on every engine."""

import io
import re
import subprocess
import time
from contextlib import chdir, contextmanager, redirect_stdout
from datetime import date, datetime
from decimal import Decimal
from unittest.mock import patch

import duckdb
import pytest
from dbt.adapters.factory import FACTORY
from dbt.cli.main import dbtRunner
from dbt_common.clients.jinja import BaseMacroGenerator, get_template
from dbt_common.events.event_manager_client import cleanup_event_logger

from trainset import scratch, warehouse
from trainset.examples.comparison import find_difference, is_same_value
from trainset.examples.pages import MACRO

TYPES = {bool: "boolean", int: "bigint", float: "double", str: "text", datetime: "timestamp", date: "date"}
# On tiny tables, compiling Java and planning again after each stage cost more than they save.
QUICK_SPARK = {
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.ui.retainedExecutions": "10",
    "spark.buffer.pageSize": "1m",  # or each task zeroes 64 MB
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "1000",
}


class ProjectMacro(BaseMacroGenerator):
    """A macro that is called as if it were in a project's macros directory."""

    __call__ = BaseMacroGenerator.call_macro

    def __init__(self, text, context):
        super().__init__(context)
        self.name, self.template = re.search(r"macro (\w+)", text)[1], get_template(text, {})

    def get_name(self):
        return self.name

    def get_template(self):
        return self.template


class Variables(dict):
    """Stands in for dbt's `var`."""

    __call__, has_var = dict.get, dict.__contains__


class Tables:
    """Tables in one schema. Subclasses say how SQL is run."""

    def load(self, name, rows, types=None):
        """Create a table from dicts. `types` gives the type of a column that its values do not show."""
        types = {column: self._type_of(rows, column) for column in (rows[0] if rows else ())} | (types or {})
        columns = ", ".join(f"{self.quote(c)} {self._get_type_name(kind)}" for c, kind in types.items())
        table = self.qualified(name)
        self.execute(f"create schema if not exists {self.schema}")
        self.execute(f"drop table if exists {table}")
        self.execute(f"create table {table} ({columns})")
        if rows:
            values = ", ".join(f"({', '.join(self._literal(row[c], types[c]) for c in types)})" for row in rows)
            self.execute(f"insert into {table} values {values}")

    def table(self, name):
        return self.rows(f"select * from {self.qualified(name)}")

    def qualified(self, name):
        return f"{self.schema}.{self.quote(name)}"

    def quote(self, name):
        mark = "`" if self.target == "spark" else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def _get_type_name(self, kind):
        if self.target == "spark":
            return {"text": "string", "timestamptz": "timestamp", "numeric": "decimal(28, 9)"}.get(kind, kind)
        return {"double": "double precision"}.get(kind, kind)

    @staticmethod
    def _type_of(rows, column):
        kinds = {TYPES[type(row[column])] for row in rows if row[column] is not None}
        return "double" if "double" in kinds else next(iter(kinds), "text")

    def _literal(self, value, kind):
        if self.target == "spark":
            text = "null" if value is None else f"string(x'{str(value).encode().hex()}')"
            return f"cast({text} as {self._get_type_name(kind)})"
        if value is None:
            return "null"
        if isinstance(value, bool | int):
            return str(value)
        return "'" + str(value).replace("'", "''") + "'"


class Database(Tables):
    """`ref('name')` in a template is the table that `load` or `build` made under that name."""

    def __init__(self, warehouse, schema):
        self.warehouse = warehouse
        self.schema = schema
        self.target = warehouse.adapter.type()
        self.on_ref = None
        if self.target == "postgres":
            warehouse.adapter.connections.get_thread_connection().handle.autocommit = True
        elif self.target == "spark":
            # dbt-spark turns ANSI mode off, whatever the profile says. Databricks SQL and a Thrift server have it on.
            warehouse.config.credentials.server_side_parameters["spark.sql.ansi.enabled"] = "true"
        self.reset()

    def reset(self):
        self.on_ref = None
        if self.target == "duckdb":
            for row in self.rows("select table_name, table_type from information_schema.tables"):
                kind = "view" if row["table_type"] == "VIEW" else "table"
                self.execute(f"drop {kind} {self.quote(row['table_name'])}")
        else:
            self.execute(f"drop schema if exists {self.schema} cascade")
            self.execute(f"create schema {self.schema}")

    def relation(self, name):
        if self.on_ref:
            self.on_ref(name)
        database = self.warehouse.config.credentials.database
        return self.warehouse.adapter.Relation.create(database, self.schema, name, type="table")

    def execute(self, sql):
        self.warehouse.execute(sql)

    def rows(self, sql):
        return [plain(row) for row in self.warehouse.rows(sql)]

    def render(self, template, **names):
        """The template may define macros, as a project would beside its models."""
        context = self.warehouse.context | names
        macros = {macro.name: macro for macro in (ProjectMacro(text, context) for text in MACRO.findall(template))}
        context |= macros
        return self.warehouse.render(MACRO.sub("", template), **names, **macros)

    def query(self, template, **names):
        """The rows of a model with this text. `names` are Jinja variables."""
        return self.rows(self.render(template, **names))

    def build(self, name, template, /, **names):
        """Create the table `name` from a model with this text."""
        sql = self.render(template, **names)
        self.execute(f"drop table if exists {self.qualified(name)}")
        self.execute(f"create table {self.qualified(name)} as {sql}")

    def rewrite(self, name, select):
        """Replaces a table's rows, as Spark cannot update or delete them. `{}` in `select` is the table."""
        self.build("rewritten", select.format(self.qualified(name)))
        self.build(name, "select * from {{ ref('rewritten') }}")


@contextmanager
def connect(directory, target):
    project = scratch.create(directory, target, settings=QUICK_SPARK if target == "spark" else None)
    with warehouse.connect(project.path, ref=lambda name: database.relation(name)) as connection:
        database = Database(connection, project.schema)
        yield database


class Project(Tables):
    """A separate dbt project. Its tables are read between dbt commands."""

    def __init__(self, scratch, session_db):
        self.scratch = scratch
        self.path, self.schema, self.target = scratch.path, scratch.schema, scratch.target
        self.dbt, self.write = self._dbt_in_process if self.target == "spark" else scratch.dbt, scratch.write
        self.set_vars, self.results = scratch.set_vars, scratch.results
        self.session = session_db

    def demo(self, *arguments):
        """Runs a dbt command of trainset's own project, with its demo, on this project's warehouse."""
        places = {"project-dir": scratch.PACKAGE, "profiles-dir": self.path, "profile": "scratch"}
        places |= {"target-path": self.path / "target", "log-path": self.path / "logs"}
        return self.dbt(*arguments, *(f"--{option}={place}" for option, place in places.items()))

    def kill_at(self, model, *arguments):
        """Runs a dbt command, and kills it without warning just after it starts this model."""
        with subprocess.Popen(
            self.scratch.command(*arguments), cwd=self.path, stdout=subprocess.PIPE, text=True
        ) as dbt:
            assert any("START" in line and f".{model} " in line for line in dbt.stdout)
            time.sleep(0.1)
            dbt.kill()

    def _dbt_in_process(self, *arguments, check=True):
        """Another process would start a Spark of its own, with other tables."""
        with (
            chdir(self.path),
            redirect_stdout(io.StringIO()) as output,
            patch.object(FACTORY, "adapters", {}),
            patch("dbt.flags.GLOBAL_FLAGS"),
        ):
            result = dbtRunner().invoke(["--no-use-colors", *arguments])
            cleanup_event_logger()
        if check and not result.success:
            raise RuntimeError(output.getvalue())
        return subprocess.CompletedProcess(arguments, int(not result.success), output.getvalue())

    @contextmanager
    def _duckdb(self):
        with duckdb.connect(self.scratch.database_file) as connection:
            yield connection.execute("set TimeZone = 'UTC'")

    def execute(self, sql):
        if self.target != "duckdb":
            return self.session.execute(sql)
        with self._duckdb() as connection:
            connection.execute(sql)

    def rows(self, sql):
        if self.target != "duckdb":
            return self.session.rows(sql)
        with self._duckdb() as connection:
            return [plain(row) for row in connection.sql(sql).to_arrow_table().to_pylist()]


def plain(row):
    return {name: float(value) if isinstance(value, Decimal) else value for name, value in row.items()}


def assert_same_rows(actual, expected, key, tolerance=1e-9):
    """Equal in any order, on the columns of `expected`. Rows are paired by the column or columns `key`."""
    keys = [key] if isinstance(key, str) else key

    def order(row):
        return [(row[k] is None, 0 if row[k] is None else row[k]) for k in keys]

    assert len(actual) == len(expected)
    for actual_row, expected_row in zip(sorted(actual, key=order), sorted(expected, key=order), strict=True):
        for column, value in expected_row.items():
            assert is_same_value(actual_row[column], value, tolerance), (
                f"{column} is {actual_row[column]!r}, not {value!r}, at { {k: expected_row[k] for k in keys} }"
            )


def assert_same_table(actual, expected):
    """The same columns in the same order, and the same rows in any order."""
    difference = find_difference(actual, expected)
    assert difference is None, difference


@contextmanager
def expect_error(*words):
    """Expects one of trainset's own errors, from Jinja or from the engine, that holds all these words."""
    with pytest.raises(Exception, match="trainset") as caught:
        yield
    # Engines quote the failing SQL, which holds the text of every guard.
    message = str(caught.value).split("\nLINE ")[0]
    for word in words:
        assert word in message
