"""Compiles a model's call of `apply` or `serve_bin_counts` for an in-memory DuckDB."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import duckdb
import pyarrow as pa
from dbt.clients.jinja import get_rendered
from dbt.context.providers import generate_runtime_model_context
from dbt_common.exceptions import CompilationError

from trainset.errors import TrainsetError, format_error_line
from trainset.project import find_project
from trainset.serving.conversion import convert_array, widen_type
from trainset.serving.executor import connect, get_duckdb_types
from trainset.serving.transform import Definition, Transform
from trainset.warehouse import Warehouse

SAMPLE_ROW_COUNT = 1000
SINGLE_ROW_COUNT = 5
TOLERANCE = 1e-9
SQL_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.DOTALL)


def load_transform(
    model: str,
    *,
    project_dir: str | Path | None = None,
    profiles_dir: str | Path | None = None,
    target: str | None = None,
    vars: Mapping[str, Any] | None = None,
) -> Transform:
    """The transform of a model that calls `trainset.apply` or `trainset.serve_bin_counts`."""
    with find_project(project_dir, profiles_dir, target, vars).connect() as warehouse:
        if (node := warehouse.nodes().get(model)) is None:
            warehouse.relation(model)  # Raises an error that suggests a similar name, unless it is a table.
            raise TrainsetError(f"{model} is a table and not a model. Pass the model that calls trainset.apply.")
        context = generate_runtime_model_context(node, warehouse.config, warehouse.manifest)
        return compile_transform(warehouse, model, context, lambda: str(get_rendered(node.raw_code, context, node)))


def compile_transform(
    warehouse: Warehouse, model: str, context: dict[str, Any], render_model: Callable[[], str]
) -> Transform:
    """`render_model` renders the model's Jinja in dbt's `context`."""
    calls = []

    def record_call(name: str, *arguments: Any, **options: Any) -> str:
        calls.append((name, arguments, options))
        return ""

    try:
        with _override(context["trainset"], {name: partial(record_call, name) for name in COMPILERS}):
            other_sql = SQL_COMMENT.sub("", render_model()).strip()
        if len(calls) != 1:
            raise TrainsetError(
                f"{model} has {len(calls)} calls of trainset.apply or trainset.serve_bin_counts. Pass a model with one."
            )
        name, arguments, options = calls[0]
        if other_sql:
            raise TrainsetError(
                f"{model} has SQL around its call of trainset.{name}, which a transform would not run. "
                "Move the call to a model of its own, and pass that."
            )
        with connect() as connection:
            return COMPILERS[name](Compilation(warehouse, model, context, connection), arguments, options)
    except CompilationError as error:
        raise TrainsetError(error.msg) from error


@dataclass(frozen=True)
class Compilation:
    warehouse: Warehouse
    model: str
    context: dict[str, Any]
    connection: duckdb.DuckDBPyConnection  # holds copies of the warehouse's tables

    @property
    def macros(self) -> Any:
        return SimpleNamespace(**self.context["trainset"])

    @contextmanager
    def render_in_memory(self) -> Iterator[None]:
        """Macros write DuckDB's SQL meanwhile, and query `connection`, whatever the project's adapter is."""

        def run_query(sql: str) -> Any:
            result = self.connection.sql(sql)
            return SimpleNamespace(column_names=result.columns, rows=result.fetchall())

        original = self.context["adapter"]
        adapter = type(original)(original._adapter, original._namespace)
        adapter.type = lambda: "duckdb"
        adapter._get_adapter_macro_prefixes = lambda: ["in_memory", "duckdb", "default"]
        with _override(self.context, {"adapter": adapter, "run_query": run_query}):
            yield

    def format_types(self, schema: pa.Schema) -> dict[str, str]:
        return dict(zip(schema.names, map(str, get_duckdb_types(self.connection, schema)), strict=True))

    def fetch_lookups(self, plan: Mapping[str, Any]) -> dict[str, pa.Table]:
        return {name: self.connection.sql(sql).to_arrow_table() for name, sql in plan["lookups"].items()}


def _compile_recipe(compilation: Compilation, arguments: Any, options: Any) -> Transform:
    call = compilation.macros.companion_read_apply_call(*arguments, **options)
    warehouse = compilation.warehouse
    # Values for a held-out fold serve only training rows.
    state = warehouse.read(f"select * from {call['fitted']['relation']} where fold is null")
    compilation.connection.register("state", state)
    names = ", ".join(warehouse.quote(column["name"]) for column in call["columns"])
    data_types = warehouse.read(f"select {names} from {call['data']} limit 0").schema.types
    schema = pa.schema(zip([column["name"] for column in call["columns"]], map(widen_type, data_types), strict=True))

    try:
        return _build_checked_transform(compilation, call, schema)
    except TrainsetError:
        steps = call["recipe"]["steps"]
        for number, step in enumerate(steps, 1):
            try:
                _build_checked_transform(
                    compilation, call | {"recipe": call["recipe"] | {"steps": steps[:number]}}, schema
                )
            except TrainsetError as error:
                raise TrainsetError(
                    f"step {number} ({step['name']}) of {compilation.model} cannot be served from memory: {error} "
                    "Write it in SQL that reads only its own row, and that DuckDB and the warehouse compute alike."
                ) from error
        raise


def _build_checked_transform(compilation: Compilation, call: Mapping[str, Any], schema: pa.Schema) -> Transform:
    """Raises `TrainsetError` unless it gives the warehouse's values for a sample of the data."""
    with compilation.render_in_memory():
        plan = compilation.macros.companion_plan_recipe_transform(call, compilation.format_types(schema))
    required = list(dict.fromkeys(plan["required"]))
    schema = pa.schema(
        field.with_type(pa.float64()) if field.type == pa.int64() and field.name in plan["numeric"] else field
        for field in schema
    )
    transform = Transform(
        Definition(compilation.model, plan["sql"], required, []), schema, compilation.fetch_lookups(plan)
    )

    copies = {name: f"_input_{index}" for index, name in enumerate(required)}
    sample_sql = compilation.macros.companion_render_transform_sample(call, copies, SAMPLE_ROW_COUNT)
    try:
        expected = compilation.warehouse.read(sample_sql)
    except Exception as error:
        # A step may reject a training row that `drop_outliers` removes. Scoring would reject it on either engine.
        if not re.search(r"trainset\.\w+: ", format_error_line(error)):
            raise
        return transform
    columns = {name.lower(): column for name, column in zip(expected.column_names, expected.columns, strict=True)}
    sources = {name: copies.get(name, name).lower() for name in schema.names}
    inputs = pa.table({name: columns[source] for name, source in sources.items() if source in columns})
    batches = [(0, len(inputs)), *((index, 1) for index in range(min(SINGLE_ROW_COUNT, len(inputs))))]
    for offset, length in batches:
        actual = transform.apply(inputs.slice(offset, length))
        for name in actual.column_names:
            _check_column(name, actual[name], columns[name.lower()].slice(offset, length))
    return transform


