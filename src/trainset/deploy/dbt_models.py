"""The text of the dbt models of a deployment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import yaml

from trainset.deploy.jinja import Expression, render_call, render_ref
from trainset.deploy.pins import Pins
from trainset.deploy.trees import Ensemble, Input, render_tree

TABLE_CONFIG = "{{ config(materialized='table') }}\n\n"
DESCRIPTIONS = {
    "scores": "The deployed model's score for each row of the scoring set.",
    "score_log": "Every score, once for its ids and model version. Rows are only added.",
    "score_labels": "The rows of the score log whose label is known, with that label.",
    "performance": "How well each model version's scores predicted the labels, by scoring time.",
}
COLUMN_DESCRIPTIONS = {
    "model_version": "The deployment that computed the score.",
    "scored_at": "When the row was logged, in UTC.",
    "probability": "The probability of the second class in sorted order.",
    "prediction": "The predicted number or class, or the score to rank by.",
    "row_count": "The scored rows whose label is known.",
}
METRIC_DESCRIPTIONS = {
    "auc": "The area under the ROC curve. Null if the rows have only one class.",
    "mean_probability": "The mean predicted probability. It equals label_rate if the model is calibrated.",
    "label_rate": "The share of positive rows.",
    "top_decile_lift": "The label rate of the tenth of the rows with the highest scores, divided by label_rate.",
}


@dataclass(frozen=True)
class Target:
    """What a model version predicts. The labels of a version are computed by its own target."""

    label: str | None
    classes: list[Any] | None
    group: str | None
    churn_rule: Mapping[str, Any] | None = None  # period and key_event, where the churn pipeline made the label
    declared_rule: list[Any] | None = None  # see `list_label_rules`


def plan_tree_arguments(ensemble: Ensemble, target: Target) -> dict[str, Any]:
    """The arguments of `score_trees` that describe the model."""
    aliases: dict[Input, str] = {}
    margins = [
        {"intercept": margin.intercept, "scale": margin.scale, "trees": [render_tree(t, aliases) for t in margin.trees]}
        for margin in ensemble.margins
    ]
    has_several_margins = len(margins) > 1
    return {
        "link": ensemble.link,
        "classes": (target.classes or [0, 1]) if ensemble.is_classifier or has_several_margins else None,
        "float32": ensemble.is_float32,
        "inputs": {alias: _describe_input(model_input) for model_input, alias in aliases.items()},
        "margins": margins,
    }


def _describe_input(model_input: Input) -> str | dict[str, Any]:
    categories = model_input.categories
    if categories and not isinstance(categories[0], str):
        number_type = int if all(isinstance(value, int) for value in categories) else float
        categories = tuple(map(number_type, categories))
    options = {"categories": None if categories is None else list(categories), "missing": model_input.missing_value}
    options = {name: value for name, value in options.items() if value is not None}
    return {"column": model_input.feature, **options} if options else model_input.feature


def render_scores(scoring_set: str, ids: list[str], version: str, tree_arguments: Mapping[str, Any], pins: Pins) -> str:
    pin_check = render_call("check_pins", pins) + "\n" if pins else ""
    call = render_call("score_trees", render_ref(scoring_set), id=ids, model_version=version, **tree_arguments)
    return TABLE_CONFIG + pin_check + call


def render_score_log(name: str, ids: list[str]) -> str:
    return render_call("score_log", render_ref(f"{name}_scores"), id=ids)


def render_churn_labels(name: str, rule: Mapping[str, Any], history: Mapping[str, Target]) -> str:
    versions_by_rule: dict[tuple[Any, ...], list[str]] = {}
    for version, target in history.items():
        if target.churn_rule and target.churn_rule != rule:
            versions_by_rule.setdefault(tuple(target.churn_rule.items()), []).append(version)
    earlier = [dict(items, versions=versions) for items, versions in versions_by_rule.items()]
    log = render_ref(f"{name}_score_log")
    return TABLE_CONFIG + render_call("churn_score_labels", log, **rule, earlier_versions=earlier or None)


def render_window_labels(name: str, events: Expression, labels_model: str, label: str) -> str:
    log, labels = render_ref(f"{name}_score_log"), render_ref(labels_model)
    return TABLE_CONFIG + render_call("window_score_labels", log, events=events, labels=labels, label=label)


def render_joined_labels(name: str, labels_model: str, ids: Sequence[str], label: str, where: str | None) -> str:
    log, labels = render_ref(f"{name}_score_log"), render_ref(labels_model)
    return TABLE_CONFIG + render_call("label_scores", log, labels, id=list(ids), label=label, where=where)


def render_performance(name: str, target: Target, time: str, grain: str | None, history: Mapping[str, Target]) -> str:
    incomparable = [v for v, old in history.items() if replace(old, churn_rule=target.churn_rule) != target]
    return TABLE_CONFIG + render_call(
        "score_performance",
        render_ref(f"{name}_score_labels"),
        label=target.label,
        time=time,
        classes=target.classes,
        group=target.group,
        grain=grain,
        skip_versions=incomparable or None,
    )


def render_properties(name: str, score_columns: Sequence[str], target: Target) -> str:
    is_multiclass = len(target.classes or []) > 2
    metrics = ["auc"] if is_multiclass else list(METRIC_DESCRIPTIONS) if target.classes or target.group else []
    columns_by_suffix = {
        "scores": score_columns,
        "score_log": [*score_columns, "scored_at"],
        "score_labels": [],
        "performance": ["model_version", "row_count", *metrics],
    }
    descriptions = COLUMN_DESCRIPTIONS | METRIC_DESCRIPTIONS
    models = [
        {
            "name": f"{name}_{suffix}",
            "description": DESCRIPTIONS[suffix],
            "columns": [{"name": c, "description": text} for c, text in descriptions.items() if c in columns],
        }
        for suffix, columns in columns_by_suffix.items()
    ]
    return yaml.safe_dump({"models": models}, sort_keys=False, allow_unicode=True, width=120)
