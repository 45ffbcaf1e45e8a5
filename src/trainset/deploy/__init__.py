"""Writes the dbt models that score a trained model in SQL, log its scores and measure them."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from trainset.deploy import dbt_models, labels
from trainset.deploy.dbt_models import Target
from trainset.deploy.pins import Pins, collect_label_pins, get_pinned_setting, list_label_rules, store_pins
from trainset.deploy.project_files import is_users_file, write_generated_file
from trainset.deploy.sources import TrainedModel
from trainset.errors import TrainsetError, format_error_line
from trainset.layout import Layout, build_scoring_layout, get_result_table_name, get_scoring_set_name, is_text
from trainset.loading import sample_rows
from trainset.warehouse import Warehouse

# An engine's planning time and memory grow with the number of leaves, whatever the number of rows.
MAX_LEAVES = 100_000
SAMPLE_ROWS = 20_000
RECORD_FILE = "deployment.json"


@dataclass(frozen=True)
class Destination:
    """Where the deployment of one training set goes."""

    name: str
    scoring_set: str
    model_paths: Mapping[str, Path]  # by suffix. `score_labels` is left out if the user has written that model.
    properties_path: Path | None
    history_directory: Path


@dataclass(frozen=True)
class Deployment:
    version: str
    target: Target
    pins: Pins
    paths: list[Path]
    notes: list[str]


def plan_destination(warehouse: Warehouse, project_directory: Path, training_set: str) -> Destination:
    """Raises if the deployment would replace a file, model or table of the user's."""
    nodes, name = warehouse.nodes(), training_set.removesuffix("_training_set")
    scoring_set = get_scoring_set_name(training_set) if name != training_set else f"{name}_scoring_set"
    warehouse.relation(training_set)
    for model in (training_set, scoring_set):
        if model not in nodes:
            hint = "Set the var trainset_candidates" if model == "search_scoring_set" else "Add it"
            raise TrainsetError(f"the project has no model {model}, which deploy needs. {hint}, and build it.")
    directory = project_directory / warehouse.config.model_paths[0] / "deployed" / name
    model_paths, properties_path = {}, directory / f"_{name}_deployment.yml"
    is_described_by_user = is_users_file(properties_path)
    for suffix in dbt_models.DESCRIPTIONS:
        model, node = f"{name}_{suffix}", nodes.get(f"{name}_{suffix}")
        path = project_directory / node.original_file_path if node else directory / f"{model}.sql"
        if node and node.patch_path:
            is_described_by_user |= project_directory / node.patch_path.partition("://")[2] != properties_path
        if is_users_file(path) or (node and not path.exists()):
            if suffix == "score_labels":
                continue
            raise TrainsetError(
                f"{path} was not written by `trainset deploy`, or was edited since. Rename or delete it."
            )
        if not node and warehouse.exists(model) and not warehouse.has_columns(model, "model_version"):
            raise TrainsetError(f"the table {model} exists, and is not from a deployment. Rename or drop it.")
        model_paths[suffix] = path
    history_directory = project_directory / "deployments" / name
    return Destination(
        name, scoring_set, model_paths, None if is_described_by_user else properties_path, history_directory
    )


