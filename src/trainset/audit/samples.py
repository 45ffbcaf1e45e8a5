"""The audited set's samples, and how the rows of other tables pair up with them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from trainset.errors import TrainsetError
from trainset.layout import Layout, is_number, is_time
from trainset.warehouse import Warehouse


@dataclass(frozen=True)
class Table:
    relation: Any
    schema: pa.Schema

    @property
    def names(self) -> list[str]:
        return list(self.schema.names)

    def kind(self, column: str) -> pa.DataType:
        return self.schema.field(column).type

    @property
    def real_rows(self) -> str:
        """SQL for a `from`. Synthetic rows are excluded, because they repeat their parents' ids."""
        has_synthetic_rows = "is_synthetic" in self.names
        return f"(select * from {self.relation} where not is_synthetic)" if has_synthetic_rows else str(self.relation)


@dataclass
class Samples:
    warehouse: Warehouse
    layout: Layout
    as_of: str

    @cached_property
    def table(self) -> Table:
        return Table(self.layout.relation, self.layout.schema)

    @cached_property
    def count(self) -> int:
        return self.number(f"select count(*) from {self.table.real_rows} as samples")

    @cached_property
    def key(self) -> list[str]:
        """The ids that are never null, and the time."""
        quote, rows = self.warehouse.quote, self.table.real_rows
        named = list(dict.fromkeys([*self.layout.ids, self.as_of]))
        key = [c for c in named if self.number(f"select count({quote(c)}) from {rows} as samples") == self.count]
        if not self.is_unique_key(key):
            raise TrainsetError(
                f"{', '.join(named)} do not identify a row of {self.layout.model}: they repeat or hold nulls. "
                "Pass the columns that do with --id."
            )
        return key

    @cached_property
    def time_range(self) -> tuple[int, int]:
        """The first and last sample time, in microseconds."""
        query = (
            f"select min({self.time('samples')}), max({self.time('samples')}) from {self.table.real_rows} as samples"
        )
        first, last = self.warehouse.execute(query).fetchall()[0]
        if first is None:
            raise TrainsetError(f"{self.as_of} is null on every row of {self.layout.model}. Pass --as-of COLUMN.")
        return first, last

    def number(self, sql: str) -> int:
        return int(self.warehouse.execute(sql).fetchall()[0][0] or 0)

    def time(self, alias: str) -> str:
        return self.warehouse.sql("micros", f"{alias}.{self.warehouse.quote(self.as_of)}")

    def shared_key(self, table: Table) -> list[str]:
        return [column for column in self.key if column in table.names]

    def is_unique_key(self, key: list[str]) -> bool:
        distinct = f"select distinct {', '.join(map(self.warehouse.quote, key))} from {self.table.real_rows} as samples"
        return bool(key) and self.number(f"select count(*) from ({distinct}) as keys") == self.count

    def match(self, table: Table, alias: str, samples: str = "samples", key: Iterable[str] | None = None) -> str:
        """The condition that pairs a row of `table` with its samples. Staging may have changed an id's type."""
        pairs = []
        for column in self.shared_key(table) if key is None else key:
            sides = [f"{name}.{self.warehouse.quote(column)}" for name in (alias, samples)]
            kinds = [table.kind(column), self.table.kind(column)]
            if kinds[0] != kinds[1]:
                sides = [self.warehouse.sql("micros" if all(map(is_time, kinds)) else "text", side) for side in sides]
            pairs.append(" = ".join(sides))
        return " and ".join(pairs)

    def count_matches(self, table: Table) -> tuple[int, int]:
        """The fewest and the most rows of `table` that one sample pairs with."""
        key = ", ".join(map(self.warehouse.quote, self.shared_key(table)))
        if not key:
            return 0, 0
        min_matches, max_matches = self.warehouse.execute(f"""
            select min(coalesce(_matches, 0)), max(coalesce(_matches, 0))
            from {self.table.real_rows} as samples
            left join (select {key}, count(*) as _matches from {table.real_rows} as theirs group by {key}) as theirs
                on {self.match(table, "theirs")}
        """).fetchall()[0]
        return min_matches, max_matches

    def differences(self, one: Table, other: Table, columns: list[str], until: int) -> dict[str, int]:
        """For each column that differs between two tables, on how many samples up to a time."""
        if not columns:
            return {}
        counts = ", ".join(
            f"count(case when {self._render_is_different(one, other, column)} then 1 end)" for column in columns
        )
        found = self.warehouse.execute(f"""
            select {counts}
            from {self.table.real_rows} as samples
            inner join {one.real_rows} as one on {self.match(one, "one")}
            inner join {other.real_rows} as other on {self.match(other, "other")}
            where {self.time("samples")} <= {until}
        """).fetchall()[0]
        return {column: rows for column, rows in zip(columns, found, strict=True) if rows}

    def _render_is_different(self, one: Table, other: Table, column: str) -> str:
        a, b = (f"{alias}.{self.warehouse.quote(column)}" for alias in ("one", "other"))
        kinds = [one.kind(column), other.kind(column)]
        if not all(map(is_number, kinds)):
            return " is distinct from ".join(self.warehouse.sql("text", side) for side in (a, b))
        if not any(map(pa.types.is_floating, kinds)):
            return f"{a} is distinct from {b}"
        # Sums of floats depend on the order of their terms.
        tolerance = "1e-5" if pa.float32() in kinds else "1e-9"
        return f"{a} is distinct from {b} and not coalesce(abs({a} - {b}) / {tolerance} < 1 + abs({a}), false)"
