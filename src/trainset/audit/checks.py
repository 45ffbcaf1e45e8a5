"""Checks that need only the built set."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from trainset.audit.graph import fetch_declared_labels
from trainset.audit.samples import Table
from trainset.layout import Layout, is_number
from trainset.warehouse import Warehouse


def find_split_group(warehouse: Warehouse, layout: Layout) -> str | None:
    """What must stay within one split: the ranking group, or else the first id that repeats.

    In a split by time a user is meant to come back, so only a ranking group counts.
    """
    if layout.group or not layout.split:
        return layout.group if layout.split else None
    if layout.as_of and not _fetch_test_failures(
        warehouse, layout, warehouse.macros.test_splits_ordered_in_time, layout.as_of
    ):
        return None
    rows = Table(layout.relation, layout.schema).real_rows
    for name in layout.ids:
        column = warehouse.quote(name)
        query = f"select count({column}) - count(distinct {column}) as repeats from {rows} as samples"
        if name != layout.as_of and warehouse.rows(query)[0]["repeats"]:
            return name
    return None


def count_crossing_groups(warehouse: Warehouse, layout: Layout, group: str) -> tuple[int, Any]:
    """How many groups are in two splits, and one of them."""
    failures = [
        row[group]
        for row in _fetch_test_failures(warehouse, layout, warehouse.macros.test_no_group_in_two_splits, group)
    ]
    groups = [value for value in failures if value is not None]
    return len(groups), min(groups, default=None)


def _fetch_test_failures(
    warehouse: Warehouse, layout: Layout, test: Callable[..., str], column: str
) -> list[dict[str, Any]]:
    return warehouse.rows(test(layout.relation, column))


def find_label_copies(warehouse: Warehouse, layout: Layout, node: Any, table: Table) -> dict[str, str]:
    """For each feature that equals a declared label of the upstream `table` on every row, that label."""
    key = [name for name in dict.fromkeys([*layout.ids, layout.as_of]) if name in table.names]
    if not key or not layout.features or not set(layout.ids) <= {*key, layout.as_of}:
        return {}

    def render_text(alias: str, name: str, value_type: pa.DataType) -> str:
        value = f"{alias}.{warehouse.quote(name)}"
        if pa.types.is_boolean(value_type):
            value = warehouse.sql("integer", value)
        is_numeric = is_number(value_type) or pa.types.is_boolean(value_type)
        return warehouse.sql("text", warehouse.sql("double", value) if is_numeric else value)

    same_row = " and ".join(
        " = ".join(warehouse.sql("text", f"{alias}.{warehouse.quote(name)}") for alias in ("samples", "labels"))
        for name in key
    )
    copies: dict[str, str] = {}
    for label in fetch_declared_labels(warehouse, node, table):
        expected = render_text("labels", label, table.kind(label))
        differing = ", ".join(
            f"count(case when {render_text('samples', name, layout.kind(name))} is distinct from {expected} then 1 end)"
            for name in layout.features
        )
        class_count, *differing_counts = warehouse.execute(f"""
            select count(distinct {expected}), {differing}
            from {layout.relation} as samples
            inner join {table.relation} as labels on {same_row}
        """).fetchall()[0]
        if class_count > 1:
            copies |= {name: label for name, count in zip(layout.features, differing_counts, strict=True) if not count}
    return copies
