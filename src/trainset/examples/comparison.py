"""Compares a table built on one engine with the same table built on another."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

type Rows = Sequence[Mapping[str, Any]]

TOLERANCE = 1e-9
ENGINE_SPECIFIC_TEXT = re.compile(r"\d+:-?\d+|[0-9a-f]{32}|duckdb|postgres|spark|databricks|snowflake|bigquery")


def find_difference(actual: Rows, expected: Rows, engine: str | None = None) -> str | None:
    """None if both have the same columns in the same order, and the same rows in any order.

    `engine` is the adapter type of `actual`.
    """
    if engine == "bigquery":  # which stores a null array as an empty one
        actual, expected = _replace_empty_lists(actual), _replace_empty_lists(expected)
    if len(actual) != len(expected):
        return f"{len(actual)} rows, expected {len(expected)}"
    if not expected:
        return None
    if list(actual[0]) != list(expected[0]):
        return f"the columns {list(actual[0])}, expected {list(expected[0])}"
    integer_columns = [name for name in expected[0] if all(isinstance(row[name], int) for row in expected)]
    row_pairs = zip(_sort_rows(actual, integer_columns), _sort_rows(expected, integer_columns), strict=True)
    for row, expected_row in row_pairs:
        for name, value in expected_row.items():
            if not is_same_value(row[name], value):
                row_start = ", ".join(map(str, list(expected_row.values())[:5]))
                return f"{name} is {row[name]!r}, expected {value!r}, in the row that starts {row_start}"
    return None


def is_same_value(actual: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    if isinstance(expected, list) and isinstance(actual, list):
        return len(actual) == len(expected) and all(
            is_same_value(item, expected_item, tolerance) for item, expected_item in zip(actual, expected, strict=True)
        )
    if isinstance(expected, float) and isinstance(actual, float | int | Decimal):
        both_nan = math.isnan(expected) and math.isnan(actual)
        return both_nan or math.isclose(actual, expected, rel_tol=tolerance, abs_tol=tolerance)
    return bool(actual == expected)


def _replace_empty_lists(rows: Rows) -> Rows:
    return [{name: None if value == [] else value for name, value in row.items()} for row in rows]


def _sort_rows(rows: Rows, integer_columns: Sequence[str]) -> Rows:
    masked = [
        {name: None if _is_engine_specific(name, value) else value for name, value in row.items()} for row in rows
    ]
    return sorted(
        masked,
        key=lambda row: ([str(row[name]) for name in integer_columns], [_format_rounded(v) for v in row.values()]),
    )


def _format_rounded(value: Any) -> str:
    if isinstance(value, list):
        return str([_format_rounded(item) for item in value])
    return f"{round(float(value), 6) + 0.0:.6g}" if isinstance(value, float | int | Decimal) else str(value)


def _is_engine_specific(column: str, value: Any) -> bool:
    """The names of the engine and its types, a recipe's checksums of its rows and SQL, and the time of the run."""
    return (
        column == "data_type"
        or (column == "text_value" and ENGINE_SPECIFIC_TEXT.fullmatch(value or "") is not None)
        or (column == "as_of" and isinstance(value, datetime) and abs(value - datetime.now()).days == 0)
    )
