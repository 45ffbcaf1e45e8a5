"""How far each feature on the held-out splits, or in the scoring set, is from its distribution in training."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trainset.layout import Layout, get_result_table_name, get_scoring_set_name, is_number_or_boolean
from trainset.loading import render_number
from trainset.scratch_schema import scratch_schema
from trainset.site import plots
from trainset.site.context import MAX_BARS, ReviewContext, batch_columns
from trainset.site.markup import render_paragraph

SAMPLE_ROWS = 50_000
MAX_SPLITS, MAX_CATEGORIES = 3, 9
# A split by time keeps a group's rows together, so a few of its rows may be on the other side of a boundary.
MIN_LATER_SHARE = 0.9

CAPTION = "The features that differ most from the training rows, by stability index. Over 0.25 is a large shift. "
TIME_SPLIT_CAPTION = (
    "The set is split by time, so this is change over time. A feature that accumulates, such as a count over all "
    "history or an age, always shifts: the model is then scored on values that it did not train on."
)
OTHER_SPLIT_CAPTION = "Where rows are assigned to splits at random, a split of a few users can reach that by chance."
SCORING_CAPTION = (
    "The deployed model's features on the {} rows of the scoring set, against a sample of the training set as it was "
    "at deployment, by stability index. Over 0.25 is a large shift. A feature that accumulates, such as an age, "
    "shifts a little every day."
)


@dataclass(frozen=True)
class Rows:
    """The rows of `relation` that meet the SQL `condition`. They are sampled by a hash of the columns `key`."""

    relation: Any
    condition: str
    count: int
    key: Sequence[str]


def render_drift(context: ReviewContext) -> Iterator[str]:
    layout = context.layout
    splits = [name for name in context.sizes if name is not None and name != "train"][:MAX_SPLITS]
    features = _list_comparable_features(layout)
    if not (splits and layout.split and features and "train" in context.sizes):
        return
    is_split_by_time = _is_split_by_time(context, context.warehouse.quote(layout.split))
    yield render_paragraph(CAPTION + (TIME_SPLIT_CAPTION if is_split_by_time else OTHER_SPLIT_CAPTION))
    samples = {split: _select_split(context, split) for split in splits}
    yield _plot_drift(context, "Drift", _select_split(context, "train"), samples, features)


def render_scoring_drift(context: ReviewContext) -> Iterator[str]:
    """Compares with the sample that `trainset deploy` stored, since the training set moves on with the data."""
    warehouse, layout = context.warehouse, context.layout
    sample_name, scoring_name = (
        get_result_table_name(layout.model, "deployed_sample"),
        get_scoring_set_name(layout.model),
    )
    sample_columns, scoring_columns = (
        warehouse.column_names(warehouse.locate(name)) for name in (sample_name, scoring_name)
    )
    features = [
        name for name in _list_comparable_features(layout) if name in sample_columns and name in scoring_columns
    ]
    if not features:
        return
    reference = _select_table(context, sample_name, features)
    today = _select_table(context, scoring_name, [name for name in layout.ids if name in scoring_columns] or features)
    if today.count and reference.count:
        yield render_paragraph(SCORING_CAPTION.format(f"{today.count:,}"))
        yield _plot_drift(context, "Drift since deployment", reference, {"today": today}, features)


def _list_comparable_features(layout: Layout) -> list[str]:
    return [name for name in layout.features if name in layout.categories or is_number_or_boolean(layout.kind(name))]


def _select_split(context: ReviewContext, split: str) -> Rows:
    warehouse, layout = context.warehouse, context.layout
    condition = f"{warehouse.quote(str(layout.split))} = {warehouse.literal(split)}"
    return Rows(layout.relation, condition, context.sizes[split], layout.ids or layout.features)


def _select_table(context: ReviewContext, name: str, key: Sequence[str]) -> Rows:
    relation = context.warehouse.locate(name)
    return Rows(relation, "true", context.warehouse.rows(f"select count(*) as n from {relation}")[0]["n"], key)


def _plot_drift(
    context: ReviewContext, title: str, reference: Rows, samples: Mapping[str, Rows], features: list[str]
) -> str:
    indexes = _compute_stability_indexes(context, reference, samples, features)
    names = sorted(indexes, key=lambda name: (-max(indexes[name].values()), name))[:MAX_BARS]
    series = {sample: [indexes[name][sample] for name in names] for sample in samples}
    return context.add_plot(title, plots.draw_bars(names, series, ".3f"))


def _compute_stability_indexes(
    context: ReviewContext, reference: Rows, samples: Mapping[str, Rows], features: list[str]
) -> dict[str, dict[str, float]]:
    """By feature and sample."""
    warehouse = context.warehouse
    aliases = {f"feature_{index}": name for index, name in enumerate(features)}
    selected = ", ".join(f"{_render_feature(context, reference, name)} as {alias}" for alias, name in aliases.items())
    indexes: dict[str, dict[str, float]] = defaultdict(dict)
    with scratch_schema(warehouse) as scratch:
        reference_table, *tables = (
            scratch.table(f"select {selected} from {rows.relation} where {_render_sampling(context, rows)}")
            for rows in [reference, *samples.values()]
        )
        for sample, table in zip(samples, tables, strict=True):
            for batch in batch_columns(list(aliases)):
                for row in warehouse.rows(warehouse.macros.compare_distributions(table, reference_table, batch)):
                    indexes[aliases[row["dimension"]]][sample] = row["stability_index"]
    return indexes


def _render_feature(context: ReviewContext, reference: Rows, name: str) -> str:
    """SQL for a number as a float, which is compared by decile, or for a category with its rare values merged."""
    warehouse, layout = context.warehouse, context.layout
    if name not in layout.categories:
        return warehouse.sql("double", render_number(warehouse, layout, name))
    text = warehouse.sql("text", warehouse.quote(name))
    common = warehouse.rows(
        f"select {text} as category from {reference.relation} where {reference.condition} and {text} is not null "
        f"group by 1 order by count(*) desc, 1 limit {MAX_CATEGORIES}"
    )
    branches = (f"when {text} = {warehouse.literal(row['category'])} then {index}" for index, row in enumerate(common))
    return f"case {' '.join(branches)} when {text} is not null then -1 end"


def _render_sampling(context: ReviewContext, rows: Rows) -> str:
    """A condition that keeps about SAMPLE_ROWS of `rows`."""
    fraction, warehouse = SAMPLE_ROWS / rows.count, context.warehouse
    hash_value = warehouse.macros.companion_render_hash([warehouse.quote(name) for name in rows.key], "drift")
    return f"{rows.condition} and {hash_value} < {int(fraction * 2**52)}" if fraction < 1 else rows.condition


def _is_split_by_time(context: ReviewContext, split_column: str) -> bool:
    """Whether the held-out rows come after the last training row."""
    layout = context.layout
    if not layout.as_of:
        return False
    time = context.warehouse.quote(layout.as_of)
    last_time = f"select max({time}) as _last_time from {layout.relation} where {split_column} = 'train'"
    (counts,) = context.warehouse.rows(
        f"select count(case when {time} > _last_time then 1 end) as later_rows, count(*) as held_out_rows "
        f"from {layout.relation} "
        f"cross join ({last_time}) as _train "
        f"where {split_column} <> 'train'"
    )
    return bool(counts["later_rows"] >= MIN_LATER_SHARE * counts["held_out_rows"])
