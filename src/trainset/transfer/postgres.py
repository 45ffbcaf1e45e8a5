"""PostgreSQL's rows pass through its driver as Python values."""

import uuid
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from trainset.transfer.driver import DriverTransfer


class PostgresTransfer(DriverTransfer):
    # Each type's number in pg_type, the number of its array type, its name, and its Arrow type.
    types = (
        (16, 1000, "boolean", pa.bool_()),
        (21, 1005, "smallint", pa.int16()),
        (23, 1007, "integer", pa.int32()),
        (20, 1016, "bigint", pa.int64()),
        (700, 1021, "real", pa.float32()),
        (701, 1022, "double precision", pa.float64()),
        (1700, 1231, "numeric", pa.float64()),
        (25, 1009, "text", pa.string()),
        (1043, 1015, "varchar", pa.string()),
        (17, 1001, "bytea", pa.binary()),
        (1082, 1182, "date", pa.date32()),
        (1114, 1115, "timestamp", pa.timestamp("us")),
        (1184, 1185, "timestamptz", pa.timestamp("us", "UTC")),
    )

    def read(self, sql: str, batch_rows: int) -> pa.RecordBatchReader:
        # A cursor with a name stays on the server, which then sends only the rows asked for.
        cursor = self.handle.cursor(f"trainset_{uuid.uuid4().hex}", withhold=True)
        cursor.execute(sql)
        first = cursor.fetchmany(batch_rows)
        schema = pa.schema([(column.name, self._get_column_type(column)) for column in cursor.description])

        def fetch_batches(rows: list[Any]) -> Iterator[pa.RecordBatch]:
            while rows:
                columns = zip(zip(*rows, strict=True), schema.types, strict=True)
                yield pa.record_batch([self._build_array(values, kind) for values, kind in columns], schema=schema)
                rows = cursor.fetchmany(batch_rows)
            cursor.close()

        return pa.RecordBatchReader.from_batches(schema, fetch_batches(first))

    def replace(self, relation: Any, table: pa.Table) -> None:
        from psycopg2.extensions import quote_ident
        from psycopg2.extras import execute_values

        cursor, name = self.handle.cursor(), str(relation)
        columns = [(field.name, self._to_sql_type(field.type)) for field in table.schema]
        cursor.execute(
            "select attname, format_type(atttypid, null) from pg_attribute "
            "where attrelid = to_regclass(%s) and attnum > 0 and not attisdropped order by attnum",
            [name],
        )
        present = [
            (column, kind.replace(" without time zone", "").replace(" with time zone", "tz")) for column, kind in cursor
        ]
        # A table cannot be dropped under the views that read it, so one of the right shape is refilled.
        if present == columns:
            cursor.execute(f"truncate {name}")
        else:
            definitions = ", ".join(f"{quote_ident(column, cursor)} {kind}" for column, kind in columns)
            cursor.execute(f"drop table if exists {name}; create table {name} ({definitions})")
        for batch in table.to_batches(10_000):
            rows = zip(*map(self._to_parameters, batch.columns), strict=True)
            execute_values(cursor, f"insert into {name.replace('%', '%%')} values %s", rows, page_size=1000)

    def _to_parameters(self, column: pa.Array) -> list[Any]:
        """A list of floats is sent as an array literal, which is far faster than an expression for each item."""
        if (
            hasattr(column.type, "value_field")
            and pa.types.is_floating(column.type.value_type)
            and not column.flatten().null_count
        ):
            items = pc.binary_join(column.cast(pa.list_(pa.string())), ",")
            column = pc.binary_join_element_wise("{", items, "}", "")
        return list(column.to_pylist())

    def _get_column_type(self, column: Any) -> pa.DataType:
        if column.type_code == 1700 and column.scale == 0 and column.precision <= 38:
            return pa.decimal128(column.precision, 0)
        for number, array_number, _, kind in self.types:
            if column.type_code in (number, array_number):
                return kind if column.type_code == number else pa.list_(kind)
        return pa.string()

    def _build_array(self, values: tuple[Any, ...], kind: pa.DataType) -> pa.Array:
        if kind == pa.list_(pa.float32()):  # The driver gives floats already, and a vector has hundreds.
            return pa.array(values, kind)
        return pa.array([self._convert_value(value, kind) for value in values], kind)

    def _convert_value(self, value: Any, kind: pa.DataType) -> Any:
        """The driver gives `numeric` as Decimal, and types that Arrow lacks as objects of their own."""
        if value is None:
            return None
        if isinstance(value, list) and pa.types.is_list(kind):
            return [self._convert_value(item, kind.value_type) for item in value]
        return float(value) if pa.types.is_float64(kind) else str(value) if pa.types.is_string(kind) else value

    def _to_sql_type(self, kind: pa.DataType) -> str:
        if hasattr(kind, "value_field"):
            return self._to_sql_type(kind.value_type) + "[]"
        if pa.types.is_timestamp(kind):
            return "timestamptz" if kind.tz else "timestamp"
        if pa.types.is_decimal(kind):
            return "numeric"
        exact = (name for _, _, name, known in self.types if known == kind)
        return next(exact, "bigint" if pa.types.is_integer(kind) else "text")
