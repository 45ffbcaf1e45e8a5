"""Plans a table of samples: its label, key, split, and the columns that are not features."""

from collections.abc import Sequence

from trainset.errors import TrainsetError
from trainset.starter import names
from trainset.starter.keys import is_identifier, is_unique_key, require_key
from trainset.starter.label_copies import find_label_copies
from trainset.starter.label_kinds import plan_label_kind
from trainset.starter.samples import SampleOptions, Samples
from trainset.starter.splits import plan_given_split, plan_split
from trainset.starter.tables import Column, Table, fetch_row, is_constant
from trainset.warehouse import Warehouse


def plan_samples(warehouse: Warehouse, table: Table, options: SampleOptions, links: Sequence[str] = ()) -> Samples:
    """`links` are the columns that refer to other tables."""
    label = table.require_column("--label", options.label)
    time = table.require_column("--time", options.time) if options.time else None
    group = table.require_column("--group", options.group) if options.group else None
    for option, column in {"--time": time, "--group": group}.items():
        if column is label:
            raise TrainsetError(f"{option} and --label both name {label.source}. Name another column.")
    if time and not time.distinct_count:
        raise TrainsetError(f"the time {time.source} is empty on every row of {table.path}. Name another column.")
    kind = plan_label_kind(warehouse, table, label, options.label_kind)
    samples = Samples(table, label, kind.name, time, group, options.horizon)
    samples.is_label_kind_guessed, samples.unseen_classes = kind.is_guessed, kind.unseen_classes
    plan_given_split(warehouse, samples, is_overridden=bool(group or (time and not links)))
    kept = {table.require_column("--keep", name).name for name in options.kept}
    samples.key = (
        require_key(warehouse, table, options.key) if options.key else _choose_key(warehouse, samples, kept, links)
    )
    samples.ids = list(dict.fromkeys([*samples.key, *links, *(column.name for column in (group, time) if column)]))
    for name in [*samples.ids, *([label.name] if samples.label_kind == "classes" else [])]:
        if name in table.columns:
            table.columns[name].is_identifier = True

    ignored = {table.require_column("--ignore", name).name for name in options.ignored}
    for column in samples.features:
        exclusion = ("ignored", "") if column.name in ignored else _find_exclusion(warehouse, samples, column)
        if exclusion and column.name not in kept:
            samples.exclusions[column.name] = exclusion
    candidates = [column for column in samples.features if column.name not in kept]
    copies, samples.class_separators = find_label_copies(warehouse, samples, table.relation, candidates)
    samples.exclusions |= {name: ("near-copy of the label", score) for name, score in copies.items()}
    plan_split(warehouse, samples, links)
    return samples


def _choose_key(warehouse: Warehouse, samples: Samples, kept: set[str], links: Sequence[str]) -> list[str]:
    table = samples.table
    for column in table.columns.values():
        is_candidate = column is not samples.label and column.name not in kept and table.is_unique(column)
        if is_candidate and (column.name in links or is_identifier(warehouse, table, column)):
            return [column.name]
    entity = list(links) or ([samples.group.name] if samples.group else [])
    key = list(dict.fromkeys([*entity, samples.time.name])) if entity and samples.time else []
    if key and is_unique_key(warehouse, table, key):
        return key
    table.row_id = names.make_identifier("row_id", table.columns)
    warehouse.execute(
        f"create or replace temp table {table.relation} as "
        f"select row_number() over () as {table.row_id}, * from {table.relation}"
    )
    return [table.row_id]


def _find_exclusion(warehouse: Warehouse, samples: Samples, column: Column) -> tuple[str, str] | None:
    table = samples.table
    if is_constant(column):
        return "constant", ""
    if is_identifier(warehouse, table, column):
        return "id", f"{column.distinct_count:,} values"
    if column.is_time and samples.time:
        value, time = warehouse.quote(column.name), warehouse.quote(samples.time.name)
        (later_count,) = fetch_row(warehouse, f"select count(*) from {table.relation} where {value} > {time}")
        if later_count:
            return f"later than {samples.time.name}", f"on {later_count:,} rows"
    elif column.is_time and names.has_word(column.name, names.OUTCOME_TIME_PATTERN):
        return "named as the time of an outcome", ""
    return None
