"""Converts between Arrow values and those that pass through dbt's adapter."""

import json
import math
import re
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

# Snowflake writes a SQL null in an array as `undefined`, which is not JSON.
STRING_OR_UNDEFINED = re.compile(r'("(?:[^"\\]|\\.)*")|undefined')


def build_array(values: list[Any], kind: pa.DataType) -> pa.Array:
    """A result column as `kind`. Whole numbers beyond 64 bits become decimals, and keep every digit."""
    if pa.types.is_list(kind):
        lists = [None if value is None else parse_list(value) for value in values]
        items = build_array([item for items in lists for item in items or ()], kind.value_type)
        offsets = [0]
        for value in lists:
            offsets.append(offsets[-1] + len(value or ()))
        return pa.ListArray.from_arrays(offsets, items, mask=pa.array([value is None for value in lists], pa.bool_()))
    if pa.types.is_integer(kind):
        numbers = [None if value is None else int(value) for value in values]
        is_in_range = all(-(2**63) <= number < 2**63 for number in numbers if number)
        return pa.array(numbers, kind if is_in_range else pa.decimal128(38, 0))
    if pa.types.is_floating(kind):
        return pa.array([None if value is None else float(value) for value in values], kind)
    if pa.types.is_string(kind):
        return pa.array([None if value is None else str(value) for value in values], kind)
    # Booleans, dates and times are text only as the items of a list.
    return pa.array(values).cast(kind) if any(isinstance(value, str) for value in values) else pa.array(values, kind)


def parse_list(text: str) -> list[Any]:
    items: list[Any] = json.loads(STRING_OR_UNDEFINED.sub(lambda match: match[1] or "null", text))
    return items


def format_cell(value: Any) -> str | None:
    """`value` as text that every engine casts to the same value. A list is a JSON array of such text."""
    match value:
        case None:
            return None
        case list():
            return json.dumps([format_cell(item) for item in value], ensure_ascii=False)
        case bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case datetime() if value.tzinfo:
            return str(value.astimezone(UTC).replace(tzinfo=None))
    return str(value)
