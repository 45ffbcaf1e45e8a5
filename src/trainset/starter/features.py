"""Chooses the arguments of `synthesize`, so that a project gets useful features and builds quickly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from trainset.starter.links import Link
from trainset.starter.tables import Column, Key, Table
from trainset.starter.times import Timing

DEPTH = 2  # the default of `synthesize`
DURATION_DAYS = (1, 7, 30, 90, 365)
MAX_DURATIONS = 3
AGGREGATES = [
    "count", "sum", "mean", "min", "max", "count_distinct", "value_counts", "word_counts", "latest",
    "seconds_since_last", "seconds_since_first",
]  # fmt: skip
DECAYED_AGGREGATES = ["decayed_count", "decayed_sum", "decayed_mean", "decayed_share"]
# A column gives about 15 features on each path, and five times as many through a nested aggregate.
NESTED_COLUMN_COST = 5
MIN_COLUMNS_FOR_DRIFT = 20
MAX_COLUMNS = 70  # past this, there are fewer kinds of feature


@dataclass
class Entity:
    table: Table
    key: Key
    timing: Timing
    exclusions: dict[str, str] = field(default_factory=dict)  # by column, the reason
    known_at: dict[str, str] = field(default_factory=dict)
    text: list[str] = field(default_factory=list)


def choose_synthesis_settings(
    entities: Sequence[Entity], links: Sequence[Link], target: Table, as_of: Column
) -> dict[str, Any]:
    durations = _choose_durations(entities, as_of)
    flat_count, nested_count = _count_aggregated_columns(entities, links, target)
    is_wide = flat_count > MAX_COLUMNS
    settings = {
        "windows": [*([] if is_wide else durations[-2:-1]), "all"],
        "half_lives": durations[-2:-1] or durations if is_wide else durations,
        "methods": ["obm"] * (flat_count + NESTED_COLUMN_COST * nested_count > MAX_COLUMNS),
        "aggregates": AGGREGATES + DECAYED_AGGREGATES * bool(durations),
        "transforms": ["age"],
    }
    return {name: value for name, value in settings.items() if value}


def has_many_features(entities: Sequence[Entity], links: Sequence[Link], target: Table) -> bool:
    """Whether selection can afford to drop the features that drift. In a short log, nearly all of them do."""
    return _count_aggregated_columns(entities, links, target)[0] >= MIN_COLUMNS_FOR_DRIFT


def _choose_durations(entities: Sequence[Entity], as_of: Column) -> list[str]:
    """The longest durations that fit twice into the history before the last sample."""
    starts = [entity.table.columns[entity.timing.column].minimum for entity in entities if entity.timing.column]
    history_days = as_of.maximum.toordinal() - min(time.toordinal() for time in [*starts, as_of.maximum] if time)
    return [f"{days}d" for days in DURATION_DAYS if 2 * days <= history_days][-MAX_DURATIONS:]


def _count_aggregated_columns(entities: Sequence[Entity], links: Sequence[Link], target: Table) -> tuple[int, int]:
    """Over all paths from the target: the columns that are aggregated, and those of them that are two steps down."""
    widths = {
        entity.table: sum(
            not (column.is_identifier or column.is_time or name in entity.exclusions)
            for name, column in entity.table.columns.items()
        )
        for entity in entities
    }
    links = [link for link in links if link.child in widths]
    flat_count = nested_count = 0
    for first in links:
        if first.parent is target:
            grandchild_count = sum(widths[link.child] for link in links if link.parent is first.child)
            parent_count = sum(widths[k.parent] for k in links if k.child is first.child and k is not first)
            flat_count += widths[first.child] + parent_count + grandchild_count
            nested_count += grandchild_count
        if first.child is target:
            flat_count += sum(widths[link.child] for link in links if link.parent is first.parent)
    return flat_count, nested_count