def deploy_model(warehouse: Warehouse, destination: Destination, trained: TrainedModel) -> Deployment:
    """Everything that can reject the model runs before the first file is written."""
    ensemble, layout, name = trained.ensemble, trained.layout, destination.name
    if ensemble.leaf_count > MAX_LEAVES:
        raise TrainsetError(
            f"the model has {ensemble.leaf_count:,} leaves in {ensemble.tree_count:,} trees, and the limit is "
            f"{MAX_LEAVES:,} leaves. Train fewer or smaller trees, or pass --iterations."
        )
    scoring_columns = warehouse.schema(warehouse.relation(destination.scoring_set)).names
    if not (ids := [column for column in layout.ids if column in scoring_columns]):
        raise TrainsetError(
            f"{destination.scoring_set} has no id of {layout.model}, so a score could not be traced to its row. "
            "Name one in describe_columns(id=...), and select it in both sets."
        )
    version = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}_{secrets.token_hex(2)}"
    target = labels.fetch_target(warehouse, layout, ensemble, ids)
    tree_arguments = dbt_models.plan_tree_arguments(ensemble, target)
    used_layout = _select_used_features(layout, tree_arguments)
    score_columns = _check_scoring_query(warehouse, destination.scoring_set, used_layout, ids, tree_arguments)

    label_pins, history = collect_label_pins(warehouse, layout.model, str(target.label)), _read_history(destination)
    pins = {**label_pins, **store_pins(warehouse, destination.scoring_set)}
    target = replace(target, declared_rule=list_label_rules(pins))
    if labels.has_churn_label(warehouse, layout, ids) and get_pinned_setting(pins, "trainset_churn.period"):
        rule = {key: get_pinned_setting(pins, f"trainset_churn.{key}") for key in ("period", "key_event")}
        target, labels_text = replace(target, churn_rule=rule), dbt_models.render_churn_labels(name, rule, history)
        notes = []
    else:
        labels_text, note = _render_own_labels(warehouse, destination, layout, ids)
        notes = [note] if "score_labels" in destination.model_paths else []
    time, grain = labels.choose_scoring_time(warehouse, layout, ids)
    texts = {
        "performance": dbt_models.render_performance(name, target, time, grain, history),
        "score_labels": labels_text,
        "score_log": dbt_models.render_score_log(name, ids),
        "scores": dbt_models.render_scores(destination.scoring_set, ids, version, tree_arguments, pins),
    }
    files = {destination.model_paths[key]: text for key, text in texts.items() if key in destination.model_paths}
    if destination.properties_path:
        files[destination.properties_path] = dbt_models.render_properties(name, score_columns, target)

    if used_layout.features:
        sample = sample_rows(warehouse, used_layout, SAMPLE_ROWS).select(used_layout.features)
        warehouse.write(get_result_table_name(layout.model, "deployed_sample"), sample)
    record_directory = destination.history_directory / version
    record_directory.mkdir(parents=True)
    trained.save(record_directory)
    record = {"model_version": version, "training_set": layout.model, "target": asdict(target), "pins": pins}
    (record_directory / RECORD_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    for path, text in files.items():
        write_generated_file(path, text)
    return Deployment(version, target, pins, [*sorted(files), record_directory], [*ensemble.notes, *notes])


def _select_used_features(layout: Layout, tree_arguments: Mapping[str, Any]) -> Layout:
    used = {entry if isinstance(entry, str) else entry["column"] for entry in tree_arguments["inputs"].values()}
    return replace(
        layout,
        columns=[column for column in layout.columns if column.role != "feature" or column.name in used],
        categories={name: values for name, values in layout.categories.items() if name in used},
    )


def _check_scoring_query(
    warehouse: Warehouse, scoring_set: str, layout: Layout, ids: list[str], tree_arguments: Mapping[str, Any]
) -> list[str]:
    """Has the engine plan the query, and returns its columns."""
    layout.check_features_are_scalar()
    scored = build_scoring_layout(warehouse, scoring_set, layout)
    if mistyped := [name for name in layout.categories if not is_text(scored.kind(name))]:
        raise TrainsetError(
            f"the feature {mistyped[0]} is text in {layout.model}, and not in {scoring_set}. Cast it to text in both."
        )
    query = warehouse.macros.score_trees(scored.relation, id=ids, model_version="unreleased", **tree_arguments)
    try:
        return list(warehouse.schema(f"({query}) as scores").names)
    except Exception as error:  # each driver has its own exception types
        raise TrainsetError(
            f"{warehouse.adapter.type()} rejects the SQL of this model: {format_error_line(error)[:300]} "
            "Train fewer or smaller trees."
        ) from error


def _read_history(destination: Destination) -> dict[str, Target]:
    paths = sorted(destination.history_directory.glob(f"*/{RECORD_FILE}"))
    return {
        record["model_version"]: Target(**record["target"]) for record in map(json.loads, map(Path.read_bytes, paths))
    }


def _render_own_labels(
    warehouse: Warehouse, destination: Destination, layout: Layout, ids: list[str]
) -> tuple[str, str]:
    """The text of `<name>_score_labels`, and a note on where its labels come from."""
    name, label = destination.name, str(layout.label)
    source = labels.find_label_source(warehouse, layout, destination.scoring_set, ids)
    if rule := labels.find_label_rule(warehouse, layout, source):
        model, events = rule
        text = dbt_models.render_window_labels(name, events, model, label)
        return text, f"{name}_performance labels every scored row by the rule of {model}."
    text = dbt_models.render_joined_labels(name, source.model, source.ids, label, source.where)
    if source.where == "false":
        return text, f"The scoring set lacks an id of {source.model}, so no label is known. Edit {name}_score_labels."
    return text, f"{name}_performance takes its labels from {source.model}. To use others, edit {name}_score_labels."
