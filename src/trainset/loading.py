"""Reads a training set by split, with its features apart from all else."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.categories import Categories, encode_categories
from trainset.errors import TrainsetError, require_extra
from trainset.layout import SPLITS, Layout, build_scoring_layout, read_layout
from trainset.project import find_project
from trainset.warehouse import Warehouse

Format = Literal["arrow", "pandas", "polars"]
UNSPLIT = "all"
UNKNOWN_POSITION = -1


@dataclass(frozen=True)
class Split:
    """The rows of one split, in the same order in every field."""

    features: Any
    label: Any  # None for rows to score
    weight: Any  # all 1 where the set has no weights
    groups: NDArray[np.int64] | None  # the size of each ranking group, whose rows are adjacent
    other: Any  # the ids, the fold, and every other column that is not a feature
    categories: Categories  # for each text feature, its values in the order of their codes
    positions: NDArray[np.int32] | None = None  # the rank at which each row was shown, for a ranker to correct for


def load(
    model: str,
    format: Format = "arrow",
    *,
    label: str | None = None,
    ids: Sequence[str] = (),
    group: str | None = None,
    like: str | None = None,
    categories: Categories | None = None,
    project_dir: str | Path | None = None,
    profiles_dir: str | Path | None = None,
    target: str | None = None,
    vars: Mapping[str, Any] | None = None,
) -> dict[str, Split]:
    """A built model by split: "train", "validation" and "test", or "all" where it has no split.

    `like` names the training set whose features a scoring set is to be read with. `categories` are those of
    an earlier load, export or baseline, to use in place of the values that the training rows have today.
    """
    if format not in ("arrow", "pandas", "polars"):
        raise TrainsetError(f"format is {format!r}. Use 'arrow', 'pandas' or 'polars'.")
    with find_project(project_dir, profiles_dir, target, vars).connect() as warehouse:
        layout = read_layout(warehouse, like or model, label, [ids] if isinstance(ids, str) else ids, group)
        if categories is not None:
            if missing := [name for name in layout.categories if name not in categories]:
                raise TrainsetError(f"categories lacks {missing[0]}, a text feature of {layout.model}. Add its values.")
            layout = replace(layout, categories={name: categories[name] for name in layout.categories})
        return load_splits(warehouse, build_scoring_layout(warehouse, model, layout) if like else layout, format)


def load_splits(warehouse: Warehouse, layout: Layout, format: Format = "arrow") -> dict[str, Split]:
    splits = [name for name in count_split_rows(warehouse, layout) if name is not None]
    return {name: _build_split(warehouse.read(select(warehouse, layout, name)), layout, format) for name in splits}


def count_split_rows(warehouse: Warehouse, layout: Layout) -> dict[str | None, int]:
    """Rows by split, the usual ones first. None counts the rows that a gap in time left out."""
    if not layout.split:
        return {UNSPLIT: warehouse.rows(f"select count(*) as n from {layout.relation}")[0]["n"]}
    split = warehouse.quote(layout.split)
    rows = warehouse.rows(f"select {split} as name, count(*) as n from {layout.relation} group by 1 order by 1")
    sizes = {row["name"]: row["n"] for row in rows}
    return {name: sizes[name] for name in SPLITS if name in sizes} | sizes


def select(warehouse: Warehouse, layout: Layout, split: str | None = None, in_order: bool = True) -> str:
    """SQL for one split, or for all rows. A ranking group's rows are adjacent even when not `in_order`."""
    numbers = {*layout.features, layout.label, layout.weight, layout.position}

    def render_column(name: str) -> str:
        if name in layout.categories:
            return warehouse.sql("text", warehouse.quote(name))
        return render_number(warehouse, layout, name) if name in numbers else warehouse.quote(name)

    expressions = [f"{render_column(column.name)} as {warehouse.quote(column.name)}" for column in layout.columns]
    query = f"select {', '.join(expressions)} from {layout.relation}"
    if split is not None and layout.split:
        query += f" where {warehouse.quote(layout.split)} = {warehouse.literal(split)}"
    order = [layout.group, *layout.ids] if layout.group else layout.ids if in_order else []
    return query + (f" order by {', '.join(map(warehouse.quote, order))}" if order else "")


