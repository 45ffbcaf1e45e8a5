"""Arrow columns as the numbers that models read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.layout import is_number as is_number


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_dictionary(kind))


def numbers(column: Any) -> NDArray[np.float64]:
    """Null and infinity become NaN."""
    values: NDArray[np.float64] = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def vocabulary(column: Any, max_size: int, min_count: int = 1) -> list[str]:
    """The `max_size` most frequent values, as text. Ties go by value."""
    counts = pa.Table.from_struct_array(pc.value_counts(column.cast(pa.string()).drop_null()))
    counts = counts.filter(pc.field("counts") >= min_count)
    return list(counts.sort_by([("counts", "descending"), ("values", "ascending")])["values"][:max_size].to_pylist())


def codes(column: Any, categories: Sequence[str]) -> NDArray[np.int64]:
    """0 for null, 1 for a value that is not in `categories`, and from 2 for those that are."""
    indexes = pc.index_in(column.cast(pa.string()), value_set=pa.array(categories, pa.string())).fill_null(-1)
    coded = pc.if_else(column.is_null(), 0, pc.add(indexes, 2))
    return np.asarray(coded.to_numpy(zero_copy_only=False), np.int64)
