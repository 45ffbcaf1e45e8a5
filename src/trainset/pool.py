"""The unlabelled rows of a training set, and the model that adds labels to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from trainset.audit.checks import find_split_group
from trainset.errors import TrainsetError
from trainset.layout import Layout, build_scoring_layout, get_scoring_set_name
from trainset.loading import join_ids, select
from trainset.warehouse import Warehouse

NO_SPLIT = "none"


@dataclass(frozen=True)
class LabelModel:
    """A model that calls `add_labels`, with the arguments that it declares."""

    name: str
    key: list[str]
    label: str
    directory: str  # empty if the labels come from relations
    fingerprint: list[str]

    def read_columns(self, warehouse: Warehouse, *names: str) -> pa.Table:
        columns = ", ".join(map(warehouse.quote, [*self.key, *names]))
        return warehouse.read(f"select {columns} from {warehouse.relation(self.name)}")

    def look_up(self, warehouse: Warehouse, name: str, rows: pa.Table) -> pa.ChunkedArray:
        """The value of the model's column `name` for each of `rows`, or null where it lacks the row."""
        table = self.read_columns(warehouse, name)
        return table[name].take(find_row_indexes(rows, table, self.key))


def find_label_model(warehouse: Warehouse, layout: Layout) -> LabelModel | None:
    """The nearest upstream model that adds the set's label from label files."""
    node = warehouse.nodes().get(layout.model)
    for upstream in reversed(warehouse.list_upstream_nodes(node) if node else []):
        declared: dict[str, Any] = upstream.config.meta.get("trainset_labels") or {}
        if declared and layout.find(declared["label"]) == layout.label:
            key = [layout.find(name) or name for name in declared["key"]]
            if missing := [name for name in key if name not in layout.ids]:
                raise TrainsetError(
                    f"{upstream.name} adds labels by {missing[0]}, which is not an id of {layout.model}. "
                    "Keep that column, and list it in describe_columns(id=...)."
                )
            return LabelModel(upstream.name, key, declared["label"], declared["directory"], declared["fingerprint"])
    return None


def find_row_indexes(rows: pa.Table, others: pa.Table, key: Sequence[str]) -> pa.ChunkedArray:
    """For each of `rows`, the index of the first of `others` with the same `key`, or null."""
    return pc.index_in(join_ids(rows, key), join_ids(others, key))


def read_pool(warehouse: Warehouse, layout: Layout, set_rows: pa.Table, model: str | None = None) -> pa.Table:
    """The ids, features and split of each row with no label, in the order of the ids.

    They are those of `set_rows`, which is the whole training set, and of `model`, by default the set's scoring set.
    A row that must not be trained on has another split than train.
    """
    if not layout.ids:
        raise TrainsetError(f"{layout.model} has no id. Name one in describe_columns(id=...), or pass --id.")
    names = list(dict.fromkeys([*layout.ids, *layout.features, str(layout.split)]))
    parts = [_fill_split(layout, set_rows.filter(pc.field(layout.label).is_null(nan_is_null=True)).select(names))]
    scoring_set = get_scoring_set_name(layout.model)
    if model or (scoring_set != layout.model and (scoring_set in warehouse.nodes() or warehouse.exists(scoring_set))):
        rows = _read_scoring_rows(warehouse, layout, model or scoring_set, set_rows)
        parts.append(rows.filter(find_row_indexes(rows, set_rows, layout.ids).is_null()).select(names))
    pool = pa.concat_tables(parts, promote_options="permissive")
    if label_model := find_label_model(warehouse, layout):
        assigned = _fill_split(layout, label_model.read_columns(warehouse, str(layout.split)))
        splits = assigned[layout.split].take(find_row_indexes(pool, assigned, label_model.key))
        pool = _set_split(layout, pool, pc.coalesce(splits, pool[layout.split]))
        pool = pool.filter(label_model.look_up(warehouse, str(layout.label), pool).is_null())
    return pool.sort_by([(name, "ascending") for name in layout.ids])


def _read_scoring_rows(warehouse: Warehouse, layout: Layout, model: str, set_rows: pa.Table) -> pa.Table:
    """The rows of `model` that have no label, each with its own split or an inferred one."""
    scoring = build_scoring_layout(warehouse, model, layout)
    if missing := [name for name in layout.ids if name not in scoring.ids]:
        raise TrainsetError(f"{model} lacks {missing[0]}, an id of {layout.model}. Add it.")
    carried = [c for c in layout.columns if c.name in (layout.split, layout.label) and c.name in scoring.schema.names]
    scoring = replace(scoring, columns=[*scoring.columns, *carried], group=None)
    rows = warehouse.read(select(warehouse, scoring, in_order=False))
    if layout.label in rows.column_names:
        rows = rows.filter(pc.field(layout.label).is_null(nan_is_null=True))
    if layout.split in rows.column_names:
        return _fill_split(layout, rows)

    # A row is held out if it is as late as the held-out rows of a split by time, or shares their group.
    is_training = pc.equal(set_rows[layout.split].cast(pa.string()), "train")
    training, held_out = set_rows.filter(is_training), set_rows.filter(pc.invert(is_training))
    is_held_out = pa.repeat(False, len(rows))
    if group := find_split_group(warehouse, layout):
        is_held_out = find_row_indexes(rows, held_out, [group]).is_valid()
    if layout.as_of in layout.ids:
        last_training_time = pc.max(training[layout.as_of])
        if pc.less(last_training_time, pc.min(held_out[layout.as_of])).as_py():
            is_held_out = pc.or_(is_held_out, pc.greater(rows[layout.as_of], last_training_time).fill_null(True))
    return rows.append_column(layout.split, pc.if_else(is_held_out, NO_SPLIT, "train"))


def _fill_split(layout: Layout, rows: pa.Table) -> pa.Table:
    return _set_split(layout, rows, rows[layout.split].cast(pa.string()).fill_null(NO_SPLIT))


def _set_split(layout: Layout, rows: pa.Table, splits: pa.ChunkedArray) -> pa.Table:
    return rows.set_column(rows.column_names.index(layout.split), layout.split, splits)
