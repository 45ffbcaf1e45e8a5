"""Builds the models of a dbt project on DuckDB, and on stand-ins for warehouses that tests cannot reach.

dbt stays connected to DuckDB. While a model is rendered for another engine, its adapter dispatches as that engine's
does, and sends queries and column look-ups to the stand-in. Every model becomes a table.
"""

import re
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from unittest.mock import patch

from dbt.adapters.contracts.connection import AdapterResponse
from dbt.clients.jinja import get_rendered
from dbt.context.providers import BaseDatabaseWrapper, generate_runtime_model_context
from dbt_common.clients.agate_helper import table_from_data_flat
from harness import plain

from trainset.examples.comparison import find_difference


class UnsupportedQueryError(Exception):
    """A stand-in found the query valid, and cannot execute it. DuckDB's result is used in its place."""

    def __init__(self, column_names):
        self.column_names = column_names


@dataclass
class Build:
    """What a model sent to one engine."""

    statements: list[str] = field(default_factory=list)  # its queries at compile time, and then its own SQL
    answers: list = field(default_factory=list)  # on DuckDB, the results of those queries
    is_executed: bool = True


class ModelBuilder:
    """Builds each model at most once on each engine. `templates` replaces the code of nodes, such as seeds."""

    def __init__(self, warehouse, templates=None):
        self.warehouse, self.nodes, self.templates = warehouse, warehouse.nodes(), templates or {}
        self.builds = {}

    def build(self, engine, name):
        """Builds the model `name` and its ancestors, on DuckDB and then on `engine`."""
        for node in self.warehouse.list_upstream_nodes(self.nodes[name]):
            try:
                if ("duckdb", node.name) not in self.builds:
                    self.builds["duckdb", node.name] = self._build_on_duckdb(node)
                if (engine.name, node.name) not in self.builds:
                    self.builds[engine.name, node.name] = self._build_on_stand_in(engine, node)
            except Exception as error:
                error.add_note(f"while building {node.name}")
                raise
        return self.builds[engine.name, name]

    def read_duckdb_table(self, name):
        return [plain(row) for row in self.warehouse.rows(f"select * from {self.warehouse.locate(name)}")]

    def assert_equals_duckdb(self, engine, names):
        differences = [
            f"{name}: {difference}"
            for name in names
            if self.build(engine, name).is_executed
            and (difference := find_difference(engine.read_table(name), self.read_duckdb_table(name), engine.name))
        ]
        assert not differences, "\n".join(differences)

    def _render(self, node):
        context = generate_runtime_model_context(node, self.warehouse.config, self.warehouse.manifest)
        context["flags"].WHICH = "build"
        context["dbt"]["current_timestamp"] = lambda: "current_timestamp"  # each adapter has its own macro
        return get_rendered(self.templates.get(node.name, node.raw_code), context, node)

    def _build_on_duckdb(self, node):
        build, execute = Build(), self.warehouse.adapter.execute

        def execute_and_record(sql, *arguments, **options):
            response, table = execute(sql, *arguments, **options)
            build.answers.append(table)
            return response, table

        with patch.object(self.warehouse.adapter, "execute", execute_and_record):
            build.statements.append(self._render(node))
        self.warehouse.execute(f"create table {self.warehouse.locate(node.name)} as {build.statements[-1]}")
        return build

    def _build_on_stand_in(self, engine, node):
        build, answers = Build(), list(self.builds["duckdb", node.name].answers)

        def pop_duckdb_answer(column_names):
            signatures = [compute_signature(table.column_names) for table in answers]
            signature = compute_signature(column_names)
            return answers.pop(signatures.index(signature)) if signature in signatures else None

        def execute(sql, **_):
            build.statements.append(sql)
            try:
                names, rows = engine.run_query(sql)
                pop_duckdb_answer(names)
            except UnsupportedQueryError as error:
                names, rows = error.column_names, pop_duckdb_answer(error.column_names).rows
            table = table_from_data_flat([dict(zip(names, row, strict=True)) for row in rows], names)
            return AdapterResponse("OK"), table

        with emulate(self.warehouse.adapter, engine, execute):
            build.statements.append(self._render(node))
        try:
            engine.create_table(node.name, build.statements[-1])
        except UnsupportedQueryError as error:
            build.is_executed = False
            types = [row["column_type"] for row in self.warehouse.rows(f"describe {self.warehouse.locate(node.name)}")]
            rows = self.read_duckdb_table(node.name)
            rows = [row | {"text_value": engine.name} if row.get("statistic") == "engine" else row for row in rows]
            engine.import_table(node.name, error.column_names, types, rows)
        return build


def compute_signature(column_names):
    """DuckDB divides a wide scan into parallel ones, which changes only the numbers in its column names."""
    return [re.sub("^scan_[0-9_]+$", "scan", name.lower()) for name in column_names]


@contextmanager
def emulate(adapter, engine, execute):
    """Makes `adapter` stand for `engine`."""

    class Relation(adapter.Relation):
        def render(self):
            return engine.render_table_name(self.identifier)

    def get_relation(database, schema, identifier):
        return Relation.create(database, schema, identifier, "table") if engine.list_columns(identifier) else None

    replacements = {
        "type": lambda: engine.name,
        "Relation": Relation,
        "execute": execute,
        "get_relation": get_relation,
        "get_columns_in_relation": lambda relation: engine.list_columns(relation.identifier),
        "quote": lambda name: engine.quote_mark + name + engine.quote_mark,
    }
    prefixes = [engine.name, "default"]
    with ExitStack() as stack:
        for name, replacement in replacements.items():
            stack.enter_context(patch.object(adapter, name, replacement))
        stack.enter_context(patch.dict(adapter.Column.TYPE_LABELS, STRING="STRING"))
        stack.enter_context(patch.object(BaseDatabaseWrapper, "_get_adapter_macro_prefixes", lambda _: prefixes))
        yield
