"""Resolves the names in Snowflake's SQL with sqlglot, and executes it on fakesnow, which translates it for DuckDB."""

import json
import re
from decimal import Decimal
from types import SimpleNamespace

import snowflake.connector
import sqlglot
from emulation import UnsupportedQueryError
from snowflake_rules import check_query
from sqlglot import exp

# fakesnow computes on semi-structured arrays wrongly or not at all, unless they are only gathered and printed.
UNSUPPORTED_SQL = re.compile(
    r"\b(transform|filter|reduce|get|array_slice|array_position|regexp_substr_all)\(|\bflatten\((?!array_generate_range)"
)
TYPES_BY_DUCKDB_TYPE = {
    r".*\[\]": "ARRAY",
    "U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?": "NUMBER(38,0)",
    "DOUBLE|FLOAT": "FLOAT",
    "TIMESTAMP.*": "TIMESTAMP_NTZ(9)",
}


class SnowflakeEmulator:
    """Use it inside `fakesnow.patch()`. As in Snowflake, a name that was not quoted is stored in capitals."""

    name = "snowflake"
    quote_mark = '"'

    def __init__(self):
        self.cursor = snowflake.connector.connect(database="analytics", schema="public").cursor()
        self.column_types = {}

    def render_table_name(self, name):
        return name

    def run_query(self, sql):
        self.cursor.execute(self._prepare(sql))
        return [column.name for column in self.cursor.description], self.cursor.fetchall()

    def create_table(self, name, sql):
        self.cursor.execute(f"create table {name} as {self._prepare(sql)}")
        description = self.cursor.execute(f"describe table {name}").fetchall()
        self.column_types[name.upper()] = {row[0]: convert_type(row[1]) for row in description}

    def import_table(self, name, column_names, duckdb_types, rows):
        """Creates the table `name` from DuckDB's `rows`."""
        types = dict(zip(column_names, map(convert_type, duckdb_types), strict=True))
        values = [
            f"parse_json(column{index})" if data_type == "ARRAY" else f"cast(column{index} as {data_type})"
            for index, data_type in enumerate(types.values(), 1)
        ]
        select_list = ", ".join(f'{value} as "{column}"' for value, column in zip(values, types, strict=True))
        cells = [[encode_value(value) for value in row.values()] for row in rows] or [["null"] * len(types)]
        text_rows = ", ".join(f"({', '.join(row)})" for row in cells)
        self.cursor.execute(f"create table {name} as select {select_list} from values {text_rows} limit {len(rows)}")
        self.column_types[name.upper()] = types

    def read_table(self, name):
        types = self.column_types[name.upper()]
        return [
            {
                column.lower() if column.isupper() else column: decode_value(value, types[column])
                for column, value in zip(types, row, strict=True)
            }
            for row in self.cursor.execute(f"select * from {name}").fetchall()
        ]

    def list_columns(self, name):
        return [
            SimpleNamespace(name=column, dtype=data_type.partition("(")[0], data_type=data_type)
            for column, data_type in self.column_types.get(name.upper(), {}).items()
        ]

    def _prepare(self, sql):
        """Checks `sql`, and returns it in a form that fakesnow runs."""
        query = sqlglot.parse_one(sql, read="snowflake")
        tables = {table.name.upper() for table in query.find_all(exp.Table)} & self.column_types.keys()
        column_names = check_query(query.copy(), {name: self.column_types[name] for name in tables})
        if UNSUPPORTED_SQL.search(sql):
            raise UnsupportedQueryError(column_names)
        for node in reversed(list(query.walk())):
            if translated := translate_for_fakesnow(node):
                node.replace(translated)
        return query.sql("snowflake", comments=False, copy=False)


def translate_for_fakesnow(node):
    """DuckDB's equivalent of a function that fakesnow lacks, or None."""
    match node:
        case exp.HashAgg():
            return exp.Sum(this=exp.Anonymous(this="hash", expressions=[node.this, *node.expressions]))
        case exp.ToNumber() if node.args.get("format"):
            return cast_to_integer(exp.DPipe(this=exp.Literal.string("0x"), expression=node.this), 2**52)
        case exp.Cast() if type(node) is exp.Cast and node.to.is_type("int", "bigint"):
            return cast_to_integer(node.this, 1 if node.to.is_type("int") else 2**52)
        case exp.Anonymous() if node.name.lower().startswith("try_to_timestamp_"):
            data_type = exp.DataType.build(node.name.lower().removeprefix("try_to_"), dialect="snowflake")
            return exp.TryCast(this=node.expressions[0], to=data_type)
        case exp.DateAdd() | exp.TimeAdd() if node.expression.name == "0":
            return exp.cast(node.this, "timestamp_ntz", dialect="snowflake")
        case exp.Typeof():
            return exp.func("replace", exp.Typeof(this=node.this.this), "'TIMESTAMP'", "'TIMESTAMP_NTZ'")
    return None


def cast_to_integer(value, example):
    """Casts to the type of `example`. fakesnow's integers are decimals, which DuckDB cannot add to a date."""
    return exp.Anonymous(this="cast_to_type", expressions=[value, exp.Literal.number(example)])


def convert_type(duckdb_type):
    matching = (name for pattern, name in TYPES_BY_DUCKDB_TYPE.items() if re.fullmatch(pattern, duckdb_type))
    return next(matching, "ARRAY" if duckdb_type == "VARIANT" else duckdb_type)


def encode_value(value):
    text = json.dumps(value) if isinstance(value, list) else str(value)
    return "null" if value is None else exp.Literal.string(text).sql("snowflake")


def decode_value(value, data_type):
    if isinstance(value, str) and data_type == "ARRAY":
        return json.loads(value)
    return float(value) if isinstance(value, Decimal) else value
