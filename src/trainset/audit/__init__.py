"""Looks for leaks in a built training set."""

import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from trainset.audit import checks, graph
from trainset.audit.compiling import Builder
from trainset.audit.cutoffs import MAX_CUTOFF, choose_cutoffs, format_cutoff
from trainset.audit.plan import Step, plan
from trainset.audit.rebuild import Rebuild
from trainset.audit.samples import Samples
from trainset.audit.times import find_encoded_times, list_typed_times
from trainset.audit.unchecked import find_dependent_features, find_untruncated_tables
from trainset.errors import TrainsetError
from trainset.label_leaks import find_label_leaks
from trainset.layout import Layout, is_time
from trainset.progress import progress
from trainset.scratch_schema import scratch_schema
from trainset.warehouse import Warehouse

EARLIEST_EPOCH_MICROS = 1_262_304_000 * 10**6  # 2010-01-01


@dataclass(frozen=True)
class Settings:
    cutoffs: int = 3
    threshold: float = 0.98
    times: Mapping[str, str] = field(default_factory=dict)
    held: Collection[str] = ()
    allowed: Collection[str] = ()


@dataclass(frozen=True)
class Finding:
    kind: str  # future, label, too good, split, unstable or unchecked
    column: str
    detail: str


@dataclass
class Audit:
    findings: list[Finding] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    cutoffs: list[str] = field(default_factory=list)
    kept: dict[str, list[str]] = field(default_factory=dict)  # by model, the columns that were taken as given
    outcomes: dict[str, list[str]] = field(default_factory=dict)  # by model, what only the future can make
    group: str | None = None


def audit(warehouse: Warehouse, layout: Layout, settings: Settings) -> Audit:
    if not warehouse.rows(f"select 1 as one from {layout.relation} limit 1"):
        raise TrainsetError(f"{layout.model} has no rows to audit.")
    times = [field.name for field in layout.schema if is_time(field.type)]
    if times and layout.as_of not in times:
        raise TrainsetError(f"which column is the time of a sample? Pass --as-of with one of: {', '.join(times)}.")
    if layout.as_of and not times:
        raise TrainsetError(f"{layout.as_of} is not a date or timestamp. Cast it to one in {layout.model}.")

    result = Audit(group=checks.find_split_group(warehouse, layout))
    if layout.as_of:
        _rebuild_at_cutoffs(Samples(warehouse, layout, layout.as_of), settings, result)
    else:
        result.findings += _check_untimed_set(warehouse, layout, settings)
    if layout.label:
        for name, score in find_label_leaks(warehouse, layout, settings.threshold).items():
            result.findings.append(Finding("too good", name, f"predicts {layout.label} on its own, with {score}"))
    if result.group:
        count, example = checks.count_crossing_groups(warehouse, layout, result.group)
        if count:
            result.findings.append(Finding("split", result.group, f"{count:,} in two splits, such as {example!r}"))
    result.findings = [finding for finding in result.findings if finding.column not in settings.allowed]
    return result


def _check_untimed_set(warehouse: Warehouse, layout: Layout, settings: Settings) -> Iterator[Finding]:
    """A set with no time cannot be rebuilt at a cutoff, so it passes only if none of its inputs has a future."""
    until_now = (EARLIEST_EPOCH_MICROS, time.time_ns() // 1000)
    timed_names = []
    with scratch_schema(warehouse) as scratch:
        builder = Builder(warehouse, scratch)
        for node in graph.list_upstream_nodes(warehouse, layout.model):
            name, table = graph.get_node_name(node), builder.original(node)
            if name != layout.model:
                for feature, label in checks.find_label_copies(warehouse, layout, node, table).items():
                    yield Finding("label", feature, f"equals the label {label} of {name}. List it in describe_columns")
            if name in settings.held or graph.is_declared_static(warehouse, node):
                continue
            if graph.is_command_output(warehouse, node, table):
                yield Finding("unchecked", name, f"was made by a trainset command. To accept it, pass --hold {name}")
            elif list_typed_times(warehouse, table) or find_encoded_times(warehouse, table, until_now, layout.ids):
                timed_names.append(name)
    for name in timed_names[:1]:
        yield Finding("unchecked", name, f"has times, and {layout.model} has none. Keep each sample's time in it")


def _rebuild_at_cutoffs(samples: Samples, settings: Settings, result: Audit) -> None:
    features = samples.layout.features
    with scratch_schema(samples.warehouse) as scratch:
        builder = Builder(samples.warehouse, scratch)
        steps = result.steps = plan(samples, builder, settings.times, settings.held)
        if steps[-1].action != "rebuild":
            detail = "has no input with a time. Stage the log in a model of its own, or pass --time TABLE=EXPRESSION"
            result.findings.append(Finding("unchecked", samples.layout.model, detail))
            return

        for step in steps:
            is_raw_data = step.action == "cut" and not step.is_command_output
            if is_raw_data and (given := [name for name in features if name in step.original.names]):
                result.kept[step.name] = given

        planning_table_count = len(scratch.tables)

        def find_changes_at(cutoff: int) -> tuple[dict[str, int], dict[str, tuple[str, str]]]:
            rebuild = Rebuild(samples, builder, cutoff)
            for step in progress(steps, f"Rebuilding at {format_cutoff(cutoff)}", unit="model"):
                rebuilt = rebuild.run(step)
            changes = samples.differences(samples.table, rebuilt, features, cutoff)
            scratch.drop_tables_after(planning_table_count)
            return changes, rebuild.kept

        found: dict[str, Finding] = {}
        kept: dict[str, tuple[str, str]] = {}
        for cutoff in choose_cutoffs(samples, steps, settings.cutoffs):
            result.cutoffs.append(format_cutoff(cutoff))
            changes, kept_at_cutoff = find_changes_at(cutoff)
            kept |= kept_at_cutoff
            for name, rows in changes.items():
                found[name] = Finding(
                    "future", name, f"changed in {rows:,} of the rows without the future of {format_cutoff(cutoff)}"
                )
        # What differs even with nothing deleted is not the future's doing.
        for name in found.keys() & find_changes_at(MAX_CUTOFF)[0].keys() if found else ():
            found[name] = Finding(
                "unstable", name, "differs in a plain rebuild: it is out of date, or random. Run dbt build"
            )
        for step, cause in list(find_untruncated_tables(samples, builder, steps)):
            if step.name not in settings.allowed:
                for name in find_dependent_features(samples, builder, steps, step):
                    found.setdefault(name, Finding("unchecked", name, f"depends on {step.name}, {cause}"))
                scratch.drop_tables_after(planning_table_count)

    for name, (model, reason) in sorted(kept.items()):
        if name in features:
            detail = f"{model} did not give it: {reason}. If it is a label, list it as one in describe_columns"
            found.setdefault(name, Finding("unchecked", name, detail))
        else:
            result.outcomes.setdefault(model, []).append(name)
    result.findings += [found[name] for name in features if name in found]
