"""Converts a caller's values to the types that the warehouse has for their columns."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

TIMESTAMP = pa.timestamp("us")


def widen_type(data_type: pa.DataType) -> pa.DataType:
    """The type in which a service passes the values of a warehouse column."""
    if types.is_dictionary(data_type):
        return widen_type(data_type.value_type)
    if types.is_integer(data_type) and data_type != pa.uint64():
        return pa.int64()
    if types.is_decimal(data_type) and data_type.scale:
        return pa.float64()
    if types.is_timestamp(data_type):
        return pa.timestamp("us", "UTC" if data_type.tz else None)
    if types.is_list(data_type):
        return pa.list_(widen_type(data_type.value_type))
    return pa.string() if _is_text(data_type) else data_type


def convert_values(values: Sequence[Any], data_type: pa.DataType) -> pa.Array:
    """Each Python type is converted apart, so that a value's result does not depend on the others in its batch."""
    python_types = set(map(type, values)) - {type(None)}
    if len(python_types) > 1:
        indexes_by_type = defaultdict(list)
        for index, value in enumerate(values):
            indexes_by_type[type(value)].append(index)
        groups = list(indexes_by_type.values())
        arrays = [convert_values([values[index] for index in group], data_type) for group in groups]
        return pa.concat_arrays(arrays).take(np.argsort(np.concatenate(groups)))
    if python_types == {UUID}:
        values = [value and str(value) for value in values]
    source_type = TIMESTAMP if python_types == {datetime} else None
    is_float = python_types == {float}  # Elsewhere, pandas' markers of a missing value are read as null.
    return convert_array(pa.array(values, source_type, from_pandas=not is_float), data_type)


def convert_array(array: pa.Array, data_type: pa.DataType) -> pa.Array:
    """Raises `ValueError` or `ArrowException` for a value that `data_type` cannot hold."""
    if array.type == data_type:
        return array
    if types.is_dictionary(array.type):
        return convert_array(array.dictionary_decode(), data_type)
    if types.is_floating(array.type) and not types.is_floating(data_type):
        array = pc.if_else(pc.is_finite(array), array, None)
    if array.null_count == len(array):
        return pa.nulls(len(array), data_type)
    if types.is_timestamp(data_type) or types.is_date(data_type):
        return _convert_times(array).cast(data_type, safe=False)
    if types.is_floating(array.type) and _is_text(data_type):
        return pa.array([None if number is None else _format_float(number) for number in array.to_pylist()], data_type)
    if types.is_decimal(array.type) and types.is_floating(data_type):
        array = array.cast(pa.string())  # The direct cast is not correctly rounded.
    if types.is_integer(array.type) and types.is_decimal(data_type):
        array = array.cast(pa.decimal128(38, 0))
    return array.cast(data_type, safe=not types.is_floating(data_type))


def _convert_times(array: pa.Array) -> pa.Array:
    """Timestamps in UTC, with no zone."""
    if _is_text(array.type):
        texts = array.to_pylist()
        return pa.array([None if text is None else datetime.fromisoformat(text) for text in texts], TIMESTAMP)
    if not (types.is_timestamp(array.type) or types.is_date(array.type)):
        raise ValueError(f"a value of type {array.type} is not a time. Pass a datetime, a date or ISO 8601 text")
    return array.cast(TIMESTAMP, safe=False)


def _format_float(number: float) -> str:
    """pandas turns an integer column with a missing value into floats, and 17850.0 is still the category '17850'."""
    return str(int(number)) if number.is_integer() else repr(number)


def _is_text(data_type: pa.DataType) -> bool:
    return data_type in (pa.string(), pa.large_string(), pa.string_view())
