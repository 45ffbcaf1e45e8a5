"""Finds the columns that predict the label alone, by the audit's own test."""

from collections.abc import Sequence

import pyarrow as pa

from trainset import layout
from trainset import warehouse as warehouses
from trainset.label_leaks import DEFAULT_THRESHOLD, MAX_SAMPLE_ROWS, find_leaks_in_rows
from trainset.starter.samples import MAX_CLASSES, Samples
from trainset.starter.tables import Column
from trainset.warehouse import Warehouse

# A column with as few values as the label has is a copy even if a few rows in a hundred differ.
RECODED_COPY_THRESHOLD = 0.93


def find_label_copies(
    warehouse: Warehouse, samples: Samples, source: str, columns: Sequence[Column]
) -> tuple[dict[str, str], list[str]]:
    """The `columns` of `source` that predict the label alone, with their scores.

    Also returns the measurements that only separate one class from the rest, as a petal's length does for one iris.
    """
    label = samples.label
    selected = ", ".join(warehouse.quote(column.name) for column in [label, *columns])
    labelled = f"select {selected} from {source} where {warehouse.quote(label.name)} is not null"
    rows = warehouse.read(f"select * from ({labelled}) using sample reservoir({MAX_SAMPLE_ROWS} rows) repeatable (0)")
    if samples.label_kind == "classes":
        rows = rows.set_column(0, label.name, rows[0].cast(pa.string()))

    def find_leaks(features: Sequence[Column], threshold: float, per_class: bool) -> dict[str, str]:
        roles = [warehouses.Column(column.name, "feature", "") for column in features]
        described = layout.Layout(source, None, rows.schema, roles, label=label.name)
        return find_leaks_in_rows(rows, described, threshold, per_class)

    # A flag or a null can mark one class, as a cancellation date does.
    markers = [column for column in columns if column.distinct_count <= 2 or column.null_count > len(rows) / 20]
    recoded = [column for column in columns if column.distinct_count <= min(label.distinct_count, MAX_CLASSES) + 1]
    is_multiclass = samples.label_kind == "classes" and label.distinct_count > 2
    copies = find_leaks(columns, DEFAULT_THRESHOLD, False)
    copies |= find_leaks(recoded if samples.label_kind == "classes" else [], RECODED_COPY_THRESHOLD, False)
    copies |= find_leaks(markers if is_multiclass else [], DEFAULT_THRESHOLD, True)
    others = [column for column in columns if is_multiclass and column.name not in copies]
    return copies, list(find_leaks(others, DEFAULT_THRESHOLD, True))