def render_number(warehouse: Warehouse, layout: Layout, name: str) -> str:
    """SQL for a column, with booleans and decimals in the types that NumPy computes with."""
    column, kind = warehouse.quote(name), layout.kind(name)
    if pa.types.is_boolean(kind):
        return warehouse.sql("integer", column)
    return warehouse.sql("double", column) if pa.types.is_decimal(kind) else column


def sample_rows(warehouse: Warehouse, layout: Layout, max_rows: int) -> pa.Table:
    """About `max_rows` rows, spread evenly over the set."""
    fraction = max_rows / (sum(count_split_rows(warehouse, layout).values()) or 1)
    return sample_batches(warehouse.stream(select(warehouse, layout, in_order=False)), fraction, layout.group)


def sample_labelled_rows(warehouse: Warehouse, layout: Layout, max_rows: int) -> pa.Table:
    """About `max_rows` rows that have a label. Null labels are filtered first, since they may be most of the set."""
    labelled = f"(select * from {layout.relation} where {warehouse.quote(str(layout.label))} is not null) as _labelled"
    rows = sample_rows(warehouse, replace(layout, relation=labelled), max_rows)
    return rows.filter(~pc.field(layout.label).is_null(nan_is_null=True))


def sample_batches(reader: pa.RecordBatchReader, fraction: float, group: str | None) -> pa.Table:
    """Keeps `fraction` of the rows. Those of one `group` are kept or dropped together, in runs of up to 100."""
    random, batches = np.random.default_rng(0), []
    for batch in reader:
        sizes = compute_group_sizes([batch[group]]) if group else np.ones(len(batch), np.int64)
        index_in_group = np.arange(len(batch)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        run_indexes = np.cumsum(index_in_group % 100 == 0) - 1
        batches.append(batch.filter((random.random(len(batch)) < fraction)[run_indexes]))
    return pa.Table.from_batches(batches, reader.schema)


def compute_group_sizes(chunks: Iterable[pa.Array]) -> NDArray[np.int64]:
    """The lengths of the runs of equal values, where a run may go on into the next chunk."""
    sizes: list[int] = []
    last = None
    for chunk in filter(len, chunks):
        counts = pc.value_counts(chunk).field("counts").to_pylist()
        if sizes and chunk[0].as_py() == last:
            sizes[-1] += counts.pop(0)
        sizes += counts
        last = chunk[-1].as_py()
    return np.array(sizes, dtype=np.int64)


def convert_positions(column: pa.Array | pa.ChunkedArray) -> NDArray[np.int32]:
    """LightGBM takes positions as integer categories, so a null one is a category too."""
    known = pc.if_else(column.is_null(nan_is_null=True), None, column)
    return np.array(known.cast(pa.int32(), safe=False).fill_null(UNKNOWN_POSITION), dtype=np.int32)


def join_ids(rows: pa.Table, ids: Sequence[str]) -> pa.ChunkedArray:
    """One text key for each row. Control characters stand for null and separate the ids."""
    return pc.binary_join_element_wise(*(rows[name].cast(pa.string()).fill_null("\x00") for name in ids), "\x1f")


def _build_split(table: pa.Table, layout: Layout, format: Format) -> Split:
    features = _convert_format(encode_categories(table.select(layout.features), layout.categories), format)
    if format == "pandas":
        import pandas

        # LightGBM reads a categorical type from pandas alone, so Arrow and Polars keep the codes.
        for name, values in layout.categories.items():
            features[name] = pandas.Categorical.from_codes(features[name].fillna(-1).astype(int), values)
    return Split(
        features=features,
        label=_convert_format(table[layout.label], format) if layout.label else None,
        weight=_convert_format(
            table[layout.weight] if layout.weight else pa.chunked_array([np.ones(len(table))]), format
        ),
        groups=compute_group_sizes(table[layout.group].chunks) if layout.group else None,
        other=_convert_format(
            table.drop_columns([*layout.features, *filter(None, [layout.label, layout.weight])]), format
        ),
        categories=layout.categories,
        positions=convert_positions(table[layout.position]) if layout.uncorrected_position else None,
    )


def _convert_format(data: pa.Table | pa.ChunkedArray, format: Format) -> Any:
    if format == "arrow":
        return data
    with require_extra(format):
        if format == "pandas":
            return data.to_pandas()
        import polars

        return polars.from_arrow(data)
