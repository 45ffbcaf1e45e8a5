"""Converts between a column of lists of numbers and a matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.errors import TrainsetError
from trainset.layout import is_vector


@dataclass(frozen=True)
class Vectors:
    """The vector of row i is `matrix[indexes[i]]`, or missing if that index is -1."""

    matrix: NDArray[np.floating[Any]]
    indexes: NDArray[np.int64]


def read_vectors(lists: Any, column: str, describe_row: Callable[[int], str], length: int | None = None) -> Vectors:
    """Validates the Arrow column `lists`, in which null and the empty list are missing. `matrix` is a new array.

    Every vector must have `length` finite items; the default is the most frequent length. An error names the row by
    `describe_row(index)`. 32-bit floats keep their type, and all other numbers become 64-bit floats.
    """
    if not is_vector(lists.type):
        raise TrainsetError(f"{column} is of type {lists.type}. Pass a column of lists of numbers.")
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
    is_present = lengths > 0
    length = length or int(np.bincount(lengths[is_present], minlength=1).argmax())
    for row in np.flatnonzero(is_present & (lengths != length))[:1]:
        raise TrainsetError(
            f"{column} has a vector of length {lengths[row]} in {describe_row(int(row))}; expected length {length}. "
            "Compute every vector with the same encoder, or make this one null."
        )
    items = pc.list_flatten(lists)
    items = items if pa.types.is_float32(items.type) else items.cast(pa.float64(), safe=False)
    matrix = np.array(items.to_numpy(zero_copy_only=False)).reshape(is_present.sum(), length)
    for row in np.flatnonzero(is_present)[~np.isfinite(matrix).all(axis=1)][:1]:
        raise TrainsetError(
            f"{column} has a vector that holds null, NaN or infinity in {describe_row(int(row))}. "
            "Make that whole vector null."
        )
    return Vectors(matrix, np.where(is_present, np.cumsum(is_present) - 1, -1))


def build_vector_column(vectors: Vectors) -> pa.Array:
    """The inverse of `read_vectors`: a list for each row, or null."""
    row_count, length = vectors.matrix.shape
    lists = pa.LargeListArray.from_arrays(np.arange(row_count + 1) * length, vectors.matrix.ravel())
    return lists.take(pa.array(vectors.indexes, mask=vectors.indexes < 0))
