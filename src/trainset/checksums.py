"""Checksums of a table that do not depend on its row order. Saved models hold them, so their values must not change."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Hashes = NDArray[np.uint64]

# A parallel sum of floats differs from run to run in its last bits, so about 7 digits are compared.
FLOAT_RESOLUTION = 2.0**-23


@dataclass(frozen=True)
class Checksums:
    table: str
    columns: dict[str, str]  # of each column's values, paired with their rows' ids


def compute_checksums(reader: pa.RecordBatchReader, ids: Sequence[str]) -> Checksums:
    """Each checksum is the sum of a 64-bit hash of each row."""
    names = sorted(reader.schema.names)
    table_sum, column_sums = 0, dict.fromkeys(names, 0)
    for batch in reader:
        hashes = {name: _hash_column(batch[name]) for name in names}
        keys = _combine_hashes([hashes[name] for name in ids], len(batch))
        table_sum += int(_combine_hashes(list(hashes.values()), len(batch)).sum())
        for name in names:
            column_sums[name] += int(_combine_hashes([keys, hashes[name]], len(batch)).sum())
    return Checksums(_format_sum(table_sum), {name: _format_sum(total) for name, total in column_sums.items()})


def _hash_column(column: pa.Array) -> Hashes:
    """Null is 0."""
    if pa.types.is_floating(column.type):
        values = np.asarray(column.to_numpy(zero_copy_only=False), dtype=float)
        # arcsinh is linear near 0 and logarithmic beyond 1, so a sum that cancels to nearly 0 rounds to 0.
        rounded = np.round(np.arcsinh(values) / FLOAT_RESOLUTION) + 0.0
        bits = np.where(np.isnan(rounded), np.nan, rounded).view(np.uint64)
    elif pa.types.is_integer(column.type):
        bits = column.fill_null(0).to_numpy().astype(np.uint64)
    elif pa.types.is_timestamp(column.type):
        return _hash_column(column.cast(pa.timestamp("us"), safe=False).cast(pa.int64()))
    elif pa.types.is_nested(column.type):
        bits = _hash_values(column.to_pylist())
    else:
        column = column.cast(pa.string()) if pa.types.is_dictionary(column.type) else column
        distinct = pc.unique(column)
        bits = _hash_values(distinct.to_pylist())[pc.index_in(column, distinct).to_numpy()]
    return np.where(column.is_null().to_numpy(zero_copy_only=False), np.uint64(0), _mix_bits(bits) | np.uint64(1))


def _hash_values(values: Sequence[object]) -> Hashes:
    digests = (hashlib.blake2b(str(value).encode(), digest_size=8).digest() for value in values)
    return np.frombuffer(b"".join(digests), dtype="<u8")


def _combine_hashes(columns: Sequence[Hashes], row_count: int) -> Hashes:
    combined = np.zeros(row_count, np.uint64)
    for hashes in columns:
        combined = _mix_bits(combined) + hashes
    return _mix_bits(combined)


def _mix_bits(values: Hashes) -> Hashes:
    """One step of SplitMix64."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def _format_sum(total: int) -> str:
    return f"{total % 2**64:016x}"
