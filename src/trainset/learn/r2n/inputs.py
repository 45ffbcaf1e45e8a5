"""Turns a level's columns into numbers and codes, with scales and vocabularies from the training samples' trees."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.learn import coding
from trainset.learn.r2n.leaves import fit_leaf
from trainset.learn.r2n.trees import Indices, Level

MAX_VOCABULARY_SIZE = 20_000
MIN_VALUE_COUNT = 5

# For each column: its `kind`, and the `values` of its vocabulary, its `quantiles` and their `ranks`, or the
# result of `fit_leaf`.
Scheme = dict[str, dict[str, Any]]


def fit_scheme(level: Level, training_rows: Indices, max_image_size: int) -> Scheme:
    """Omits a column that has no usable value in `training_rows`."""
    scheme: Scheme = {}
    rows = level.rows.take(training_rows)
    for name, kind in level.kinds.items():
        if name in level.leaves:
            if fitted := fit_leaf(level.leaves[name], kind, training_rows, max_image_size):
                scheme[name] = fitted
            continue
        if kind in ("category", "text"):
            column = _split_tokens(rows[name]).flatten() if kind == "text" else rows[name]
            if values := coding.vocabulary(column, MAX_VOCABULARY_SIZE, MIN_VALUE_COUNT):
                scheme[name] = {"kind": kind, "values": values}
            continue
        numbers = _get_numbers(rows, name, kind)
        present = numbers[~np.isnan(numbers)]
        if len(present):
            quantiles, ranks = fit_quantiles(present, np.linspace(-1.7, 1.7, 101))
            gaps = len(present) < len(numbers)
            scheme[name] = {"kind": kind, "quantiles": quantiles, "ranks": ranks, "gaps": gaps}
    return scheme


def fit_quantiles(values: NDArray[np.float64], targets: NDArray[np.float64]) -> tuple[list[float], list[float]]:
    """The points for `np.interp` that map evenly spaced quantiles of `values` to `targets`. Ties get their mean target.

    The rarest values of a skewed column fall between quantiles, but the minimum and maximum are always among them.
    """
    quantiles = np.quantile(values, np.linspace(0, 1, len(targets)), method="nearest")
    distinct, indexes = np.unique(quantiles, return_inverse=True)
    return distinct.tolist(), (np.bincount(indexes, targets) / np.bincount(indexes)).tolist()


def dense(rows: pa.Table, scheme: Scheme) -> NDArray[np.float32]:
    """A 1 that says the row exists; each number's rank, which no outlier can distort; and flags of missing ones."""
    columns: list[NDArray[Any]] = [np.ones(len(rows), np.float32)]
    for name, fitted in scheme.items():
        if "quantiles" in fitted:
            numbers = _get_numbers(rows, name, fitted["kind"])
            columns.append(np.nan_to_num(np.interp(numbers, fitted["quantiles"], fitted["ranks"])).astype(np.float32))
            if fitted["gaps"]:
                columns.append(np.isnan(numbers))
    return np.column_stack(columns)


def bags(rows: pa.Table, scheme: Scheme) -> list[tuple[NDArray[np.int64], NDArray[np.int64], int]]:
    """For each category or text: its codes, where each row's start, and how many codes there are."""
    result = []
    for name, fitted in scheme.items():
        if "values" in fitted:
            values, starts = rows[name], np.arange(len(rows) + 1)
            if fitted["kind"] == "text":
                tokens = _split_tokens(values)
                values, starts = tokens.flatten(), tokens.offsets.to_numpy().astype(np.int64)
            result.append((coding.codes(values, fitted["values"]), starts, len(fitted["values"]) + 2))
    return result


def _split_tokens(texts: pa.ChunkedArray) -> pa.ListArray:
    """The warehouse has put one space between tokens."""
    return pc.split_pattern(texts.combine_chunks().cast(pa.string()).fill_null(""), " ")


def _get_numbers(rows: pa.Table, name: str, kind: str) -> NDArray[np.float64]:
    """A time is read as its age at the cutoff, which means the same next year."""
    return coding.numbers(pc.subtract(rows["_as_of"], rows[name]) if kind == "time" else rows[name])
