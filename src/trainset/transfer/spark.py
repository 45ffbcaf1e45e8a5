"""Spark and Databricks, through dbt's adapter.

Their drivers give times in a local time zone, and Thrift gives a list as text with no escaping, so times are read
as numbers and lists as JSON.
"""

import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from trainset.transfer.adapter import AdapterTransfer, Result


class SparkTransfer(AdapterTransfer):
    def execute(self, sql: str) -> Any:
        """`read` needs no agate table, which takes longer to build than the rows take to fetch."""
        _, cursor = self.warehouse.adapter.connections.add_query(sql, auto_begin=False)
        return Result([tuple(row) for row in cursor.fetchall()] if cursor.description else [])

    def render_read(self, sql: str, schema: pa.Schema) -> str:
        """Spark keeps the order of a subquery under a plain select."""
        values = [self._render_portable_value(self.warehouse.quote(field.name), field.type) for field in schema]
        return f"select {', '.join(values)} from (\n{sql}\n)"

    def render_text_row(self, cells: Sequence[str | None]) -> str:
        """Spark parses JSON far faster than VALUES."""
        return json.dumps(cells)

    def render_text_rows(self, names: list[str], rows: list[str]) -> str:
        text = f"[{','.join(rows)}]".encode().hex()
        columns = ", ".join(f"cells[{index}] as {name}" for index, name in enumerate(names))
        return f"select {columns} from (select explode(from_json(string(x'{text}'), 'array<array<string>>')) as cells)"

    def _render_portable_value(self, column: str, kind: pa.DataType) -> str:
        if pa.types.is_timestamp(kind):
            return self.warehouse.sql("micros", column)
        if pa.types.is_date(kind):
            return f"unix_date({column})"
        if pa.types.is_list(kind):
            return f"to_json(transform({column}, _item -> {self._render_portable_value('_item', kind.value_type)}))"
        return f"cast({column} as string)" if pa.types.is_string(kind) else column
