"""Proposes when the rows of each related table become known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from trainset.starter import names
from trainset.starter.links import Link
from trainset.starter.questions import ask_question
from trainset.starter.tables import Column, Table, fetch_row
from trainset.warehouse import Warehouse

MIN_SHARE = 0.95
# Nearly every order has lines. Rows that only some orders have, such as returns, may have come later.
MIN_COVERAGE = 0.6
MAX_EVENT_LAG_DAYS = 30
MAX_STATUS_VALUES = 12


@dataclass(frozen=True)
class Timing:
    """A table has a time `column`, inherits a time through the link `inherited`, or with neither is static."""

    evidence: str
    column: str | None = None
    inherited: Link | None = None
    is_ignored: bool = False

    @property
    def is_timed(self) -> bool:
        return bool(self.column or self.inherited)


@dataclass
class TimePlanner:
    """`timings` starts with the user's corrections and the samples' own time."""

    warehouse: Warehouse
    links: Sequence[Link]
    samples: Table
    target: Table
    timings: dict[Table, Timing] = field(default_factory=dict)

    def plan(self, tables: Sequence[Table], depth: int) -> Mapping[Table, Timing]:
        for table in tables:
            if table not in self.timings and (timing := self._find_own_time(table)):
                self.timings[table] = timing
        aggregated = self._list_aggregated_tables(depth)
        # Parents are decided first, since their children may inherit from them.
        for table in sorted(tables, key=lambda table: len(list_ancestors(table, self.links))):
            if table not in self.timings:
                self.timings[table] = self._choose_for_untimed(table, table in aggregated)
        return self.timings

    def _list_parent_links(self, table: Table) -> list[Link]:
        return [link for link in self.links if link.child is table and link.parent is not table]

    def _list_child_links(self, table: Table) -> list[Link]:
        return [link for link in self.links if link.parent is table and link.child is not table]

    def _list_aggregated_tables(self, depth: int) -> set[Table]:
        """The tables that a path from the target reaches by a step from parent to child."""
        reached, aggregated = {self.target}, set()
        for _ in range(depth):
            children = {link.child for link in self.links if link.parent in reached}
            aggregated |= children
            reached |= children | {link.parent for link in self.links if link.child in reached}
        return aggregated - {self.target}

    def _precedes(self, table: Table, first: Column, second: Column) -> bool:
        common_type = "timestamp" if first.kind == second.kind else "date"
        order = " <= ".join(f"cast({self.warehouse.quote(column.name)} as {common_type})" for column in (first, second))
        return bool(
            (fetch_row(self.warehouse, f"select avg(({order})::int) from {table.relation}")[0] or 0) >= MIN_SHARE
        )

    def _find_own_time(self, table: Table) -> Timing | None:
        candidates = [column for column in table.columns.values() if self._can_date_rows(table, column)]
        earliest = [first for first in candidates if all(self._precedes(table, first, other) for other in candidates)]
        if earliest:
            column = max(earliest, key=lambda column: column.distinct_count)
            which = "the earliest time of a row" if len(candidates) > 1 else "its only time that can date a row"
            return Timing(f"{which}; {column.minimum:%Y-%m-%d} to {column.maximum:%Y-%m-%d}", column.name)
        if not candidates:
            return None
        options = {column.name: f"--time {table.name}={column.name}" for column in candidates}
        return Timing("given", ask_question(f"Which column says when a row of {table.name} became known?", options))

    def _can_date_rows(self, table: Table, column: Column) -> bool:
        """Not if it is often null, is constant, is set later, precedes the row, or belongs to a parent."""
        if not column.is_time or column.null_count > (1 - MIN_SHARE) * table.row_count:
            return False
        if names.has_word(column.name, names.BIRTH_PATTERN) or column.distinct_count < min(2, table.row_count):
            return False
        # A refund's own time is refunded_at, but an order's is not.
        own_words = "|".join(f"{word[:5]}.*" for word in names.split_words(table.name))
        if names.has_word(column.name, names.LATER_TIME_PATTERN) and not names.has_word(column.name, own_words):
            return False
        has_other_time = sum(other.is_time and not other.null_count for other in table.columns.values()) > 1
        is_origin = names.has_word(column.name, names.ORIGIN_TIME_PATTERN)
        for link in self._list_parent_links(table) if has_other_time or is_origin else []:
            groups = (
                f"select count(*) as size, count(distinct {self.warehouse.quote(column.name)}) as times "
                f"from {table.relation} group by {', '.join(map(self.warehouse.quote, link.columns))}"
            )
            is_repeated = fetch_row(self.warehouse, f"select max(times) = 1 and avg(size) > 1.5 from ({groups})")[0]
            if is_repeated and (is_origin or link.parent is self.target):
                return False
        return True

    def _fetch_lag_days(self, link: Link, parent_time: str) -> float | None:
        """The median days from a parent's time to its children's, or None where the children have no time."""
        quote, child = self.warehouse.quote, self.timings.get(link.child)
        if not child or not child.column:
            return None
        lag = f"epoch(child.{quote(child.column)}) - epoch(parent.{quote(parent_time)})"
        source = f"{link.child.relation} as child join {link.parent.relation} as parent"
        query = f"select median({lag}) / 86400 from {source} on {link.render_join(self.warehouse)}"
        return float(fetch_row(self.warehouse, query)[0] or 0)

    def _fetch_coverage(self, link: Link) -> float:
        """The share of the parent's rows that have children, from the first that has any to the last."""
        quote, column = self.warehouse.quote, self.timings[link.parent].column
        query = f"""
            with parents as (
                select
                    {f"parent.{quote(column)}" if column else "0"} as parent_time,
                    exists (from {link.child.relation} as child where {link.render_join(self.warehouse)}) as has_child
                from {link.parent.relation} as parent
            )
            select avg(has_child::int)
            from parents, (select min(parent_time) as low, max(parent_time) as high from parents where has_child)
            where parent_time between low and high
        """
        return float(fetch_row(self.warehouse, query)[0] or 0)

    def _is_event(self, table: Table) -> bool:
        """Whether children are created with a row, as an order's lines are and a customer's tickets are not."""
        timing = self.timings.get(table)
        if not timing or not timing.column:
            return bool(timing and timing.inherited)
        words = names.split_words(table.name)
        if names.EVENT_WORDS & set(words[-1:]):
            return True
        if names.has_word(timing.column, names.ORIGIN_TIME_PATTERN) or names.ENTITY_WORDS & set(words[-1:]):
            return False
        lags = {link.child: self._fetch_lag_days(link, timing.column) for link in self._list_child_links(table)}
        if table is self.target or table in list_ancestors(self.target, self.links):
            sample_lag = lags.get(self.samples)
            return sample_lag is not None and sample_lag <= 1
        is_owned = self.target in list_ancestors(table, self.links)
        if names.has_word(timing.column, "created|added") and not is_owned:
            return False
        return all(lag is None or lag <= MAX_EVENT_LAG_DAYS for lag in lags.values())

    def _choose_for_untimed(self, table: Table, is_aggregated: bool) -> Timing:
        parent_links = self._list_parent_links(table)
        is_follow_up = names.has_word(table.name, names.FOLLOW_UP_PATTERN)
        for link in [] if is_follow_up else parent_links:
            has_parent = not any(table.columns[name].null_count > table.row_count / 2 for name in link.columns)
            if has_parent and self._is_event(link.parent) and (share := self._fetch_coverage(link)) >= MIN_COVERAGE:
                evidence = f"it has no time, and rows for {share:.0%} of the events in {link.parent.name}"
                return Timing(evidence, inherited=link)
        if not is_aggregated:
            return Timing("it has no time, and is read by key")
        for link in [] if is_follow_up else parent_links:
            is_one_to_one = len(link.columns) == 1 and table.is_unique(table.columns[link.columns[0]])
            if is_one_to_one and table.row_count * link.match_share >= link.parent.row_count * 0.99:
                return Timing(f"it has no time, and one row for each row of {link.parent.name}")

        times = {c.name: f"--time {table.name}={c.name}" for c in table.columns.values() if c.is_time}
        parents = {
            link.parent.name: link for link in parent_links if self.timings.get(link.parent, Timing("")).is_timed
        }
        answer = ask_question(
            f"No time says when a row of {table.name} was created, so its features could count rows from the future. "
            f"Is it static{', created with its row of ' + ' or '.join(parents) if parents else ''}"
            f"{', dated by ' + ' or '.join(times) if times else ''}, or to be ignored?",
            times
            | {name: f"--time {table.name}={name}" for name in parents}
            | {"static": f"--static {table.name}", "ignore": f"--ignore {table.name}"},
        )
        return Timing("given", answer if answer in times else None, parents.get(answer), answer == "ignore")


