"""Finds the tables whose future could not be deleted, and the features that depend on them."""

from collections.abc import Iterator
from dataclasses import dataclass

from trainset.audit import graph
from trainset.audit.compiling import Builder
from trainset.audit.cutoffs import MAX_CUTOFF
from trainset.audit.plan import Step, has_only_fixed_columns, list_fixed_columns
from trainset.audit.rebuild import Rebuild
from trainset.audit.samples import Samples, Table
from trainset.errors import TrainsetError


def find_untruncated_tables(samples: Samples, builder: Builder, steps: list[Step]) -> Iterator[tuple[Step, str]]:
    """Each such table, with the cause and the fix. Call it after a rebuild, which shows what each model reads."""
    for step in steps:
        is_read_whole = step.action == "read" and not step.is_static
        if step.action == "hold":
            continue
        if step.is_command_output:
            yield step, f"which a trainset command made. Audit that command's inputs, then pass --hold {step.name}"
        elif step.node.resource_type == "model" and not graph.is_sql_model(step.node) and not step.requested_action:
            yield step, f"a Python model, which cannot be rebuilt. To accept it, pass --hold {step.name}"
        elif names := builder.undeclared_inputs.get(step.node.unique_id):
            yield step, f"which reads {', '.join(sorted(names))} without ref() or source(). Use one of those"
        elif step.action == "cut" and step.aggregates_untimed_rows:
            parents = ", ".join(parent.name for parent in step.parents)
            yield step, f"which combines rows of {parents}, where no time was found. Pass --time TABLE=EXPRESSION"
        elif step.lacks_row_time:
            yield step, f"whose times are the same on all rows of an id. Pass --time {step.name}=EXPRESSION"
        elif is_read_whole and not (step.describes_samples and has_only_fixed_columns(samples, step)):
            readers = [child for child in steps if child.action == "rebuild" and step in child.parents]
            if any(not _is_declared_entity(builder, step, reader) for reader in readers):
                yield step, f"where no time was found. Pass --time {step.name}=EXPRESSION, or declare it static"


def find_dependent_features(samples: Samples, builder: Builder, steps: list[Step], erased: Step) -> list[str]:
    """The features that change when the values of the table `erased` are removed."""
    rebuild = ErasedRebuild(samples, builder, MAX_CUTOFF, erased=erased)
    for step in steps:
        rebuilt = rebuild.run(step)
    return list(samples.differences(samples.table, rebuilt, samples.layout.features, MAX_CUTOFF))


def _is_declared_entity(builder: Builder, step: Step, reader: Step) -> bool:
    """Whether `reader` has the table in an entity set, as static or with an inherited time."""
    declared = builder.declared_entities.get(reader.node.unique_id, set())
    return step.action == "read" and not step.is_command_output and str(step.original.relation) in declared


@dataclass(kw_only=True)
class ErasedRebuild(Rebuild):
    """Deletes no future. It rebuilds only what is downstream of `erased`, and a value that cannot be made is null."""

    erased: Step

    def run(self, step: Step) -> Table:
        table = step.original
        if step is self.erased:
            table = self._erase_values(step)
        elif step.action == "rebuild" and self._list_changed_parents(step):
            try:
                table = self._rebuild_step(step)
            except TrainsetError:
                table = self._create_empty_copy(step)
        self.tables[step] = table
        return table

    def _list_changed_parents(self, step: Step) -> list[Step]:
        changed = [parent for parent in step.parents if self.tables[parent] is not parent.original]
        return [parent for parent in changed if not _is_declared_entity(self.builder, parent, step)]

    def _get_inputs(self, step: Step) -> dict[str, Table]:
        return {self.builder.reference(parent.node): self.tables[parent] for parent in self._list_changed_parents(step)}

    def _erase_values(self, step: Step) -> Table:
        """A table with each sample's own row keeps its ids, so that a join to it loses no sample."""
        if step.is_spine:
            return self._restore_samples(step, self._create_empty_copy(step), "")
        if not step.describes_samples:
            return self._create_empty_copy(step)
        fixed = list_fixed_columns(self.samples)
        values = {
            name: self._quote(name) if name in fixed else self._render_lost_value(step, name)
            for name in step.original.names
        }
        return self.builder.create(
            f"select {self._render_select_list(values)} from {step.original.relation} as original"
        )

    def _render_lost_value(self, step: Step, column: str, failure_reason: str | None = None) -> str:
        return f"case when 1 = 0 then original.{self._quote(column)} end"
