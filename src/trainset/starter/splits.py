"""Plans the split of the samples: the file's own, or the arguments of `trainset.split`."""

from collections.abc import Sequence
from typing import Any

from trainset.errors import TrainsetError, format_error_line
from trainset.layout import SPLITS
from trainset.starter.samples import MAX_AMBIGUOUS_LABEL_VALUES, Samples
from trainset.starter.tables import fetch_row
from trainset.warehouse import Warehouse

SPLIT_NAMES = {"train": "train", "training": "train", "test": "test"}
SPLIT_NAMES |= dict.fromkeys(("val", "valid", "validation", "dev"), "validation")
MAX_SEED = 20
FOLD_COUNT = 5  # the default of `split`
ADDED_COLUMNS = {"split": "split", "fold": "split", "label_round": "add_labels", "row_checksum": "add_labels"}


def plan_given_split(warehouse: Warehouse, samples: Samples, is_overridden: bool) -> None:
    """Uses the file's own split if it has one. Other columns with the names that the models add are not read."""
    table = samples.table
    for column in [column for column in table.columns.values() if column.name.lower() in ADDED_COLUMNS]:
        macro = f"trainset.{ADDED_COLUMNS[column.name.lower()]}"
        if column in (samples.label, samples.group, samples.time):
            raise TrainsetError(f"{macro} adds a column named {column.name.lower()}. Rename it in {table.path}.")
        values = [
            row[0] for row in warehouse.execute(f"select distinct {column.name} from {table.relation}").fetchall()
        ]
        mapping = {value: SPLIT_NAMES.get(str(value).lower(), "") for value in sorted(filter(None, values))}
        del table.columns[column.name]
        is_split = column.name.lower() == "split" and all(mapping.values()) and "train" in mapping.values()
        if is_split and not is_overridden and _count_labelled_splits(warehouse, samples) > 1:
            samples.split_values, column.name = mapping, "split"
            table.columns["split"] = column
        else:
            warehouse.execute(f"alter table {table.relation} drop {column.name}")
            table.skip_column(column.source, f"{macro} adds a column of that name")


def _count_labelled_splits(warehouse: Warehouse, samples: Samples) -> int:
    label = warehouse.quote(samples.label.name)
    query = f"select count(distinct split) from {samples.table.relation} where {label} is not null"
    return int(fetch_row(warehouse, query)[0])


def plan_split(warehouse: Warehouse, samples: Samples, links: Sequence[str]) -> None:
    """Runs the split, so that too few rows or groups are reported before anything is written."""
    table, time, label = samples.table, samples.time, warehouse.quote(samples.label.name)
    if samples.split_values:
        branches = " ".join(f"when '{value}' then '{name}'" for value, name in samples.split_values.items())
        query = f"select * replace (case split {branches} end as split) from {table.relation}"
        _record_split(warehouse, samples, query)
        return

    arguments: dict[str, Any] = {"key": samples.key}
    group = samples.group.name if samples.group else None
    time_count = f"select count(distinct {warehouse.quote(time.name)}) from {table.relation}" if time else ""
    # Samples of related tables may share one or two cutoffs, which cannot fill three splits.
    if time and (not links or fetch_row(warehouse, f"{time_count} where {label} is not null")[0] > 2):
        arguments |= {"time": time.name, "gap": samples.horizon, "label": samples.label.name}
    else:
        group = group or next((name for name in links if not table.is_unique(table.columns[name])), None)
        # Strata move rows as they grow, so a table that awaits most of its labels is split by hash alone.
        has_strata = samples.label_kind == "classes" or samples.label.distinct_count <= MAX_AMBIGUOUS_LABEL_VALUES
        if has_strata and not samples.is_mostly_unlabelled:
            arguments["stratify"] = samples.label.name
    arguments = {name: value for name, value in (arguments | {"group": group}).items() if value}

    # A hash of few rows or groups can leave a split, a fold or a class without labelled rows by chance.
    checks_classes = samples.label_kind == "classes" and not {"time", "stratify"} & arguments.keys()
    coverages: dict[int, tuple[int, int, int]] = {}
    for seed in range(MAX_SEED):
        try:
            query = warehouse.macros.split(table.relation, **arguments, seed=seed)
            class_count, split_count, fold_count = _measure_coverage(warehouse, samples, query)
        except Exception as error:
            if (seed == MAX_SEED - 1 and not coverages) or "seed" not in str(error):
                raise TrainsetError(f"cannot split {table.path}: {format_error_line(error)}") from error
            continue
        missing_class_count = samples.label.distinct_count - class_count if checks_classes else 0
        coverages[seed] = (missing_class_count, len(SPLITS) - split_count, FOLD_COUNT - fold_count)
        if not any(coverages[seed]):
            break
    seed = min(coverages, key=coverages.__getitem__)
    samples.split_arguments = arguments | ({"seed": seed} if seed else {})
    _record_split(warehouse, samples, warehouse.macros.split(table.relation, **samples.split_arguments))


def _measure_coverage(warehouse: Warehouse, samples: Samples, sql: str) -> Sequence[int]:
    """The numbers of training classes, splits and folds that have a labelled row."""
    label = warehouse.quote(samples.label.name)
    counts = f"count(distinct {label}) filter (split = 'train'), count(distinct split), count(distinct fold)"
    return fetch_row(warehouse, f"select {counts} from ({sql}) where {label} is not null")


def _record_split(warehouse: Warehouse, samples: Samples, sql: str) -> None:
    time = warehouse.quote(samples.time.name) if samples.time else "null"
    rows = warehouse.execute(
        f"select split, count(*), count(distinct {time}) from ({sql}) "
        f"where {warehouse.quote(samples.label.name)} is not null group by 1"
    ).fetchall()
    samples.split_counts = {split: row_count for split, row_count, _ in rows}
    samples.training_time_count = next((time_count for split, _, time_count in rows if split == "train"), 0)
