"""Loads a file through `read_input`, with the kinds and the format that its values support."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from trainset.errors import TrainsetError
from trainset.starter import names
from trainset.starter.columns import normalize_column_name
from trainset.starter.formats import FormatDetector
from trainset.warehouse import Warehouse

KINDS_BY_TYPE = {
    "integer": "integer",
    "float": "number",
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamp",
}

type Key = tuple[str, ...]


@dataclass
class Column:
    """`source` is the name in the file, and `kind` one of `read_input`'s."""

    name: str
    source: str
    kind: str
    distinct_count: int = 0
    null_count: int = 0
    minimum: Any = None
    maximum: Any = None
    mean_word_count: float = 0
    stray_values: list[str] = field(default_factory=list)  # of a category whose other values are numbers or times
    is_identifier: bool = False  # a key, a link or a class, whose integers must not become floats

    @property
    def is_time(self) -> bool:
        return self.kind in ("date", "timestamp")

    @property
    def is_free_text(self) -> bool:
        return self.mean_word_count >= 4 and self.distinct_count > 20


@dataclass(eq=False)
class Table:
    """A file. Its rows are in the temporary table `relation`."""

    name: str
    path: str
    format: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    row_count: int = 0
    notes: list[str] = field(default_factory=list)
    derived_from: Table | None = None  # the table whose distinct ids this one holds
    has_unread_columns: bool = False
    row_id: str | None = None  # the column that staging adds, to number the rows

    @property
    def var(self) -> str:
        return f"raw_{self.name}"

    @property
    def relation(self) -> str:
        return f"stg_{self.name}"

    def get_variables(self) -> dict[str, Any]:
        sources = [column.source.lower() for column in self.columns.values()]
        # `read_input` itself finds a column whose name differs only in spaces, hyphens and underscores.
        mapping = {
            column.name: column.source
            for column in self.columns.values()
            if re.sub(r"[\s_-]+", "", column.source) != column.name.replace("_", "")
            or (column.name != column.source and column.name.lower() in sources)
        }
        values = {self.var: self.path, f"{self.var}_columns": mapping, f"{self.var}_format": self.format}
        return {name: value for name, value in values.items() if value}

    def find_column(self, name: str) -> Column | None:
        """By its name here or in the file, and failing that in any letter case and punctuation."""
        exact = [column for column in self.columns.values() if name in (column.name, column.source)]
        similar = [c for c in self.columns.values() if normalize_column_name(c.source) == normalize_column_name(name)]
        return next(iter(exact + similar), None)

    def require_column(self, option: str, name: str) -> Column:
        if column := self.find_column(name):
            return column
        sources = [column.source for column in self.columns.values()]
        listed = ", ".join(sources[:60]) + (", ..." if len(sources) > 60 else ".")
        raise TrainsetError(f"{option} names '{name}', which {self.path} lacks. Its columns are: {listed}")

    def skip_column(self, source: str, reason: str) -> None:
        self.has_unread_columns = True
        self.notes.append(f"{source} is not read, since {reason}")

    def is_unique(self, column: Column) -> bool:
        return column.distinct_count == self.row_count


def fetch_row(warehouse: Warehouse, sql: str) -> Sequence[Any]:
    return list(warehouse.execute(sql).fetchall()[0])


def load_table(warehouse: Warehouse, table: Table, expected_names: Sequence[str], time_names: Sequence[str]) -> None:
    """Fills in `table`. `expected_names` help to find the header, and the columns `time_names` are read as times."""
    warehouse.context["var"] = table.get_variables().get
    opened = warehouse.macros.companion_open_input(table.var, table.path, list(expected_names))
    if not opened["columns"]:
        raise TrainsetError(f"cannot read {table.path}. Name a .csv, .tsv, .jsonl or .parquet file.")
    warehouse.execute(f"create or replace temp table raw_rows as {opened['rows']}")
    file_columns = [column for column in opened["columns"] if not column["name"].startswith("_unnamed_")]
    text_names = [column["name"] for column in file_columns if column["kind"] == "text"]
    kinds = {column["name"]: KINDS_BY_TYPE.get(column["kind"]) for column in file_columns}
    detector = FormatDetector(warehouse, table.path, "raw_rows", table.format, table.notes)
    kinds |= detector.detect_kinds(text_names, opened["null_words"], opened["is_csv"])

    for source, kind in kinds.items():
        if kind:
            name = names.make_identifier(source, table.columns)
            strays = detector.find_stray_values(source, opened["null_words"]) if kind == "category" else []
            table.columns[name] = Column(name, source, kind, stray_values=strays)
        else:
            table.skip_column(source, "it is not a number, text, boolean or time")
    for name in time_names:
        if (column := table.find_column(name)) and not column.is_time:
            column.kind = "timestamp"
    _read_rows(warehouse, table)
    if encoded_times := [column for column in table.columns.values() if _is_encoded_time(warehouse, table, column)]:
        for column in encoded_times:
            column.kind = "timestamp"
        _read_rows(warehouse, table)


def _read_rows(warehouse: Warehouse, table: Table) -> None:
    """Reads the file as its staging model will, and computes the statistics of its columns."""
    warehouse.context["var"] = table.get_variables().get
    sql = warehouse.macros.read_input(table.var, {name: column.kind for name, column in table.columns.items()})
    warehouse.execute(f"create or replace temp table {table.relation} as {sql}")
    (table.row_count,) = fetch_row(warehouse, f"select count(*) from {table.relation}")
    types = {row["column_name"]: row["column_type"] for row in warehouse.rows(f"describe {table.relation}")}
    for column in table.columns.values():
        value = warehouse.quote(column.name)
        aggregates = [
            f"count(distinct {value}), count(*) - count({value}), min({value}), max({value})",
            f"avg(len(string_split({value}, ' ')))" if column.kind == "category" else "0",
            f"bool_and({value} = floor({value}) and abs({value}) < 1e15)" if column.kind == "number" else "false",
        ]
        *statistics, word_count, is_whole = fetch_row(
            warehouse, f"select {', '.join(aggregates)} from {table.relation}"
        )
        column.distinct_count, column.null_count, column.minimum, column.maximum = statistics
        column.mean_word_count = word_count or 0
        if types[column.name] == "DATE":
            column.kind = "date"
        elif is_whole:
            column.kind = "integer"
            warehouse.execute(f"alter table {table.relation} alter {value} type bigint")
        elif column.distinct_count == 0 and not column.is_time:
            column.kind = "category"  # accepts whatever a later file holds


def _is_encoded_time(warehouse: Warehouse, table: Table, column: Column) -> bool:
    """Whether integers that are named like a time are all epochs or dates such as 20240131."""
    if column.kind != "integer" or not (names.is_time_name(column.name) or names.has_word(column.name, "created")):
        return False
    value = warehouse.quote(column.name)
    time = warehouse.macros.companion_render_time(value, "ymd", False)
    return bool(fetch_row(warehouse, f"select count({time}) = count({value}) from {table.relation}")[0])


def is_constant(column: Column) -> bool:
    return column.distinct_count + (column.null_count > 0) <= 1


def find_table(tables: Sequence[Table], name: str) -> Table | None:
    return next((table for table in tables if normalize_column_name(table.name) == normalize_column_name(name)), None)
