"""The record of a training set that a saved model holds. `rebuilding` reads it."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainset.audit.graph import get_node_name
from trainset.baseline.resuming import has_cutoffs
from trainset.baseline.trainer import to_microseconds
from trainset.checksums import compute_checksums
from trainset.layout import Layout, is_time
from trainset.loading import count_split_rows
from trainset.warehouse import Warehouse, list_parent_ids


def record_training_set(warehouse: Warehouse, layout: Layout, rows: pa.Table) -> dict[str, Any]:
    """A JSON object on the set of `layout`, whose `rows` a model was trained on."""
    node = warehouse.nodes().get(layout.model)
    upstream = warehouse.list_upstream_nodes(node) if node else []
    settings = _fetch_pipeline_settings(warehouse, upstream)
    inputs = _fetch_input_ends(warehouse, upstream)
    declared_ends = [value for name, value in settings.items() if name.endswith(".observed_until") and value]
    input_ends = [column["latest"] for columns in inputs.values() for column in columns.values()]
    cutoffs = pc.unique(to_microseconds(rows[layout.as_of])).drop_null() if has_cutoffs(layout, rows) else None
    checksums = compute_checksums(warehouse.stream(f"select * from {layout.relation}"), layout.ids)
    columns_model = f"{layout.model}_columns"
    return {
        "checksum": checksums.table,
        "row_counts": {name or "none": count for name, count in count_split_rows(warehouse, layout).items()},
        "cutoffs": [_format_time(time) for time in sorted(cutoffs.to_pylist())] if cutoffs else None,
        "end_of_log": max(declared_ends or input_ends, default=None),
        "settings": settings,
        "vars": _get_project_vars(warehouse),
        "inputs": inputs,
        "fitted_tables": {
            node.name: fetch_table_checksum(warehouse, node.name)
            for node in upstream
            if node.resource_type == "model" and node.config.meta.get("trainset_fitted")
        },
        "ids": layout.ids,
        "column_checksums": checksums.columns,
        "columns": warehouse.rows(f"select * from {warehouse.locate(columns_model)} order by column_name")
        if warehouse.exists(columns_model)
        else [],
    }


def fetch_table_checksum(warehouse: Warehouse, name: str) -> str | None:
    if not warehouse.exists(name):
        return None
    return compute_checksums(warehouse.stream(f"select * from {warehouse.locate(name)}"), []).table


def _get_project_vars(warehouse: Warehouse) -> dict[str, Any]:
    """The global vars and those scoped to the project or to trainset, with `env_var` calls unresolved."""
    config = warehouse.config
    declared, scopes = config.vars.to_dict(), (config.project_name, "trainset")
    merged = {name: value for name, value in declared.items() if name not in scopes}
    for scope in scopes:
        merged |= declared.get(scope) or {}
    return merged | dict(config.cli_vars)


def _fetch_pipeline_settings(warehouse: Warehouse, upstream: list[Any]) -> dict[str, Any]:
    """The resolved settings, by their dotted paths, of each pipeline that has a model among `upstream`."""
    upstream_ids = {node.unique_id for node in upstream if node.package_name == "trainset"}
    settings: dict[str, Any] = {}
    for name, node in warehouse.nodes().items():
        if (
            node.config.meta.get("trainset_settings_of")
            and any(parent.unique_id in upstream_ids for parent in warehouse.list_upstream_nodes(node))
            and warehouse.has_columns(name, "setting", "setting_value")
        ):
            rows = warehouse.rows(f"select setting, setting_value from {warehouse.locate(name)}")
            settings |= {row["setting"]: json.loads(row["setting_value"]) for row in rows}
    return dict(sorted(settings.items()))


def _fetch_input_ends(warehouse: Warehouse, upstream: list[Any]) -> dict[str, dict[str, Any]]:
    """The latest values in the first table that has time columns, on each path to the set."""
    ends = {}
    covered_ids: set[str] = set()
    for node in upstream:
        if covered_ids.intersection(list_parent_ids(node)):
            covered_ids.add(node.unique_id)
        elif not node.is_ephemeral and (columns := _fetch_time_columns(warehouse, node)):
            covered_ids.add(node.unique_id)
            ends[get_node_name(node)] = columns
    return ends


def _fetch_time_columns(warehouse: Warehouse, node: Any) -> dict[str, Any]:
    """{column: {latest, has_nulls}}. Empty for a table that cannot be read: training needs only the set."""
    relation = warehouse.adapter.Relation.create_from(warehouse.config, node)
    try:
        with warehouse.transaction():
            names = [field.name for field in warehouse.schema(relation) if is_time(field.type)]
            times = [warehouse.sql("micros", warehouse.quote(name)) for name in names]
            aggregates = ", ".join(f"max({time}), count(*) - count({time})" for time in times)
            values = warehouse.execute(f"select {aggregates} from {relation}").fetchall()[0] if names else []
    except Exception:  # each driver has its own classes
        return {}
    return {
        name: {"latest": _format_time(latest), "has_nulls": null_count > 0}
        for name, latest, null_count in zip(names, values[::2], values[1::2], strict=True)
        if latest is not None
    }


def _format_time(microseconds: int) -> str:
    return str(np.datetime64(int(microseconds), "us")).removesuffix(".000000")
