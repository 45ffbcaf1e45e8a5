"""Executes BigQuery's SQL on ZetaSQL's reference evaluator, with tables held in memory."""

import ctypes
import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

import wasmtime
from zetasql.core import wasm_client
from zetasql.core.exceptions import ServerError
from zetasql.wasi import get_wasm_path
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2
from zetasql.wasi._pb2.zetasql.proto.options_pb2 import LanguageOptionsProto
from zetasql.wasi._pb2.zetasql.public import options_pb2, type_pb2

# ZetaSQL's optional features that BigQuery has. It lacks others, such as array equality, lambdas and lateral joins.
FEATURES = """
    ADDITIONAL_STRING_FUNCTIONS ANALYTIC_FUNCTIONS BARE_ARRAY_ACCESS BIGNUMERIC_TYPE CIVIL_TIME DATE_ARITHMETICS
    DATE_TIME_CONSTRUCTORS DECIMAL_ALIAS EXTENDED_DATE_TIME_SIGNATURES GROUPING_BUILTIN GROUPING_SETS GROUP_BY_ROLLUP
    INTERVAL_TYPE IS_DISTINCT JSON_ARRAY_FUNCTIONS JSON_TYPE LIMIT_IN_AGGREGATE NAMED_ARGUMENTS
    NULLS_FIRST_LAST_IN_ORDER_BY NULL_HANDLING_MODIFIER_IN_AGGREGATE NULL_HANDLING_MODIFIER_IN_ANALYTIC NUMERIC_TYPE
    ORDER_BY_IN_AGGREGATE SAFE_FUNCTION_CALL SELECT_STAR_EXCEPT_REPLACE WEEK_WITH_WEEKDAY WITH_EXPRESSION
    WITH_ON_SUBQUERY
"""
LANGUAGE = LanguageOptionsProto(
    product_mode=options_pb2.PRODUCT_EXTERNAL,
    enabled_language_features=[f"FEATURE_{name}" for name in FEATURES.split()],
    reserved_keywords=["QUALIFY"],
)
INT64_ALIASES = ["int", "smallint", "integer", "bigint", "tinyint", "byteint"]
DBT_TYPE_NAMES = {"DOUBLE": "FLOAT64", "BOOL": "BOOLEAN"}
DATETIME_FIELD_BITS = [(26, 14), (22, 4), (17, 5), (12, 5), (6, 6), (0, 6)]  # (offset, width), from year to second


class Client(wasm_client.WasmClient):
    """Copies memory in blocks, where the base class copies each byte."""

    def write_bytes(self, pointer, data):
        ctypes.memmove(self._get_address(pointer), data, len(data))

    def read_bytes(self, pointer, size):
        return ctypes.string_at(self._get_address(pointer), size)

    def _get_address(self, pointer):
        return ctypes.addressof(self.memory.data_ptr().contents) + pointer


@cache
def load_client():
    """Compiling the module takes half a minute, so wasmtime keeps the result in the user's cache directory."""
    config = wasmtime.Config()
    config.cache = True
    with patch.object(wasm_client, "Config", lambda: config):
        return Client(str(get_wasm_path()))


class BigQueryEvaluator:
    name = "bigquery"
    quote_mark = "`"

    def __init__(self):
        self.tables = {}

    def render_table_name(self, name):
        return f"`{name}`"

    def run_query(self, sql):
        return decode_result(self._evaluate(sql))

    def create_table(self, name, sql):
        result = self._evaluate(sql)
        names = [column.name.lower() for column in result.prepared.columns]
        assert len(set(names)) == len(names), f"duplicate column names: {names}"
        self.tables[name] = result

    def read_table(self, name):
        names, rows = decode_result(self.tables[name])
        return [dict(zip(names, row, strict=True)) for row in rows]

    def list_columns(self, name):
        columns = self.tables[name].prepared.columns if name in self.tables else []
        return [
            SimpleNamespace(name=column.name, dtype=format_type(column.type), data_type=format_type(column.type))
            for column in columns
        ]

    def _evaluate(self, sql):
        request = local_service_pb2.EvaluateQueryRequest(sql=sql)
        request.options.language_options.CopyFrom(LANGUAGE)
        request.options.default_timezone = "UTC"
        request.options.error_message_mode = options_pb2.ERROR_MESSAGE_MULTI_LINE_WITH_CARET
        catalog = request.simple_catalog
        catalog.builtin_function_options.language_options.CopyFrom(LANGUAGE)
        for alias in INT64_ALIASES:
            catalog.named_type.add(name=alias).type.type_kind = type_pb2.TYPE_INT64
        for name in self.tables.keys() & set(re.findall(r"`(\w+)`", sql)):
            catalog.table.add(name=name, column=self.tables[name].prepared.columns)
            request.table_content[name].CopyFrom(self.tables[name].content)
        try:
            result = load_client().call_grpc_func(
                "ZetaSqlLocalService_EvaluateQuery", request, local_service_pb2.EvaluateQueryResponse
            )
        except ServerError as error:
            raise RuntimeError(f"ZetaSQL: {error}") from None
        apply_array_rules(result)
        return result


def apply_array_rules(result):
    """BigQuery rejects a result with a null in an array, and stores a null array as an empty one."""
    for index, column in enumerate(result.prepared.columns):
        if column.type.type_kind == type_pb2.TYPE_ARRAY:
            for row in result.content.table_data.row:
                array = row.cell[index].array_value
                array.SetInParent()
                assert all(item.WhichOneof("value") for item in array.element), f"{column.name} has a null element"


def format_type(column_type):
    """The type as dbt-bigquery reports it."""
    if column_type.type_kind == type_pb2.TYPE_ARRAY:
        return f"ARRAY<{format_type(column_type.array_type.element_type)}>"
    name = type_pb2.TypeKind.Name(column_type.type_kind).removeprefix("TYPE_")
    return DBT_TYPE_NAMES.get(name, name)


def decode_result(result):
    rows = [[decode_value(cell) for cell in row.cell] for row in result.content.table_data.row]
    return [column.name for column in result.prepared.columns], rows


def decode_value(cell):
    field = cell.WhichOneof("value")
    value = field and getattr(cell, field)
    match field:
        case "array_value":
            return [decode_value(item) for item in value.element]
        case "date_value":
            return date(1970, 1, 1) + timedelta(days=value)
        case "timestamp_value":
            return value.ToDatetime()
        case "datetime_value":
            bits = value.bit_field_datetime_seconds
            parts = (bits >> offset & (1 << width) - 1 for offset, width in DATETIME_FIELD_BITS)
            return datetime(*parts, value.nanos // 1000)
        case "numeric_value" | "bignumeric_value":
            scale = 9 if field == "numeric_value" else 38
            return Decimal(f"{int.from_bytes(value, 'little', signed=True)}e-{scale}")
    return value
