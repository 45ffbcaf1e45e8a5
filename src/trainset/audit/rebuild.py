"""Builds the audited set again as it could have been built at one cutoff."""

from dataclasses import dataclass, field

from trainset.audit.compiling import Builder
from trainset.audit.cutoffs import MAX_CUTOFF
from trainset.audit.plan import Step, list_fixed_columns
from trainset.audit.samples import Samples, Table
from trainset.audit.times import TimeColumn
from trainset.errors import TrainsetError, format_error_line
from trainset.layout import is_number


@dataclass
class Rebuild:
    samples: Samples
    builder: Builder
    cutoff: int
    tables: dict[Step, Table] = field(default_factory=dict)
    # Columns that kept their old values on all samples at the cutoff, with the step that could not make them and why.
    kept: dict[str, tuple[str, str]] = field(default_factory=dict)

    def run(self, step: Step) -> Table:
        table = step.original
        if step.action == "rebuild":
            table = self._rebuild_step(step)
        elif step.action == "cut":
            table = self.builder.create(self._render_truncated_table(step))
        if step.labels and step.action != "rebuild":
            table = self._perturb_labels(step, table)
        self.tables[step] = table
        return table

    def _render_truncated_table(self, step: Step) -> str:
        """A row exists from the earliest of its times. A later one, such as a delivery, is blank until it comes."""
        columns = ", ".join(
            f"{self._render_known_value(step, name)} as {self._quote(name)}" for name in step.original.names
        )
        exists = "true" if _keeps_rows(step) else self._render_is_past(step, self._render_row_time(step))
        return f"select {columns} from {step.original.relation} as original where coalesce({exists}, true)"

    def _render_known_value(self, step: Step, column: str) -> str:
        value = f"original.{self._quote(column)}"
        time = next((time for time in step.times if time.name == column), None)
        if not time or (len(step.times) == 1 and not _keeps_rows(step)):
            return value
        is_past = self._render_is_past(step, self._render_time(step, time, "original"))
        if time.is_date and step.action == "cut" and not _keeps_rows(step):
            # The date of a row's own timestamp is known with the row.
            is_past += f" or {time.render_start(self.samples.warehouse)} <= {self._render_row_time(step)}"
        return f"case when {is_past} then {value} end"

    def _render_row_time(self, step: Step) -> str:
        times = [self._render_time(step, time) for time in step.times if time.is_row_time]
        return times[0] if len(times) == 1 else self.samples.warehouse.sql("least", ", ".join(times))

    def _render_time(self, step: Step, time: TimeColumn, alias: str = "") -> str:
        """A date is known when its day ends, but a sample's own row is known all through that day."""
        render = time.render_start if step.describes_samples else time.render_known
        return render(self.samples.warehouse, alias)

    def _render_is_past(self, step: Step, time: str) -> str:
        return f"{time} {'<=' if step.describes_samples else '<'} {self.cutoff}"

    def _get_inputs(self, step: Step) -> dict[str, Table]:
        return {self.builder.reference(earlier.node): table for earlier, table in self.tables.items()}

    def _create_empty_copy(self, step: Step) -> Table:
        return self.builder.create(f"select * from {step.original.relation} where 1 = 0")

    def _rebuild_step(self, step: Step) -> Table:
        try:
            fresh = self.builder.build(step.node, self._get_inputs(step))
            reason = "it drops the samples whose future is unknown"
        except Exception as error:
            # Label macros raise on a truncated log. The columns that stay unchecked are reported.
            reason = format_error_line(error)
            if not step.is_spine:
                raise TrainsetError(
                    f"{step.name} cannot be built without the future. "
                    f"If it holds no feature, pass --hold {step.name}. {reason}"
                ) from error
            fresh = self._create_empty_copy(step)
        return self._restore_samples(step, fresh, reason) if step.is_spine else fresh

    def _perturb_labels(self, step: Step, table: Table) -> Table:
        samples = self.samples
        columns = ", ".join(f"{self._render_fixed_value(step, name)} as {self._quote(name)}" for name in table.names)
        return self.builder.create(f"""
            select {columns}
            from {table.real_rows} as original
            left join {samples.table.real_rows} as samples on {samples.match(table, "original")}
        """)

    def _render_fixed_value(self, step: Step, column: str) -> str:
        """The original value, but for the label of a sample at or after the cutoff: that is future too."""
        return (
            self._render_perturbed_value(step, column) if column in step.labels else f"original.{self._quote(column)}"
        )

    def _render_perturbed_value(self, step: Step, column: str) -> str:
        """From the cutoff on, another of the column's values."""
        value = f"original.{self._quote(column)}"
        known = f"select {value} from {step.original.relation} as original where {value} is not null order by 1"
        lowest, highest = f"({known} limit 1)", f"({known} desc limit 1)"
        other = f"case when {value} = {lowest} then {highest} else {lowest} end"
        return f"case when {self.samples.time('samples')} >= {self.cutoff} then {other} else {value} end"

    def _restore_samples(self, step: Step, fresh: Table, reason: str) -> Table:
        """The fresh rows with the original ids and splits, and the samples up to the cutoff that they lack."""
        samples, original, fixed = self.samples, step.original, list_fixed_columns(self.samples) + step.labels
        key = [self._quote(column) for column in samples.shared_key(original)]
        same_row = " and ".join(f"fresh.{column} = original.{column}" for column in key)
        sampled = f"{samples.table.real_rows} as samples on {samples.match(original, 'original')}"

        values = {}
        for name in original.names:
            value = f"fresh.{self._quote(name)}" if name in fresh.names else self._render_missing_column(step, name)
            pinned = f"case when original.{key[0]} is null then {value} else {self._render_fixed_value(step, name)} end"
            values[name] = pinned if name in fixed else value
        query = f"""
            select {self._render_select_list(values)}
            from {fresh.real_rows} as fresh
            left join {original.real_rows} as original on {same_row}
            left join {sampled}
        """

        pairs = f"{original.real_rows} as original join {sampled} left join {fresh.real_rows} as fresh on {same_row}"
        is_lost = f"fresh.{key[0]} is null and {samples.time('samples')} <= {self.cutoff}"
        if samples.number(f"select count(*) from {pairs} where {is_lost}"):
            count_sql = f"select count(fresh.{key[0]}) from {pairs} where {samples.time('samples')} = {self.cutoff}"
            values, joins = self._plan_lost_rows(step, None if samples.number(count_sql) else reason)
            query += f"union all select {self._render_select_list(values)} from {pairs} {joins} where {is_lost}"
        return self.builder.create(query)

    def _plan_lost_rows(self, step: Step, failure_reason: str | None) -> tuple[dict[str, str], str]:
        """Their values, and the joins that those need. `failure_reason` says why no sample at the cutoff was made."""
        samples, original, fixed = self.samples, step.original, list_fixed_columns(self.samples) + step.labels
        passthrough: dict[str, str] = {}
        joins = []
        for n, (parent, names) in enumerate(self._find_passthrough_columns(step).items()):
            condition = samples.match(parent.original, f"parent_{n}")
            joins.append(f"left join {self.tables[parent].real_rows} as parent_{n} on {condition}")
            passthrough |= {name: f"parent_{n}.{self._quote(name)}" for name in names}

        values = {}
        for name in original.names:
            if name in fixed or name in passthrough:
                values[name] = passthrough.get(name) or self._render_fixed_value(step, name)
            else:
                values[name] = self._render_lost_value(step, name, failure_reason)
        return values, " ".join(joins)

    def _render_lost_value(self, step: Step, column: str, failure_reason: str | None) -> str:
        if failure_reason:
            self.kept.setdefault(column, (step.name, failure_reason))
            # A number that cannot be made without the future is an outcome, and no feature may use it.
            if is_number(step.original.kind(column)) and column not in self.samples.layout.features:
                return self._render_perturbed_value(step, column)
        return self._render_known_value(step, column)

    def _find_passthrough_columns(self, step: Step) -> dict[Step, list[str]]:
        """The columns that the step only passes on from each parent. A lost row gets these from the parent."""
        columns_by_parent = {}
        for parent in (parent for parent in step.parents if parent.is_spine):
            shared = [
                c
                for c in step.original.names
                if c in parent.original.names and c not in list_fixed_columns(self.samples)
            ]
            changed = self.samples.differences(step.original, parent.original, shared, MAX_CUTOFF)
            columns_by_parent[parent] = [name for name in shared if name not in changed]
        return columns_by_parent

    def _render_missing_column(self, step: Step, name: str) -> str:
        """A column for a category first seen after the cutoff is constant before it, which is no leak."""
        samples, value = self.samples, f"original.{self._quote(name)}"
        values = samples.number(f"""
            select count(distinct {value})
            from {step.original.real_rows} as original
            inner join {samples.table.real_rows} as samples on {samples.match(step.original, "original")}
            where {samples.time("samples")} <= {self.cutoff}
        """)
        return value if values <= 1 else f"nullif({value}, {value})"

    def _render_select_list(self, values: dict[str, str]) -> str:
        return ", ".join(f"{value} as {self._quote(name)}" for name, value in values.items())

    def _quote(self, column: str) -> str:
        return self.samples.warehouse.quote(column)


def _keeps_rows(step: Step) -> bool:
    """The rows of a static table have always been known, so its times are only blank until they come."""
    return step.is_static and step.action == "cut" and not step.requested_action
