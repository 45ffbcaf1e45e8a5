"""Decides what a deployed model predicts, and where the labels of its scored rows come from."""

from dataclasses import dataclass
from typing import Any

from trainset.deploy.dbt_models import Target
from trainset.deploy.jinja import Expression, render_ref, render_source
from trainset.deploy.pins import RULE_PREFIX, list_pinned_nodes
from trainset.deploy.trees import Ensemble
from trainset.errors import TrainsetError
from trainset.layout import Layout, is_number_or_boolean
from trainset.loading import render_number
from trainset.warehouse import Warehouse, list_parent_ids

CHURN_IDS, SEARCH_IDS = ["user_id", "cutoff_at"], ["search_id", "item_id"]
# A search without a click is left out of training, but the scores of its results were wrong all the same.
SEARCH_LABEL_IS_KNOWN = "exclusion_reason is null or exclusion_reason in ('no_click', 'too_few_impressions')"
SAMPLING_COLUMNS = {"sample_weight", "is_synthetic", "is_pseudo_label"}
MAX_CLASSES, GRADES = 100, range(31)
MIN_ROWS_PER_CUTOFF = 10


@dataclass(frozen=True)
class LabelSource:
    model: str
    ids: list[str]
    where: str | None = None


def fetch_target(warehouse: Warehouse, layout: Layout, ensemble: Ensemble, ids: list[str]) -> Target:
    """Class numbers follow the sorted values of the label, as in scikit-learn."""
    if not layout.label:
        raise TrainsetError(f"{layout.model} has no label. Name it in describe_columns, or pass --label.")
    is_numeric = is_number_or_boolean(layout.kind(layout.label))
    label = render_number(warehouse, layout, layout.label)
    label = label if is_numeric else warehouse.sql("text", label)
    query = f"select distinct {label} from {layout.relation} where {label} is not null limit {MAX_CLASSES + 2}"
    values = sorted(value for value in warehouse.read(query).column(0).to_pylist() if value == value)  # drops NaN
    is_ranking = layout.group in ids and set(values) <= set(GRADES)
    group, margin_count = layout.group if is_ranking else None, len(ensemble.margins)
    if margin_count == 1 and (is_numeric or len(values) == 2):
        return Target(layout.label, values if len(values) == 2 else None, group)
    if len(values) != margin_count and set(values) <= set(range(margin_count)):
        values = list(range(margin_count))
    if len(values) != margin_count:
        count = f"over {MAX_CLASSES}" if len(values) > MAX_CLASSES else len(values)
        raise TrainsetError(
            f"the model has {margin_count} outputs, and the label {layout.label} of {layout.model} has {count} "
            "classes. Pass the label that the model was trained on as --label."
        )
    return Target(layout.label, values, group)


def has_churn_label(warehouse: Warehouse, layout: Layout, ids: list[str]) -> bool:
    return layout.label == "churned" and _is_built_from(warehouse, layout, "churn_labels") and {*CHURN_IDS} <= {*ids}


def find_label_source(warehouse: Warehouse, layout: Layout, scoring_set: str, ids: list[str]) -> LabelSource:
    """The nearest model that has the label of every row: before sampling, and before any step that is pinned."""
    is_search_label = layout.label in ("label", "effective_click") and {*SEARCH_IDS} <= {*ids}
    if is_search_label and _is_built_from(warehouse, layout, "search_labels"):
        return LabelSource("search_labels", SEARCH_IDS, SEARCH_LABEL_IS_KNOWN)
    if ids != layout.ids:
        return LabelSource(layout.model, ids, "false")  # the ids would match the labels of other samples
    states = {node.unique_id for node in list_pinned_nodes(warehouse, scoring_set) if _is_state(node)}
    upstream = warehouse.list_upstream_nodes(warehouse.nodes()[layout.model])
    for node in reversed(upstream):
        if node.resource_type == "source" or node.is_ephemeral:
            continue
        columns = {name.lower() for name in warehouse.column_names(warehouse.locate(node.name))}
        has_labels = {name.lower() for name in [*ids, str(layout.label)]} <= columns and not columns & SAMPLING_COLUMNS
        if has_labels and not states & {parent.unique_id for parent in warehouse.list_upstream_nodes(node)}:
            return LabelSource(node.name, ids)
    flags = [flag for flag in ("is_synthetic", "is_pseudo_label") if layout.find(flag)]
    return LabelSource(layout.model, ids, " and ".join(f"not coalesce({flag}, false)" for flag in flags) or None)


def find_label_rule(warehouse: Warehouse, layout: Layout, source: LabelSource) -> tuple[str, Expression] | None:
    """The model that declares the label's rule, and the events on which that rule gives the labels of `source`.
    None if no parent does, as where SQL filters the events or changes the label."""
    label, nodes = str(layout.label), {**warehouse.manifest.nodes, **warehouse.manifest.sources}
    upstream = warehouse.list_upstream_nodes(warehouse.nodes()[layout.model])
    for node in upstream:
        if source.where or node.resource_type != "model" or RULE_PREFIX + label.lower() not in node.config.meta:
            continue
        for parent in (nodes[parent_id] for parent_id in list_parent_ids(node)):
            is_source = parent.resource_type == "source"
            events = render_source(parent.source_name, parent.name) if is_source else render_ref(parent.name)
            relation = warehouse.adapter.Relation.create_from(warehouse.config, parent)
            if _gives_known_labels(warehouse, source, relation, warehouse.locate(node.name), label):
                return node.name, events
    return None


def _gives_known_labels(warehouse: Warehouse, source: LabelSource, events: Any, labels: Any, label: str) -> bool:
    ids, column = ", ".join(map(warehouse.quote, source.ids)), warehouse.quote(label)
    known = f"(select {ids}, {column} as _known from {warehouse.locate(source.model)} where {column} is not null)"
    try:
        query = warehouse.macros.window_score_labels(known, events, labels, label)
        with warehouse.transaction():
            (counts,) = warehouse.rows(
                f"select count(case when abs({column} - _known) <= 1e-9 * abs(_known) then 1 end) as equal_count, "
                f"(select count(*) from {known} as _rows) as known_count from ({query}) as _computed"
            )
    except Exception:  # another parent, such as the spine, lacks the columns of the events
        return False
    return bool(counts["equal_count"] == counts["known_count"])


def choose_scoring_time(warehouse: Warehouse, layout: Layout, ids: list[str]) -> tuple[str, str | None]:
    """The column that performance is reported by, and its grain. Cutoffs need none; other times are grouped by day."""
    if layout.as_of not in ids:
        return "scored_at", "1d"
    (counts,) = warehouse.rows(
        f"select count(*) as row_count, count(distinct {warehouse.quote(layout.as_of)}) as time_count "
        f"from {layout.relation}"
    )
    has_cutoffs = not layout.group and counts["time_count"] * MIN_ROWS_PER_CUTOFF <= counts["row_count"]
    return layout.as_of, None if has_cutoffs or has_churn_label(warehouse, layout, ids) else "1d"


def _is_built_from(warehouse: Warehouse, layout: Layout, package_model: str) -> bool:
    upstream = warehouse.list_upstream_nodes(warehouse.nodes()[layout.model])
    return any(node.unique_id == f"model.trainset.{package_model}" for node in upstream)


def _is_state(node: Any) -> bool:
    return bool(node.config.meta.get("trainset_fitted", {}).get("macro") == "fit")
