"""Reads the rows that a model is fitted on, and keeps what it learnt in a table beside its output."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.errors import TrainsetError
from trainset.warehouse import Warehouse

Names = str | Sequence[str]
SAMPLING_COLUMNS = ("split", "fold", "sample_weight", "is_synthetic")
STATE_FORMAT = 1


def as_list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def find_columns(warehouse: Warehouse, model: str, names: Names) -> list[str]:
    """The distinct `names`, in the letter case of the model's columns."""
    model_columns = warehouse.column_names(warehouse.relation(model))
    names_by_key = {name.lower(): name for name in model_columns} | {name: name for name in model_columns}
    for name in as_list(names):
        if name not in names_by_key and name.lower() not in names_by_key:
            raise TrainsetError(f"{model} has no column {name}. Use one of: {', '.join(model_columns[:40])}.")
    return list(dict.fromkeys(names_by_key.get(name) or names_by_key[name.lower()] for name in as_list(names)))


def fetch_declarations(warehouse: Warehouse, model: str) -> dict[str, Mapping[str, Any]]:
    """For each column, what `model` and its upstream models declare: see `macros/core/role_inheritance.sql`."""
    relation = warehouse.relation(model)
    declarations = warehouse.macros.companion_fetch_declarations(relation)
    return {name: declarations.get(name.lower(), {}) for name in warehouse.column_names(relation)}


def list_columns(declarations: Mapping[str, Mapping[str, Any]], role: str) -> list[str]:
    return [name for name, declaration in declarations.items() if declaration.get("role") == role]


def check_output(warehouse: Warehouse, output: str, *inputs: str | None, with_state: bool = False) -> None:
    """Rejects an `output` that would replace one of `inputs`, which may be a table that another command wrote."""
    written = {str(warehouse.locate(name)).lower() for name in [output, *[f"{output}_state"] * with_state]}
    for name in inputs:
        if name and str(warehouse.locate(name)).lower() in written:
            raise TrainsetError(f"--output {output} would replace the input {name}. Choose another name.")


def read_rows(warehouse: Warehouse, model: str, key: Sequence[str], columns: Sequence[str]) -> pa.Table:
    """The key, these columns and the sampling columns, sorted by key so that row order changes no result."""
    relation = warehouse.relation(model)
    if not key:
        raise TrainsetError(f"the key is missing. Pass the column that tells the rows of {model} apart as --key.")
    sampling = [name for name in warehouse.column_names(relation) if name in SAMPLING_COLUMNS]
    selected = find_columns(warehouse, model, [*key, *columns, *sampling])
    rows = warehouse.read(f"select {', '.join(map(warehouse.quote, selected))} from {relation}")
    groups = rows.group_by(key).aggregate([([], "count_all")])
    for row in groups.filter(pc.field("count_all") > 1).select(key).slice(0, 1).to_pylist():
        raise TrainsetError(f"the key {row} repeats in {model}. Pass --key once for each column of a unique key.")
    return rows.sort_by([(name, "ascending") for name in key])


def describe_row(rows: pa.Table, key: Sequence[str], index: int) -> str:
    """The row at `index` for an error message, such as `the row with item_id = 17`."""
    values = ((name, rows[name][index].as_py()) for name in key)
    return "the row with " + ", ".join(
        f"{name} = {repr(value) if isinstance(value, str) else 'null' if value is None else value}"
        for name, value in values
    )


def get_split_mask(split: str, rows: pa.Table) -> NDArray[np.bool_]:
    if "split" not in rows.column_names:
        return np.zeros(len(rows), bool)
    return np.asarray(pc.equal(rows["split"].cast(pa.string()), split).fill_null(False))


def is_synthetic(rows: pa.Table) -> NDArray[np.bool_]:
    if "is_synthetic" not in rows.column_names:
        return np.zeros(len(rows), bool)
    return np.asarray(rows["is_synthetic"].cast(pa.bool_()).fill_null(False))


def get_training_mask(rows: pa.Table, model: str) -> NDArray[np.bool_]:
    """Which rows may be fitted on. There is at least one."""
    train = get_split_mask("train", rows) & ~is_synthetic(rows)
    if not train.any():
        raise TrainsetError(f"{model} has no rows with split = 'train' to fit on. Add the column with trainset.split.")
    return train


def write_state(warehouse: Warehouse, output: str, command: str, state: Mapping[str, Any]) -> None:
    """Writes `<output>_state`: a row for each entry, with its value as JSON."""
    entries = {"command": command, "format": STATE_FORMAT, **state}
    values = [json.dumps(value, ensure_ascii=False) for value in entries.values()]
    warehouse.write(f"{output}_state", pa.table({"entry": list(entries), "json": values}))


def read_state(warehouse: Warehouse, table: str, command: str) -> dict[str, Any]:
    relation = warehouse.relation(table)
    state = {}
    if warehouse.column_names(relation) == ["entry", "json"]:
        state = {row["entry"]: json.loads(row["json"]) for row in warehouse.rows(f"select * from {relation}")}
    if (state.pop("command", None), state.pop("format", None)) != (command, STATE_FORMAT):
        raise TrainsetError(f"{table} is not a state of trainset {command}. Pass the _state table that fitting wrote.")
    return state


def reject_fit_options(**settings: object) -> None:
    """Raises if any of `settings` is set, because a run with --state would ignore it."""
    for name, value in settings.items():
        if value:
            option = name.replace("_", "-")
            raise TrainsetError(f"--state fixes what was fitted. Leave out --{option}, or leave out --state to refit.")
