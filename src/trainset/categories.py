"""A text feature is a category. Its code is its index among the sorted values of the training rows."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

Categories = Mapping[str, Sequence[str]]  # for each text feature, its values in the order of their codes


def encode_category(column: pa.Array | pa.ChunkedArray, values: Sequence[str]) -> pa.Array | pa.ChunkedArray:
    """Null, and text that is not in `values`, become null."""
    return pc.index_in(column.cast(pa.string()), pa.array(values, pa.string()))


def encode_categories(rows: pa.Table | pa.RecordBatch, categories: Categories) -> pa.Table | pa.RecordBatch:
    for name, values in categories.items():
        rows = rows.set_column(rows.schema.get_field_index(name), name, encode_category(rows[name], values))
    return rows
