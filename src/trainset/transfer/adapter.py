"""Reads and writes through `adapter.execute`, which every dbt adapter has. It holds a whole result in memory."""

import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from trainset.errors import TrainsetError
from trainset.transfer.values import build_array, format_cell, parse_list

if TYPE_CHECKING:
    from trainset.warehouse import Warehouse

# BigQuery takes 1,024K characters a statement, Snowflake recommends under 1 MB, and its VALUES took 16,384 rows.
MAX_INSERT_CHARACTERS = 250_000
MAX_INSERT_ROWS = 10_000
LIST_PROBE_ROW_COUNT = 1000
PLAIN_TEXT = re.compile(r"[\w .:+-]*")
ARROW_TYPES = {"integer": pa.int64(), "float": pa.float64(), "boolean": pa.bool_(), "date": pa.date32()}


@dataclass(frozen=True)
class Result:
    """The part of a DB-API cursor that callers of `Warehouse.execute` use."""

    rows: list[tuple[Any, ...]]

    def fetchall(self) -> list[tuple[Any, ...]]:
        return self.rows


class AdapterTransfer:
    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self.to_arrow_type = cache(self._to_arrow_type)

    def interrupt(self) -> None:
        """For a signal handler: cancels the running query, if the next statement would wait for it."""

    def execute(self, sql: str) -> Any:
        """agate, which holds dbt's results, gives floats as Decimal and lists as JSON text."""
        _, table = self.warehouse.adapter.execute(sql, fetch=True)
        return Result([tuple(row) for row in table.rows])

    def fetch_rows(self, sql: str) -> list[dict[str, Any]]:
        return list(self.read(sql, MAX_INSERT_ROWS).read_all().to_pylist())

    def fetch_schema(self, sql: str) -> pa.Schema:
        """The types come from the engine, since agate guesses them from the values."""
        macros = self.warehouse.macros
        names, sql_types = zip(*macros.companion_fetch_query_types(sql), strict=True)
        return pa.schema(
            (name, self._probe_list_type(sql, name) if sql_type == "array" else self.to_arrow_type(sql_type))
            for name, sql_type in zip(macros.companion_fold_names(names), sql_types, strict=True)
        )

    def read(self, sql: str, batch_rows: int) -> pa.RecordBatchReader:
        schema = self.fetch_schema(sql)
        rows = self.execute(self.render_read(sql, schema)).fetchall()
        arrays = [build_array([row[index] for row in rows], kind) for index, kind in enumerate(schema.types)]
        return pa.Table.from_arrays(arrays, schema.names).to_reader(batch_rows)

    def render_read(self, sql: str, schema: pa.Schema) -> str:
        """The query that `read` runs. An engine need not keep the order of a subquery, so `sql` is not wrapped."""
        return sql

    def replace(self, relation: Any, table: pa.Table) -> None:
        """An engine may have no transactions, so the old table stays until a staging table holds all the rows."""
        warehouse = self.warehouse
        staging = relation.incorporate(path={"identifier": f"trainset_incoming_{uuid.uuid4().hex}"}, type="table")
        selects = self._render_selects(table)
        self.execute(f"create table {staging} as {next(selects)}")
        try:
            for select in selects:
                self.execute(f"insert into {staging} {select}")
            if templates := self._choose_replacement(relation, staging):
                for template in templates:
                    self.execute(template.format(relation, staging))
            else:
                # dbt's own drop cascades on some engines, and would drop the views that read the table.
                self.execute(f"drop table if exists {relation}")
                warehouse.adapter.cache_dropped(relation)
                warehouse.adapter.rename_relation(staging, relation.incorporate(type="table"))
        finally:
            self.execute(f"drop table if exists {staging}")

    def render_text_row(self, cells: Sequence[str | None]) -> str:
        return f"({', '.join(map(self._render_text, cells))})"

    def render_text_rows(self, names: list[str], rows: list[str]) -> str:
        """A select of the results of `render_text_row`."""
        return str(self.warehouse.macros.companion_render_rows(names, rows))

    @cached_property
    def _null_text(self) -> str:
        return self.warehouse.sql("text", "null")

    def _render_text(self, cell: str | None) -> str:
        if cell is None:
            return self._null_text
        return f"'{cell}'" if PLAIN_TEXT.fullmatch(cell) else self.warehouse.literal(cell)

    def _render_selects(self, table: pa.Table) -> Iterator[str]:
        """Selects that together give the rows of `table`. There is one even for no rows, to give the columns."""
        names = [f"_cell_{index}" for index in range(table.num_columns)]
        columns = ", ".join(
            f"{self._render_cast(name, field.name, field.type)} as {self.warehouse.quote(field.name)}"
            for name, field in zip(names, table.schema, strict=True)
        )
        values = chain.from_iterable(
            zip(*(column.to_pylist() for column in batch.columns), strict=True)
            for batch in table.to_batches(MAX_INSERT_ROWS)
        )
        values = values if table.num_rows else chain([(None,) * len(names)])
        condition = "" if table.num_rows else " where 1 = 0"
        for rows in _split_by_size(self.render_text_row([format_cell(value) for value in row]) for row in values):
            yield f"select {columns} from ({self.render_text_rows(names, rows)}) as _cells{condition}"

    def _render_cast(self, text: str, column: str, kind: pa.DataType) -> str:
        """SQL that converts the SQL `text`, a result of `format_cell`, to the type of `column`."""
        render = self.warehouse.sql
        if pa.types.is_dictionary(kind):
            return self._render_cast(text, column, kind.value_type)
        if hasattr(kind, "value_field") and not pa.types.is_nested(kind.value_type):
            return render("transfer.list", text, self._render_cast("_item", column, kind.value_type))
        if pa.types.is_nested(kind) or kind in (pa.binary(), pa.large_binary()):
            raise TrainsetError(
                f"the column {column} is of type {kind}, which cannot be written through dbt's adapter."
            )
        if pa.types.is_decimal(kind):
            return render("transfer.decimal", text, kind.precision, kind.scale)
        if pa.types.is_timestamp(kind):
            return render("transfer.zoned_timestamp" if kind.tz else "transfer.timestamp", text)
        entries = {
            "bigint": pa.types.is_integer,
            "double": pa.types.is_floating,
            "transfer.boolean": pa.types.is_boolean,
            "transfer.date": pa.types.is_date,
        }
        return render(next((entry for entry, is_match in entries.items() if is_match(kind)), "text"), text)

    def _choose_replacement(self, relation: Any, staging: Any) -> list[str] | None:
        warehouse = self.warehouse
        dialect = warehouse.macros.companion_get_dialect("transfer")
        can_refill = (
            dialect["refill"]
            and warehouse.column_names(relation)
            and warehouse.schema(relation) == warehouse.schema(staging)
        )
        templates: list[str] | None = dialect["refill" if can_refill else "replace"]
        return templates

    def _to_arrow_type(self, sql_type: str) -> pa.DataType:
        macros = self.warehouse.macros
        if match := re.fullmatch(r"(.+)\[\d*\]|array[<(](.+)[>)]", sql_type):
            return pa.list_(self.to_arrow_type(match[1] or match[2]))
        if sql_type in macros.companion_get_dialect("inputs")["single_floats"]:
            return pa.float32()
        kind = macros.companion_get_type_kind(sql_type)
        if kind == "timestamp":
            return pa.timestamp("us", "UTC" if re.search("with time zone|_l?tz", sql_type) else None)
        return ARROW_TYPES.get(kind, pa.string())

    def _probe_list_type(self, sql: str, name: str) -> pa.DataType:
        """Snowflake's ARRAY has no item type, so the first values decide it."""
        column = self.warehouse.quote(name)
        query = f"select {column} from ({sql}) as _probed where {column} is not null limit {LIST_PROBE_ROW_COUNT}"
        item_types = {type(item) for (text,) in self.execute(query).fetchall() for item in parse_list(text)}
        return pa.list_(pa.string() if str in item_types else pa.float64() if float in item_types else pa.int64())


def _split_by_size(rows: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for row in rows:
        if batch and (size + len(row) > MAX_INSERT_CHARACTERS or len(batch) == MAX_INSERT_ROWS):
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += len(row)
    yield batch
