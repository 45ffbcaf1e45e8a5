"""Decides what happens to each table upstream of the audited set."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from trainset.audit import graph
from trainset.audit.compiling import Builder
from trainset.audit.samples import Samples, Table
from trainset.audit.times import TimeColumn, find_encoded_times, has_values, list_typed_times, parse_time_option
from trainset.errors import TrainsetError
from trainset.layout import is_number
from trainset.warehouse import list_parent_ids

Action = Literal["read", "cut", "hold", "rebuild"]


@dataclass(eq=False)
class Step:
    """A table and its treatment.

    read     it has no time and nothing upstream changes, so it is read as it is
    cut      the first table on its path that has a time: its future is deleted
    hold     samples, labels, splits, a calendar or fitted state: it keeps its rows
    rebuild  its SQL is compiled and run again
    """

    name: str
    node: Any
    parents: list[Step]
    original: Table
    action: Action = "read"
    requested_action: Action | None = None  # from --time or --hold
    times: list[TimeColumn] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # only of a spine
    is_spine: bool = False  # it has one row for each sample
    describes_samples: bool = False  # a sample's own row is in it, and is known at the sample's time
    is_static: bool = False
    is_command_output: bool = False
    aggregates_untimed_rows: bool = False  # a cut model that combines rows of parents with no typed time
    lacks_row_time: bool = False  # a cut table whose times are all attributes of an entity


def plan(samples: Samples, builder: Builder, times: Mapping[str, str], held: Collection[str]) -> list[Step]:
    """Parents come before their children, and the audited set is last."""
    steps_by_id: dict[str, Step] = {}
    for node in graph.list_upstream_nodes(samples.warehouse, samples.layout.model):
        parents = [steps_by_id[parent] for parent in list_parent_ids(node)]
        steps_by_id[node.unique_id] = _inspect_node(samples, builder, node, parents)
    steps = list(steps_by_id.values())

    names = [step.name for step in steps[:-1]]
    for name in {*times, *held} - {*names}:
        raise TrainsetError(f"{samples.layout.model} does not depend on {name}. Use one of: {', '.join(names)}.")
    for step in steps:
        step.requested_action = "hold" if step.name in held else "cut" if step.name in times else None
        if step.name in times:
            step.times = [parse_time_option(samples.warehouse, step.name, step.original, times[step.name])]
        step.action = _choose_action(samples, step)

    _add_encoded_times(samples, builder, steps)
    for step in reversed(steps):
        # Staging renames ids, so what holds for a row-for-row copy holds for its source.
        is_copy = step.describes_samples and len(step.parents) == 1
        if is_copy and _count_rows(samples, step) == _count_rows(samples, *step.parents):
            step.parents[0].describes_samples = True
        if step.action == "cut" and not step.requested_action:
            _mark_entity_attributes(samples, step)
    return steps


def list_fixed_columns(samples: Samples) -> list[str]:
    """What says which rows are samples and how they are used, as against what is known about them."""
    layout = samples.layout
    named = [column.name for column in layout.columns if column.role in ("id", "label", "split", "weight")]
    return [*named, samples.as_of, *filter(None, [layout.label])]


def has_only_fixed_columns(samples: Samples, step: Step) -> bool:
    return set(step.original.names) <= set(list_fixed_columns(samples))


def _inspect_node(samples: Samples, builder: Builder, node: Any, parents: list[Step]) -> Step:
    warehouse, table = samples.warehouse, builder.original(node)
    step = Step(graph.get_node_name(node), node, parents, table, times=list_typed_times(warehouse, table))
    min_matches, max_matches = samples.count_matches(table)
    key = samples.shared_key(table)
    step.describes_samples = min_matches > 0 and (max_matches == 1 or samples.as_of in key)
    step.is_spine = min_matches == max_matches == 1 and samples.is_unique_key(key)
    step.is_static = graph.is_declared_static(warehouse, node) or (bool(parents) and all(p.is_static for p in parents))
    if (version_time := graph.get_version_time(node)) in {time.name.lower() for time in step.times}:
        step.is_static = False
        step.times = [replace(time, is_row_time=time.name.lower() == version_time) for time in step.times]
    step.is_command_output = graph.is_command_output(warehouse, node, table)
    if step.is_spine:
        declared = graph.fetch_declared_labels(warehouse, node, table)
        step.labels = [name for name in table.names if name in declared or name == samples.layout.label]
    return step


def _choose_action(samples: Samples, step: Step) -> Action:
    if step.requested_action:
        return step.requested_action
    warehouse, table = samples.warehouse, step.original
    is_audited = step.name == samples.layout.model
    changes = any(parent.action != "read" or parent.is_command_output for parent in step.parents)
    fitting_macros = {"macro.trainset.fit", "macro.trainset.synthesis_plan"}
    if fitting_macros & graph.list_called_macros(warehouse.manifest, step.node) and not is_audited:
        return "hold"
    # A model upstream is still rebuilt, since it may compute a column from the future.
    reads_raw_data = not any(graph.is_sql_model(parent.node) for parent in step.parents)
    if graph.is_logged_with_samples(step.node) and reads_raw_data and (changes or step.times):
        return "hold"
    if not (changes and graph.is_sql_model(step.node)):
        return "cut" if any(has_values(warehouse, table, time) for time in step.times) else "read"
    is_calendar = samples.shared_key(table) == [samples.as_of] and not any(map(is_number, table.schema.types))
    starts_calendar = is_calendar and not any(samples.as_of in parent.original.names for parent in step.parents)
    has_only_samples = has_only_fixed_columns(samples, step) and (step.is_spine or "split" in table.names)
    return "hold" if (has_only_samples or starts_calendar) and not is_audited else "rebuild"


def _add_encoded_times(samples: Samples, builder: Builder, steps: list[Step]) -> None:
    """Cuts tables by their text and epoch times too, and rebuilds what is downstream of those.

    A raw table that only feeds a row-by-row staging model is left alone: that model knows the format and time zone.
    """
    exposed: set[Step] = set()
    for step in reversed(steps):
        if step.action == "cut" and step.parents and graph.is_sql_model(step.node):
            is_exempt = step.requested_action or step.is_static or has_only_fixed_columns(samples, step)
            step.aggregates_untimed_rows = step is steps[-1] or not (is_exempt or _maps_rows(samples, builder, step))
        if step.action == "rebuild" or step.aggregates_untimed_rows or step in exposed:
            exposed |= {parent for parent in step.parents if parent.action == "read" and not parent.is_static}

    for step in steps:
        step.action = _choose_action(samples, step)
        if not step.requested_action and (step.action == "cut" or (step.action == "read" and step in exposed)):
            step.times += find_encoded_times(samples.warehouse, step.original, samples.time_range, samples.layout.ids)
            step.action = _choose_action(samples, step)


def _maps_rows(samples: Samples, builder: Builder, step: Step) -> bool:
    """Whether each row comes from one row of its only parent, so that half of those give a subset of the result."""
    warehouse, parent = samples.warehouse, step.parents[0]
    if len(step.parents) > 1 or _count_rows(samples, step) > _count_rows(samples, parent):
        return False
    parent_columns = ", ".join(map(warehouse.quote, parent.original.names))
    first_column = warehouse.sql("text", warehouse.quote(parent.original.names[0]))
    texts = ", ".join(warehouse.sql("text", warehouse.quote(name)) for name in step.original.names)
    half = builder.create(f"""
        select {parent_columns}
        from (
            select *, row_number() over (order by {first_column}) as _row_number
            from {parent.original.relation} as input
        ) as numbered
        where {warehouse.sql("mod", "_row_number", 2)} = 0
    """)
    try:
        result = builder.build(step.node, {builder.reference(parent.node): half})
    except Exception:
        # A model that rejects half of its input looks at more than one row.
        return False
    if result.names != step.original.names:
        return False
    operator = warehouse.render("{{ dbt.except() }}")
    new_rows = (
        f"select {texts} from {result.relation} as rebuilt {operator} select {texts} from {step.original.relation}"
    )
    return not warehouse.execute(f"{new_rows} limit 1").fetchall()


def _mark_entity_attributes(samples: Samples, step: Step) -> None:
    """A time that is the same on all rows of each entity, such as its sign-up, does not say when a row was added."""
    warehouse = samples.warehouse
    key = [name for name in samples.shared_key(step.original) if name != samples.as_of]
    if not key:
        return
    times = [time.render_start(warehouse) for time in step.times]
    flags = ", ".join(f"case when min({t}) < max({t}) then 1 else 0 end as _varies_{n}" for n, t in enumerate(times))
    max_row_count, *varies = warehouse.execute(f"""
        select max(_row_count), {", ".join(f"max(_varies_{index})" for index in range(len(times)))}
        from (
            select count(*) as _row_count, {flags}
            from {step.original.relation} as input
            group by {", ".join(map(warehouse.quote, key))}
        ) as entities
    """).fetchall()[0]
    if any(varies):
        step.times = [replace(time, is_row_time=bool(flag)) for time, flag in zip(step.times, varies, strict=True)]
    elif max_row_count > 1 and not (step.describes_samples or step.is_static):
        # Where the entity is the sample, as an order is, its time may well be that of its lines too.
        step.lacks_row_time = not samples.is_unique_key(key)


def _count_rows(samples: Samples, step: Step) -> int:
    return samples.number(f"select count(*) from {step.original.relation} as counted")
