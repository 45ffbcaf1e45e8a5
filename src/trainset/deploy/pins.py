"""Collects what a model was trained with: see macros/core/pins.sql."""

import json
from collections.abc import Mapping
from typing import Any

from trainset.warehouse import Warehouse

Pins = Mapping[str, Mapping[str, Any]]  # by the unique id of the pinned model
RULE_PREFIX, WINDOW_PREFIX = "trainset_label_rule_", "trainset_window_"
SEARCH_LABEL_SETTINGS = (
    "trainset_search.click_window",
    "trainset_search.dwell_seconds",
    "trainset_search.label_actions",
    "trainset_clicks_columns.dwell_seconds",
    "trainset_clicks_columns.disliked",
)


def list_pinned_nodes(warehouse: Warehouse, scoring_set: str) -> list[Any]:
    return [
        node
        for node in warehouse.list_upstream_nodes(warehouse.nodes()[scoring_set])
        if node.resource_type == "model" and {"trainset_fitted", "trainset_settings_of"} & node.config.meta.keys()
    ]


def store_pins(warehouse: Warehouse, scoring_set: str) -> Pins:
    """Also stores a copy of each fitted table."""
    upstream = warehouse.list_upstream_nodes(warehouse.nodes()[scoring_set])
    # Otherwise the rows to score pass through the training rows' `apply`, whose input must stay current.
    keeps_training_rows = any(node.config.meta.get("trainset_applies_for_scoring") for node in upstream)
    nodes = list_pinned_nodes(warehouse, scoring_set)
    for node in nodes:
        warehouse.relation(node.name)
    return {node.unique_id: warehouse.macros.companion_store_pin(node.unique_id, keeps_training_rows) for node in nodes}


def get_pinned_setting(pins: Pins, name: str) -> Any:
    values = (pin["settings"][name] for pin in pins.values() if name in pin.get("settings", {}))
    return json.loads(next(values, "null"))


def list_label_rules(pins: Pins) -> list[Any]:
    """The pinned values that define the label. The churn pipeline's are in `Target.churn_rule` instead."""
    declared = [value for pin in pins.values() for value in pin.get("labels", {}).values()]
    search_settings = [get_pinned_setting(pins, name) for name in SEARCH_LABEL_SETTINGS]
    return declared + (search_settings if any(search_settings) else [])


def collect_label_pins(warehouse: Warehouse, training_set: str, label: str) -> Pins:
    """The window and rule that the user's models declare for `label`, or for all labels if it has another name there.
    A pipeline's label is pinned by its settings."""
    metas = {
        node.unique_id: node.config.meta
        for node in warehouse.list_upstream_nodes(warehouse.nodes()[training_set])
        if node.resource_type == "model" and node.package_name != "trainset"
    }
    own_keys = (f"{WINDOW_PREFIX}{label.lower()}", f"{RULE_PREFIX}{label.lower()}")
    is_declared = any(key in meta for meta in metas.values() for key in own_keys)
    pins = {}
    for node_id, meta in metas.items():
        if keys := [key for key in sorted(meta) if (key in own_keys if is_declared else key.startswith(RULE_PREFIX))]:
            pins[node_id] = {"labels": {key: meta[key] for key in keys}}
    return pins