def list_ancestors(table: Table, links: Sequence[Link]) -> list[Table]:
    ancestors = [table]
    for descendant in ancestors:
        ancestors += dict.fromkeys(k.parent for k in links if k.child is descendant and k.parent not in ancestors)
    return ancestors[1:]


def is_overwritten_time(warehouse: Warehouse, table: Table, time: str | None, column: Column) -> bool:
    """Whether `column` is a time such as `last_login_at` that was set after `time`, the creation of its row.

    Masking it until it has passed would leak: it would be null for exactly the rows that change after the cutoff.
    """
    if not column.is_time or not names.has_word(column.name, names.OVERWRITTEN_TIME_PATTERN):
        return False
    if not time:
        return True
    query = f"select bool_or({warehouse.quote(column.name)} > {warehouse.quote(time)}) from {table.relation}"
    return bool(fetch_row(warehouse, query)[0])


def find_later_columns(
    warehouse: Warehouse, table: Table, time: str | None, columns: Sequence[Column]
) -> dict[str, str]:
    """`known_at` for the `columns` that are filled in at a later time of their row.

    Such a column shares that time's name, as `delivery_days` does with `delivered_at`, or tells whether it is null.
    """
    quote, known_at = warehouse.quote, {}
    own_words = {word[:5] for word in names.split_words(f"{table.name}_{time or ''}")}
    for later in (column for column in table.columns.values() if column.is_time and column.name != time):
        if time:
            query = f"select avg(({quote(later.name)} > {quote(time)})::int) from {table.relation}"
            is_later = (fetch_row(warehouse, query)[0] or 0) > 0.5
        else:
            is_later = names.has_word(later.name, names.LATER_TIME_PATTERN)
        stems = {word[:5] for word in names.split_words(later.name) if word not in names.TIME_WORDS} - own_words
        is_optional = min(later.null_count, table.row_count - later.null_count) >= 10
        for column in (column for column in columns if is_later and not column.is_time):
            value = quote(column.name)
            group = value if column.distinct_count <= MAX_STATUS_VALUES else f"{value} is null"
            states = (
                f"select count(distinct {quote(later.name)} is null) as states from {table.relation} group by {group}"
            )
            is_named_alike = stems & {word[:5] for word in names.split_words(column.name)}
            if is_named_alike or (is_optional and fetch_row(warehouse, f"select max(states) from ({states})")[0] == 1):
                known_at[column.name] = later.name
    return known_at
