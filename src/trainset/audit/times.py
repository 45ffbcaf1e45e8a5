"""Finds the time columns of a table: dates, timestamps, and text or numbers that `read_input` reads as times."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pyarrow as pa

from trainset.audit.samples import Table
from trainset.errors import TrainsetError
from trainset.layout import is_number, is_time
from trainset.warehouse import Warehouse

DAY_MICROS = 86_400 * 10**6
PROBE_ROW_COUNT = 500
# Ids and amounts can have the size of an epoch time, so most values must lie this near the samples' times.
EPOCH_MARGIN_MICROS = 3653 * DAY_MICROS

TimeRange = tuple[int, int]  # the first and last sample time, in microseconds


@dataclass(frozen=True)
class TimeColumn:
    name: str
    sql: str  # the quoted column, or the expression given in --time
    is_date: bool = False
    date_order: str | None = None  # set if the values are text or numbers
    is_row_time: bool = True  # false for an attribute of an entity that is repeated on its events

    def render_start(self, warehouse: Warehouse, alias: str = "") -> str:
        """The time in microseconds, with a date at the start of its day."""
        return self._render(warehouse, alias, is_date_end=False)

    def render_known(self, warehouse: Warehouse, alias: str = "") -> str:
        """The same, with a date at the end of its day."""
        return self._render(warehouse, alias, is_date_end=self.is_date)

    def _render(self, warehouse: Warehouse, alias: str, is_date_end: bool) -> str:
        value = f"{alias}.{self.sql}" if alias else self.sql
        return str(warehouse.macros.companion_render_time(value, self.date_order, is_date_end))


def list_typed_times(warehouse: Warehouse, table: Table) -> list[TimeColumn]:
    return [
        TimeColumn(field.name, warehouse.quote(field.name), pa.types.is_date(field.type))
        for field in table.schema
        if is_time(field.type)
    ]


def has_values(warehouse: Warehouse, table: Table, time: TimeColumn) -> bool:
    return bool(warehouse.rows(f"select 1 as one from {table.relation} as input where {time.sql} is not null limit 1"))


def find_encoded_times(
    warehouse: Warehouse, table: Table, sample_range: TimeRange, excluded: Collection[str]
) -> list[TimeColumn]:
    """The text and number columns that hold times, of which some are at or after the first sample."""
    times = []
    for field in table.schema:
        if field.name in excluded or not _can_encode_time(field.type):
            continue
        time = _detect_encoding(warehouse, table, TimeColumn(field.name, warehouse.quote(field.name)))
        if time and _overlaps_samples(warehouse, table, time, sample_range):
            times.append(time)
    return times


def parse_time_option(warehouse: Warehouse, table_name: str, table: Table, expression: str) -> TimeColumn:
    """The time that `--time table_name=expression` gives."""
    time = TimeColumn(expression, str(warehouse.macros.companion_render_expression(expression)))
    value_type = warehouse.schema(f"(select {time.sql} as given from {table.relation} as input) as typed").types[0]
    if is_time(value_type):
        return replace(time, is_date=pa.types.is_date(value_type))
    if encoded := _detect_encoding(warehouse, table, time):
        return encoded
    raise TrainsetError(
        f"--time {table_name}={expression} gives {value_type} values that are not times, or dates whose order of "
        "day and month is ambiguous. Pass a SQL expression that converts them to a date or timestamp."
    )


def _can_encode_time(value_type: pa.DataType) -> bool:
    is_text = pa.types.is_string(value_type) or pa.types.is_large_string(value_type)
    return bool(is_text or pa.types.is_dictionary(value_type) or is_number(value_type))


def _detect_encoding(warehouse: Warehouse, table: Table, time: TimeColumn) -> TimeColumn | None:
    """None unless most values parse, and the date orders that parse the most values agree on them."""
    detection = warehouse.macros.companion_plan_time_detection("_text")
    date_orders = detection["date_orders"]
    candidates = [replace(time, date_order=order) for order in date_orders]
    parsed = ", ".join(f"{c.render_start(warehouse)} as _{c.date_order}" for c in candidates)
    text = warehouse.sql("text", time.sql)
    is_missing = warehouse.macros.companion_plan_time_detection(text)["is_missing"]
    rows = f"select * from {table.relation} as input where not ({is_missing})"
    counts = ", ".join(f"count(_{order})" for order in date_orders)
    try:
        with warehouse.transaction():
            probe = f"select {parsed} from ({rows} limit {PROBE_ROW_COUNT}) as input"
            row_count, *parsed_counts = _fetch_row(warehouse, f"select count(*), {counts} from ({probe}) as parsed")
    except Exception:
        # PostgreSQL raises on text that only resembles a time or a number, such as the id 1e4567.
        return None
    if 2 * max(parsed_counts) <= row_count:
        return None

    values = f"(select {parsed}, {text} as _text from ({rows}) as input) as parsed"
    parsed_counts = _fetch_row(warehouse, f"select {counts} from {values}")
    best = [c for c, count in zip(candidates, parsed_counts, strict=True) if count == max(parsed_counts)]
    first = f"_{best[0].date_order}"
    disagrees = " or ".join(f"{first} <> _{candidate.date_order}" for candidate in best)
    has_time_of_day = f"{first} is not null and not ({detection['is_bare_date']})"
    ambiguous_count, timestamp_count = _fetch_row(
        warehouse,
        f"select count(case when {disagrees} then 1 end), count(case when {has_time_of_day} then 1 end) from {values}",
    )
    return None if ambiguous_count else replace(best[0], is_date=not timestamp_count)


def _overlaps_samples(warehouse: Warehouse, table: Table, time: TimeColumn, sample_range: TimeRange) -> bool:
    first, last = sample_range
    parsed_count, near_count, newest = _fetch_row(
        warehouse,
        f"""
        select
            count(_at),
            count(case when _at between {first - EPOCH_MARGIN_MICROS} and {last + EPOCH_MARGIN_MICROS} then 1 end),
            max(_at)
        from (select {time.render_known(warehouse)} as _at from {table.relation} as input) as parsed
        """,
    )
    return 2 * near_count > parsed_count and newest >= first


def _fetch_row(warehouse: Warehouse, sql: str) -> list[int]:
    return [int(value or 0) for value in warehouse.execute(sql).fetchall()[0]]
