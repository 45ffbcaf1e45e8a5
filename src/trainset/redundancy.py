"""Finds the features that are constant, or copies of another, on the training rows."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainset.categories import encode_category
from trainset.layout import Layout, is_number_or_boolean, parse_window
from trainset.warehouse import Warehouse


@dataclass(frozen=True)
class Redundancy:
    constants: list[str]
    copies: dict[str, str]  # for each copy, the equal feature that is kept

    def remove_from(self, features: list[str]) -> list[str]:
        redundant = {*self.constants, *self.copies}
        return [name for name in features if name not in redundant]


def find_redundant_features(
    warehouse: Warehouse, layout: Layout, batches: Iterable[pa.RecordBatch], features: list[str]
) -> Redundancy:
    """Compares `features` in one pass over `batches`. Null is a value, and equals NaN.

    Of equal features, the one with the shortest window is kept, so that every lookback that had one still has it.
    """
    features = [name for name in features if name in layout.categories or is_number_or_boolean(layout.kind(name))]
    digests = {name: hashlib.sha256(repr(layout.categories.get(name)).encode()) for name in features}
    first_values: dict[str, int] = {}
    varying = set()
    for batch in filter(len, batches):
        for name in features:
            bits = _convert_to_bits(layout, name, batch[name])
            digests[name].update(bits.data)
            if name not in varying and (bits != first_values.setdefault(name, bits[0])).any():
                varying.add(name)

    lengths = {window: parse_window(warehouse, "windows", window) for window in set(layout.windows.values())}
    originals: dict[bytes, str] = {}
    for name in sorted(features, key=lambda name: lengths.get(layout.windows.get(name, ""), 0)):
        originals.setdefault(digests[name].digest(), name)
    kept = {name: originals[digests[name].digest()] for name in features if name in varying}
    return Redundancy(
        constants=[name for name in features if name not in varying],
        copies={name: original for name, original in kept.items() if name != original},
    )


def _convert_to_bits(layout: Layout, name: str, column: pa.Array) -> NDArray[np.uint64]:
    """The bit patterns of the values that a model is given, with one pattern for zero and one for NaN."""
    if name in layout.categories:
        column = encode_category(column, layout.categories[name])
    values = np.asarray(column.to_numpy(zero_copy_only=False), dtype=float)
    return np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
