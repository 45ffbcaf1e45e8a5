"""Converts columns of vectors and of image paths to arrays, normalised by the statistics of the training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainset.learn.vectors import Vectors, read_vectors
from trainset.progress import progress

MAX_FITTED_IMAGE_COUNT = 1000
# A standardised value is clipped to this, because a component that is rarely nonzero has a tiny standard deviation.
MAX_Z_SCORE = 5


@dataclass(frozen=True)
class LeafColumn:
    """Row i of a level has `values[indexes[i]]`, or no value if that index is -1.

    `describe_row` takes an index of `values`, and returns the text that names its row in an error.
    """

    name: str
    values: pa.ChunkedArray
    indexes: NDArray[np.int64]
    describe_row: Callable[[int], str]


def fit_leaf(column: LeafColumn, kind: str, training_rows: NDArray[np.int64], max_image_size: int) -> dict[str, Any]:
    """The `mean` and `scale` of each component or channel, and the image `size`. Empty if there is no value to fit."""
    indexes: list[int] = np.setdiff1d(column.indexes[training_rows], [-1]).tolist()
    if not indexes:
        return {}
    fitted: dict[str, Any] = {"kind": kind}
    values: NDArray[Any]
    if kind == "vector":
        values = read_vectors(
            column.values.take(indexes), column.name, lambda i: column.describe_row(indexes[i])
        ).matrix
    else:
        indexes = indexes[:: -(-len(indexes) // MAX_FITTED_IMAGE_COUNT)]
        images = [_load_pixels(column, index, max_image_size, can_enlarge=False) for index in indexes]
        fitted["size"] = max(max(image.shape[:2]) for image in images)
        values = np.concatenate([image.reshape(-1, 3) for image in images])
    if not len(values):
        return {}
    scale = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0, dtype=np.float64), 1)
    return fitted | {"mean": values.mean(axis=0, dtype=np.float64).tolist(), "scale": scale.tolist()}


def encode_leaf(column: LeafColumn, fitted: dict[str, Any]) -> Vectors:
    """The matrix has the shape (count, length) for vectors, and (count, 3, size, size) for images."""
    mean, scale = np.array(fitted["mean"]), np.array(fitted["scale"])

    def standardize(values: NDArray[Any]) -> NDArray[np.float32]:
        return np.asarray(((values - mean) / scale).clip(-MAX_Z_SCORE, MAX_Z_SCORE), np.float32)

    if fitted["kind"] == "vector":
        vectors = read_vectors(column.values, column.name, column.describe_row, len(mean))
        return Vectors(standardize(vectors.matrix), np.append(vectors.indexes, -1)[column.indexes])
    images = np.empty((len(column.values), 3, fitted["size"], fitted["size"]), np.float16)
    for index in progress(range(len(images)), "Loading", unit="image"):
        images[index] = standardize(_load_pixels(column, index, fitted["size"])).transpose(2, 0, 1)
    return Vectors(images, column.indexes)


def _load_pixels(column: LeafColumn, index: int, size: int, can_enlarge: bool = True) -> NDArray[np.uint8]:
    """RGB pixels, resized to `size` by `size`. Without `can_enlarge`, a shorter side keeps its length."""
    from trainset.learn.images import load_image  # Only an entity set with images needs the images extra.

    image = load_image(column.values[index].as_py(), column.name, column.describe_row(index))
    width, height = (size if can_enlarge else min(size, side) for side in image.size)
    return np.asarray(image.resize((width, height), reducing_gap=3))
