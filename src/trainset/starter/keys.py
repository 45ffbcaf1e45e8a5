"""Tests whether columns identify rows, and lists the candidate keys of a table."""

from collections.abc import Sequence

from trainset.errors import TrainsetError
from trainset.starter import names
from trainset.starter.tables import Column, Key, Table, fetch_row
from trainset.warehouse import Warehouse


def is_unique_key(warehouse: Warehouse, table: Table, key: Sequence[str]) -> bool:
    if any(table.columns[name].null_count for name in key):
        return False
    query = f"select count(*) from (select distinct {', '.join(map(warehouse.quote, key))} from {table.relation})"
    return bool(fetch_row(warehouse, query)[0] == table.row_count)


def require_key(warehouse: Warehouse, table: Table, requested: Sequence[str]) -> list[str]:
    key = [table.require_column("--key", name).name for name in requested]
    if not is_unique_key(warehouse, table, key):
        raise TrainsetError(f"--key names {', '.join(key)}, which repeats or is empty on some rows of {table.path}.")
    return key


def is_identifier(warehouse: Warehouse, table: Table, column: Column) -> bool:
    """By its name, or because it has a value for each row and is a counter, a code of fixed width or short text."""
    if column.kind not in ("integer", "category"):
        return False
    if names.is_id_name(column.name):
        return True
    present_count = table.row_count - column.null_count
    if present_count < 10 or column.distinct_count < 0.95 * present_count:
        return False
    if column.kind == "category":
        return not column.is_free_text
    is_dense = column.maximum - column.minimum < 1.05 * column.distinct_count
    is_fixed_width = column.minimum >= 10**7 and len(f"{column.minimum:.0f}") == len(f"{column.maximum:.0f}")
    if is_dense or is_fixed_width or names.is_id_name(column.name, allow_weak=True):
        return True
    value = warehouse.quote(column.name)
    steps = f"select {value} - lag({value}) over (order by rowid) as step from {table.relation}"
    is_first = column is next(iter(table.columns.values()))
    return is_first and bool(fetch_row(warehouse, f"select min(step) > 0 from ({steps})")[0])


def list_key_candidates(table: Table) -> list[Key]:
    """The unique columns, with the likeliest key first."""

    def rank(column: Column) -> tuple[bool, ...]:
        is_own = not names.get_subject_words(column.name) or names.score_table_reference(column.name, table.name) > 0
        is_id = names.is_id_name(column.name)
        return not (is_own and is_id), not is_id, not (is_own and names.is_id_name(column.name, allow_weak=True))

    first = next(iter(table.columns.values()))
    unique = [
        column
        for column in table.columns.values()
        if table.is_unique(column)
        and not column.is_free_text
        and (column.kind == "category" or column is first or names.is_id_name(column.name, allow_weak=True))
        and column.kind in ("integer", "category", "date")
    ]
    return [(column.name,) for column in sorted(unique, key=rank)]
