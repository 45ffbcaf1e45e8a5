"""Each column's meaning and profile."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from trainset.site.context import ReviewContext, batch_columns
from trainset.site.markup import escape, format_share, render_table

STATISTIC_HEADERS = {"mean": "mean", "minimum": "min", "median": "median", "maximum": "max"}
COMMON_VALUE_COUNT, MAX_VALUE_LENGTH = 3, 40
MAX_FAMILY_SIZE = 30


def render_features(context: ReviewContext) -> Iterator[str]:
    profiles = _fetch_profiles(context, context.layout.features)
    meanings = {column.name: column.description for column in context.layout.columns}
    families = group_by_prefix(list(profiles))
    header = ["feature and meaning", "null", "distinct", *STATISTIC_HEADERS.values()]
    for prefix, names in families.items():
        rows = [[name, *_get_counts(profiles[name]), *map(profiles[name].get, STATISTIC_HEADERS)] for name in names]
        notes = [_describe_column(meanings[name], profiles[name], profiles[name]["mean"] is None) for name in names]
        title = f"{prefix}*" if prefix else "Other features" if len(families) > 1 else "All features"
        table = render_table(header, rows, notes, "features")
        yield f"<details open><summary><h4>{escape(title)} ({len(names):,})</h4></summary>{table}</details>"


def render_other_columns(context: ReviewContext) -> Iterator[str]:
    features = set(context.layout.features)
    columns = [column for column in context.layout.columns if column.name not in features]
    profiles = _fetch_profiles(context, [column.name for column in columns])
    if columns:
        rows = [[column.name, column.role, *_get_counts(profiles[column.name])] for column in columns]
        # The site gets shared, so it shows no id values.
        notes = [_describe_column(c.description, profiles[c.name], c.role != "id") for c in columns]
        yield render_table(["column and meaning", "role", "null", "distinct"], rows, notes, "columns")


def group_by_prefix(names: list[str], word_count: int = 1) -> dict[str, list[str]]:
    """Families of names that start with the same words, for display only. The names in no family are last, under ''."""
    groups = defaultdict(list)
    for name in names:
        groups[tuple(name.split("_")[:word_count])].append(name)
    families: dict[str, list[str]] = {}
    ungrouped = []
    for members in groups.values():
        word_sets = map(set, zip(*(name.split("_") for name in members), strict=False))
        words = [word for (word,) in itertools.takewhile(lambda word_set: len(word_set) == 1, word_sets)]
        prefix = "_".join(words)
        if len(members) == 1 or not prefix:
            ungrouped += members
        elif len(members) > MAX_FAMILY_SIZE:
            subfamilies = group_by_prefix(members, len(words) + 1)
            remainder = subfamilies.pop("", [])
            if len(remainder) > 1:
                families[prefix] = remainder
            else:
                ungrouped += remainder
            families |= subfamilies
        else:
            families[prefix] = members
    return families | ({"": ungrouped} if ungrouped else {})


def _fetch_profiles(context: ReviewContext, names: list[str]) -> dict[str, dict[str, Any]]:
    warehouse = context.warehouse
    profiles: dict[str, dict[str, Any]] = {}
    for batch in batch_columns(names):
        rows = warehouse.rows(warehouse.macros.profile(context.layout.relation, batch, COMMON_VALUE_COUNT))
        profiles |= {row["column_name"]: row for row in rows}
    return {name: profiles[name] for name in names}


def _get_counts(profile: dict[str, Any]) -> list[Any]:
    return [format_share(profile["null_count"], profile["row_count"]), profile["distinct_count"]]


def _describe_column(meaning: str, profile: dict[str, Any], with_common_values: bool) -> str:
    common = []
    for rank in range(1, COMMON_VALUE_COUNT + 1):
        if with_common_values and (count := profile[f"top_{rank}_count"]):
            value = profile[f"top_{rank}"]
            common.append(f"{value[:MAX_VALUE_LENGTH]}{'…' * (len(value) > MAX_VALUE_LENGTH)} ({count:,})")
    return "\n".join(filter(None, [meaning, f"Most common: {', '.join(common)}" if common else ""]))
