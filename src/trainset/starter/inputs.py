"""Proposes how to read an input, and validates the proposal by reading every row as the pipelines will."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from trainset.errors import TrainsetError, format_error_line
from trainset.starter.columns import INPUTS, list_spellings, propose_mapping
from trainset.warehouse import Warehouse

# Format settings that the data can determine: a choice is made if it alone parses every value.
FORMAT_CHOICES = {"date_order": ("dmy", "mdy", "ymd"), "decimal_mark": (".", ",")}


@dataclass(frozen=True)
class Input:
    """`name` is a key of INPUTS. A column mapped to None is left out."""

    name: str
    path: str
    mapping: Mapping[str, str | None] = field(default_factory=dict)
    format: Mapping[str, Any] = field(default_factory=dict)

    @property
    def var(self) -> str:
        return f"trainset_{self.name}"

    def variables(self) -> dict[str, Any]:
        renamed = {name: source for name, source in self.mapping.items() if name != source}
        values = {self.var: self.path, f"{self.var}_columns": renamed, f"{self.var}_format": dict(self.format)}
        return {name: value for name, value in values.items() if value}


@dataclass(frozen=True)
class InputReport:
    input: Input
    row_count: int
    null_counts: Mapping[str, int]


def inspect_input(warehouse: Warehouse, source: Input) -> InputReport:
    file_columns = _fetch_column_names(warehouse, source)
    proposed = replace(source, mapping={**propose_mapping(INPUTS[source.name], file_columns), **source.mapping})
    for name, column in INPUTS[source.name].items():
        if column.required and not proposed.mapping.get(name):
            raise TrainsetError(
                f"cannot tell which column of {source.path} is {name}. Its columns are: {', '.join(file_columns)}. "
                f"Add: --column {source.name}.{name}=COLUMN"
            )
    report = _read_with_inferred_format(warehouse, proposed)
    if not report.row_count and source.name in ("activity", "searches", "impressions"):
        raise TrainsetError(f"{source.path} has no rows. Export it again.")
    return report


def _fetch_column_names(warehouse: Warehouse, source: Input) -> list[str]:
    mapped_sql = [sql for sql in source.mapping.values() if sql]
    aliases = [alias for name, column in INPUTS[source.name].items() for alias in list_spellings(name, column)]
    warehouse.context["var"] = source.variables().get
    names: list[str] = warehouse.macros.companion_fetch_input_columns(source.var, source.path, mapped_sql, aliases)
    if not names:
        raise TrainsetError(f"cannot read {source.path}. Name a .csv, .tsv, .jsonl or .parquet file.")
    return names


def _read_with_inferred_format(warehouse: Warehouse, source: Input) -> InputReport:
    """Tries every choice of each setting that an error requests. Exactly one combination must parse all values."""
    reports: list[InputReport] = []
    errors: dict[str, TrainsetError] = {}
    candidates = [source]
    while candidates:
        candidate = candidates.pop()
        try:
            reports.append(_read_input(warehouse, candidate))
        except TrainsetError as error:
            key = _find_requested_setting(error)
            if key is None or key in source.format:
                raise
            if key not in candidate.format:
                errors.setdefault(key, error)
                formats = [{**candidate.format, key: choice} for choice in FORMAT_CHOICES[key]]
                candidates += [replace(source, format=settings) for settings in formats]
    if len(reports) == 1:
        return reports[0]
    ambiguous_keys = [key for key in errors if len({report.input.format.get(key) for report in reports}) > 1]
    raise errors[(ambiguous_keys or list(errors))[-1]]


def _find_requested_setting(error: TrainsetError) -> str | None:
    return next((key for key in FORMAT_CHOICES if f"{{{key}: " in str(error)), None)


def _read_input(warehouse: Warehouse, source: Input) -> InputReport:
    columns = INPUTS[source.name]
    required = {name: column.kind for name, column in columns.items() if column.required}
    optional = {name: column.kind for name, column in columns.items() if not column.required}
    warehouse.context["var"] = source.variables().get
    try:
        sql = warehouse.macros.read_input(source.var, required, optional, source.name == "users")
        (counts,) = warehouse.rows(f'select count(*) as "*", count(*) - count(columns(*)) as "\\0" from ({sql})')
    except Exception as error:
        raise TrainsetError(format_error_line(error)) from error
    return InputReport(source, counts.pop("*"), counts)