def _check_column(name: str, actual: pa.ChunkedArray, expected: pa.ChunkedArray) -> None:
    if pa.types.is_timestamp(actual.type) and pa.types.is_timestamp(expected.type):
        expected = convert_array(expected.combine_chunks(), actual.type)
    for actual_value, expected_value in zip(actual.to_pylist(), expected.to_pylist(), strict=True):
        if not _is_close(actual_value, expected_value):
            raise TrainsetError(f"a row's {name!r} is {actual_value!r}, and {expected_value!r} in the warehouse.")


def _is_close(actual: Any, expected: Any) -> bool:
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(map(_is_close, actual, expected, strict=True))
    if isinstance(actual, float | Decimal) and isinstance(expected, float | Decimal | int):
        is_nan = math.isnan(actual) and math.isnan(expected)
        return is_nan or math.isclose(actual, expected, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return bool(actual == expected)


def _compile_bin_counts(compilation: Compilation, arguments: Any, options: Any) -> Transform:
    warehouse = compilation.warehouse
    relation = warehouse.relation(compilation.model)
    call = compilation.macros.companion_read_bin_counts_call(relation, *arguments, **options)
    table = _read_widened(warehouse, f"select * from {relation}")
    compilation.connection.register("bin_table", table)
    if call["priors_sql"]:
        compilation.connection.register("priors", _read_widened(warehouse, call["priors_sql"]))

    # The table starts with its keys and `as_of`.
    keys = list(call["keys"])
    as_of_index = [name.lower() for name in table.column_names].index("as_of")
    key_types = {field.name.lower(): field.type for field in list(table.schema)[:as_of_index]}
    if missing := [key for key in keys if key.lower() not in key_types]:
        raise TrainsetError(f"the table {compilation.model} has no key {missing[0]}. Build that model again.")
    schema = pa.schema({key: key_types[key.lower()] for key in keys})
    with compilation.render_in_memory():
        plan = compilation.macros.companion_plan_bin_counts_transform(
            call, compilation.format_types(schema), table.column_names[as_of_index + 1 :]
        )
    definition = Definition(compilation.model, plan["sql"], keys, list(call["computed_keys"]))
    return Transform(definition, schema, compilation.fetch_lookups(plan))


def _read_widened(warehouse: Warehouse, sql: str) -> pa.Table:
    table = warehouse.read(sql)
    arrays = [convert_array(column.combine_chunks(), widen_type(column.type)) for column in table.columns]
    return pa.table(arrays, table.column_names)


@contextmanager
def _override(entries: dict[str, Any], replacements: Mapping[str, Any]) -> Iterator[None]:
    originals = {name: entries[name] for name in replacements}
    entries.update(replacements)
    try:
        yield
    finally:
        entries.update(originals)


COMPILERS = {"apply": _compile_recipe, "serve_bin_counts": _compile_bin_counts}
