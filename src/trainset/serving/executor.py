"""Runs a transform's SQL as one prepared statement.

DuckDB keeps the plan of a prepared statement only if it scans no table, and planning costs ten times as much as
transforming a record. The input and the lookups are therefore functions, which `macros/dialect/in_memory.sql` calls.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from trainset.errors import TrainsetError, format_error_line

MAX_TUPLE_ROW_COUNT = 500
INPUT_ROWS = """\
with input_rows as (
    select unnest(_row) from (select read_rows(_index) as _row from (select unnest(range(count_rows())) as _index))
)"""


def connect() -> duckdb.DuckDBPyConnection:
    """With one thread, rows keep their order and the functions run in the caller's thread."""
    connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    return connection.execute("set TimeZone = 'UTC'; set enable_external_access = false")


def get_duckdb_types(connection: duckdb.DuckDBPyConnection, schema: pa.Schema) -> list[Any]:
    return connection.from_arrow(schema.empty_table()).types


class Lookup:
    """A hash index on the first column of `table`. Executors share it, and only read it."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._row_indexes = {key: index for index, key in enumerate(table.column(0).to_pylist())}
        self._rows = _to_struct_array(table.remove_column(0))

    def find_rows(self, keys: pa.ChunkedArray) -> pa.StructArray:
        """The other columns for each key, or null. The null key is a key like any other."""
        return self._rows.take(pa.array(list(map(self._row_indexes.get, keys.to_pylist())), pa.int64()))


class Executor:
    """One connection, for one thread at a time. `sql` selects from `input_rows`, which has `schema`."""

    def __init__(self, sql: str, schema: pa.Schema, lookups: Mapping[str, Lookup]) -> None:
        self._connection = connect()
        # The functions hold these two lists and not `self`, or the connection could never be garbage collected.
        self._batches = batches = [_to_struct_array(schema.empty_table())]
        dictionaries: list[dict[str, str]] = []

        def register_dictionary(text: str) -> int:
            dictionaries.append({word: str(value) for word, value in json.loads(text).items()})
            return len(dictionaries) - 1

        def translate_word(numbers: pa.ChunkedArray, words: pa.ChunkedArray) -> pa.Array:
            return pa.array(list(map(dictionaries[numbers[0].as_py()].get, words.to_pylist())), pa.string())

        def read_rows(indexes: pa.ChunkedArray) -> pa.StructArray:
            return batches[0].take(indexes.combine_chunks())

        create_function: Any = self._connection.create_function
        vectorized = {"type": "arrow", "null_handling": "special"}
        create_function("count_rows", lambda: len(batches[0]), [], "bigint", side_effects=True)
        create_function("read_rows", read_rows, ["bigint"], self._get_row_type(schema), side_effects=True, **vectorized)
        create_function("register_dictionary", register_dictionary, ["varchar"], "bigint")
        create_function("translate_word", translate_word, ["bigint", "varchar"], "varchar", **vectorized)
        for name, lookup in lookups.items():
            key_type = get_duckdb_types(self._connection, lookup.table.schema)[0]
            row_type = self._get_row_type(lookup.table.schema.remove(0))
            create_function(name, lookup.find_rows, [key_type], row_type, **vectorized)
        try:
            self._connection.execute(f"prepare transform as {INPUT_ROWS}\nselect * from (\n{sql}\n)")
        except duckdb.Error as error:
            raise TrainsetError(format_error_line(error)) from error

    def fetch_table(self, rows: pa.Table) -> pa.Table:
        with self._provide_rows(rows):
            return self._connection.sql("execute transform").to_arrow_table()

    def fetch_records(self, rows: pa.Table) -> list[dict[str, Any]]:
        """Fetching tuples has a lower fixed cost than Arrow, and a higher cost for each row."""
        if len(rows) > MAX_TUPLE_ROW_COUNT:
            return list(_to_struct_array(self.fetch_table(rows)).to_pylist())  # Faster than Table.to_pylist.
        with self._provide_rows(rows):
            result = self._connection.execute("execute transform")
            names = [column[0] for column in result.description]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    @contextmanager
    def _provide_rows(self, rows: pa.Table) -> Iterator[None]:
        self._batches.insert(0, _to_struct_array(rows))
        try:
            yield
        except duckdb.Error as error:
            raise TrainsetError(format_error_line(error)) from error
        finally:
            del self._batches[0]

    def _get_row_type(self, schema: pa.Schema) -> Any:
        return get_duckdb_types(self._connection, pa.schema({"row": pa.struct(schema)}))[0]


def _to_struct_array(table: pa.Table) -> pa.StructArray:
    return pa.StructArray.from_arrays([column.combine_chunks() for column in table.columns], table.column_names)
