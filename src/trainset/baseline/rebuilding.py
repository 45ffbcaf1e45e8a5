"""Rebuilds the set that a saved model was trained on, and compares it with the model's record."""

import copy
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from trainset.audit.compiling import Builder
from trainset.audit.graph import get_node_name
from trainset.audit.samples import Table
from trainset.baseline.record import fetch_table_checksum
from trainset.checksums import compute_checksums
from trainset.errors import TrainsetError, format_error_line
from trainset.layout import Layout
from trainset.loading import count_split_rows
from trainset.progress import progress
from trainset.scratch_schema import scratch_schema
from trainset.warehouse import Column, Warehouse

type Record = Mapping[str, Any]  # the result of `record_training_set`


@dataclass(frozen=True)
class RebuiltSet:
    checksum: str
    row_counts: dict[str, int]
    changed_columns: list[str]
    missing_columns: list[str]
    added_columns: list[str]  # these are neither compared nor written


def restore_vars(record: Record, explicit_vars: Mapping[str, Any]) -> dict[str, Any]:
    """The recorded vars, overridden by `explicit_vars`, and those by the pipelines' resolved settings."""
    # A var of trainset that is no dict locates an input, and the log may have moved as it grew.
    restored = {
        name: value
        for name, value in record["vars"].items()
        if isinstance(value, dict) or not name.startswith("trainset_")
    }
    variables = copy.deepcopy(restored | dict(explicit_vars))
    for path, value in record["settings"].items():
        *parent_keys, key = path.split(".")
        parent = variables
        for parent_key in parent_keys:
            parent[parent_key] = parent.get(parent_key) or {}
            parent = parent[parent_key]
        parent[key] = value
    return variables


def rebuild_training_set(
    warehouse: Warehouse, model: str, record: Record, output: str, held: Collection[str] = ()
) -> RebuiltSet:
    """Builds `model` in a scratch schema, and writes it as `output`. `warehouse` has the vars of `restore_vars`.

    The `held` models are read as they are today.
    """
    with scratch_schema(warehouse) as scratch:
        table = _build_upstream_models(Builder(warehouse, scratch), model, record, held)
        expected = record["column_checksums"]
        if not (names := [name for name in table.names if name in expected]):
            raise TrainsetError(f"{model} has none of the columns that the model was trained on.")
        rows = warehouse.read(f"select {', '.join(map(warehouse.quote, names))} from {table.relation}")
        layout = Layout(model, table.relation, table.schema, [Column(name, "other", "") for name in names])
        row_counts = {name or "none": count for name, count in count_split_rows(warehouse, layout).items()}
    checksums = compute_checksums(rows.to_reader(), [name for name in record["ids"] if name in names])
    warehouse.write(output, rows)
    if columns := [row for row in record["columns"] if row["column_name"] in names]:
        warehouse.write(f"{output}_columns", pa.Table.from_pylist(columns))
    return RebuiltSet(
        checksums.table,
        row_counts,
        changed_columns=[name for name in names if checksums.columns[name] != expected[name]],
        missing_columns=[name for name in expected if name not in names],
        added_columns=[name for name in table.names if name not in expected],
    )


def _build_upstream_models(builder: Builder, model: str, record: Record, held: Collection[str]) -> Table:
    warehouse = builder.warehouse
    if model not in warehouse.nodes():
        relation = warehouse.relation(model)
        return Table(relation, warehouse.schema(relation))
    nodes = warehouse.list_upstream_nodes(warehouse.nodes()[model])
    if unknown := sorted(set(held) - set(map(get_node_name, nodes))):
        raise TrainsetError(f"--hold names {unknown[0]}, which {model} is not built from.")
    # A recipe state or synthesis plan that is unchanged is reused. Any other is fitted again, whatever is deployed.
    fitted = record["fitted_tables"].items()
    held = {
        *held,
        *(name for name, checksum in fitted if checksum and fetch_table_checksum(warehouse, name) == checksum),
    }
    for graph_node in warehouse.manifest.flat_graph["nodes"].values():
        graph_node["config"]["meta"].pop("trainset_pins", None)
    tables: dict[str, Table] = {}
    for node in progress(nodes, "Rebuilding", unit="model"):
        name = get_node_name(node)
        if node.resource_type != "model" or node.language != "sql" or name in held:
            table = builder.original(node)
        else:
            try:
                table = builder.build(node, tables)
            except Exception as error:
                fix = f"To read it as it is today, pass --hold {name}."
                raise TrainsetError(f"{name} cannot be rebuilt. {fix} {format_error_line(error)}") from error
        if ends := {column: end for column, end in record["inputs"].get(name, {}).items() if column in table.names}:
            table = builder.create(_render_truncated_table(warehouse, table, ends))
        tables[builder.reference(node)] = table
    return table


def _render_truncated_table(warehouse: Warehouse, table: Table, ends: Mapping[str, Any]) -> str:
    """`table` without the rows that are later than `ends`.

    A time that had nulls beside one that had none, such as a delivery's, is filled in later, so it is reset to null.
    """
    values = {name: f"_input.{warehouse.quote(name)}" for name in table.names}
    has_required_time = not all(end["has_nulls"] for end in ends.values())
    conditions = []
    for name, end in ends.items():
        latest = np.datetime64(end["latest"], "us").astype(np.int64)
        is_known = f"coalesce({warehouse.sql('micros', values[name])} <= {latest}, true)"
        if end["has_nulls"] and has_required_time:
            values[name] = f"case when {is_known} then {values[name]} end"
        else:
            conditions.append(is_known)
    columns = ", ".join(f"{value} as {warehouse.quote(name)}" for name, value in values.items())
    return f"select {columns} from {table.relation} as _input where {' and '.join(conditions)}"
