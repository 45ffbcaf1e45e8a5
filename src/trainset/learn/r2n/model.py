"""Fits R2N on a spine and its related tables, and writes its predictions and learnt features."""

import base64
import io
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from trainset.errors import TrainsetError, require_extra
from trainset.layout import is_vector
from trainset.learn import coding, tables
from trainset.learn.r2n.folds import NO_FOLD, TrainingKeys, assign_folds, collect_training_keys
from trainset.learn.r2n.inputs import fit_scheme
from trainset.learn.r2n.leaves import LeafColumn
from trainset.learn.r2n.settings import Settings
from trainset.learn.r2n.trees import Indices, Level, Source
from trainset.learn.tables import Names
from trainset.progress import progress
from trainset.warehouse import Warehouse

with require_extra("neural"):
    import torch

    from trainset.learn.r2n import features, training
    from trainset.learn.r2n.network import Coded, Network, code
    from trainset.learn.r2n.task import Floats, Task


@dataclass(frozen=True)
class Result:
    """`scores` has the `metric` of each split that can be scored. That of training rows is out of fold."""

    table: pa.Table
    metric: str
    scores: dict[str, float]


def fit(
    warehouse: Warehouse,
    spine: str,
    entities: str,
    target: str,
    as_of: str,
    label: str,
    inputs: Names = (),
    keep: Names = (),
    output: str | None = None,
    settings: Settings | None = None,
) -> Result:
    """Writes `<spine>_r2n`, a row for each row of the spine, and the networks as `<output>_state`.

    `entities` names a macro that returns the entity set. `inputs` are columns of the spine for the network to
    read as well, and `keep` are columns to copy to the output.
    """
    settings, output = settings or Settings(), output or f"{spine}_r2n"
    [label], inputs = (tables.find_columns(warehouse, spine, names) for names in (label, inputs))
    tables.check_output(warehouse, output, spine, with_state=True)
    declarations = tables.fetch_declarations(warehouse, spine)
    for name in {label, *tables.SAMPLING_COLUMNS, *tables.list_columns(declarations, "label")}.intersection(inputs):
        raise TrainsetError(f"{name} is a label or a sampling column, so it cannot be read. Leave it out of --input.")
    source = Source(warehouse, spine, entities, target, as_of)
    samples, kept = _fetch_samples(source, spine, keep, [*inputs, label])
    train = tables.get_training_mask(samples, spine)
    task = Task.of(label, samples[label].filter(train))
    labels = training.Labels(task, task.targets(samples[label]), _get_weights(samples))
    labelled = {split: _get_labelled_indexes(samples, labels, split) for split in ("train", "validation", "test")}
    for split in ("train", "validation"):
        if not len(labelled[split]):
            raise TrainsetError(f"{label} needs at least two values among the rows of {spine} with split = '{split}'.")
    folds = assign_folds(samples, labelled["train"], settings.cross_fit)
    label_window = _parse_window(warehouse, declarations[label].get("time_window"))
    training_keys = collect_training_keys(samples, labelled["train"], folds, label_window)

    root = _build_root_level(source, samples, inputs, label, settings)
    reached = list(root.reached(root.group_of[train]))
    schemes = {level.name: fit_scheme(level, rows, settings.image_size) for level, rows in reached}
    coded, networks = code(root, schemes), {}
    for fold in progress(np.unique(folds[labelled["train"]]), "Folds", unit="fold"):
        others = labelled["train"][folds[labelled["train"]] != fold] if settings.cross_fit else labelled["train"]
        networks[int(fold)] = training.train(coded, labels, others, labelled["validation"], settings)

    scoring_folds = np.where(folds == NO_FOLD, training_keys.get_folds(samples), folds)
    predictions, _ = _predict(networks, coded, task, scoring_folds, settings)
    reference = features.build_reference_network(coded, settings)
    feature_maps = features.fit_feature_maps(reference, networks, coded, task, np.flatnonzero(train), settings)
    feature_values = features.compute_features(reference, feature_maps, coded, task, predictions, scoring_folds)
    if not settings.cross_fit:
        predictions[folds != NO_FOLD] = feature_values[folds != NO_FOLD] = np.nan
        del labelled["train"]
    table = _write_output(warehouse, output, samples.select(kept), task, predictions, feature_values)
    state: dict[str, Any] = {"entities": entities, "target": target, "as_of": as_of}
    state |= {"inputs": inputs, "schemes": schemes, "axes": {level.name: level.axes for level, _ in reached}}
    state |= {
        "task": asdict(task),
        "settings": asdict(settings),
        "networks": list(map(_serialize_network, networks.values())),
    }
    state |= {"network_folds": list(networks), "training_keys": asdict(training_keys)}
    state |= {"reference_network": _serialize_network(reference), "feature_maps": list(map(asdict, feature_maps))}
    tables.write_state(warehouse, output, "r2n", state)
    scores = {split: labels.score(predictions[rows], rows) for split, rows in labelled.items() if len(rows)}
    return Result(table, task.metric, scores)


def score(warehouse: Warehouse, spine: str, state: str, keep: Names = (), output: str | None = None) -> pa.Table:
    """Writes and returns `<spine>_r2n` for new samples, from the networks in the table `state`.

    A sample whose label may overlap a training label of its key is scored out of fold.
    """
    output = output or f"{spine}_r2n"
    tables.check_output(warehouse, output, spine, state)
    fitted = tables.read_state(warehouse, state, "r2n")
    task, settings = Task(**fitted["task"]), Settings(**fitted["settings"])
    source = Source(warehouse, spine, fitted["entities"], fitted["target"], fitted["as_of"])
    inputs = tables.find_columns(warehouse, spine, fitted["inputs"])
    samples, kept = _fetch_samples(source, spine, keep, inputs)
    if tables.get_split_mask("train", samples).any():
        raise TrainsetError(f"{spine} has training rows, which would get their own labels back. Leave them out.")
    folds = TrainingKeys(**fitted.get("training_keys", asdict(TrainingKeys({}, 0)))).get_folds(samples)
    if not settings.cross_fit and (overlap_count := (folds != NO_FOLD).sum()):
        raise TrainsetError(
            f"{overlap_count:,} rows of {spine} have a key and a cutoff within the training rows of {state}, so they "
            "would get their own labels back. Leave them out, or refit without --no-cross-fit."
        )
    root = _build_root_level(source, samples, inputs, task.label, settings, fitted.get("axes"))
    _check_columns(root, fitted["schemes"], fitted.get("axes", {}))
    coded = code(root, fitted["schemes"])
    networks = {
        fold: _load_weights(Network(coded, task.outputs, settings), serialized)
        for fold, serialized in zip(fitted.get("network_folds", itertools.count()), fitted["networks"], strict=False)
    }
    predictions, feature_values = _predict(networks, coded, task, folds, settings)
    # The features of a state from release 0.1.0 are its hidden layer, which is what downstream models were trained on.
    if "feature_maps" in fitted:
        reference = _load_weights(features.build_reference_network(coded, settings), fitted["reference_network"])
        feature_maps = [features.FeatureMap(**entries) for entries in fitted["feature_maps"]]
        feature_values = features.compute_features(reference, feature_maps, coded, task, predictions, folds)
    return _write_output(warehouse, output, samples.select(kept), task, predictions, feature_values)


def _parse_window(warehouse: Warehouse, window: str | None) -> int:
    """A declared label window in microseconds, or 0 if it is undeclared or unbounded."""
    return 0 if window is None or window == "all" else warehouse.parse_duration("r2n", "the label's window", window)


def _fetch_samples(source: Source, spine: str, keep: Names, read: Sequence[str]) -> tuple[pa.Table, list[str]]:
    """The spine's rows, and which of their columns go to the output."""
    present = source.warehouse.column_names(source.spine)
    kept = tables.find_columns(source.warehouse, spine, [*source.key_columns, source.as_of, *tables.as_list(keep)])
    sampling = [name for name in tables.SAMPLING_COLUMNS if name in present]
    return source.samples(list(dict.fromkeys([*kept, *sampling, *read]))), kept


def _build_root_level(
    source: Source,
    samples: pa.Table,
    inputs: Sequence[str],
    label: str,
    settings: Settings,
    fitted_axes: Mapping[str, list[str]] | None = None,
) -> Level:
    """The samples as a level of their own, one to a group, above their trees."""
    kinds, leaves, indexes = {}, {}, np.arange(len(samples) + 1)
    for name in inputs:
        kind = samples[name].type
        if is_vector(kind):
            key = tables.find_columns(source.warehouse, source.spine_name, [*source.key_columns, source.as_of])
            describe_row = partial(tables.describe_row, samples, key)
            kinds[name], leaves[name] = "vector", LeafColumn(name, samples[name], indexes[:-1], describe_row)
        elif coding.is_text(kind) or coding.is_number(kind) or pa.types.is_boolean(kind):
            kinds[name] = "category" if coding.is_text(kind) else "number"
        else:
            raise TrainsetError(f"{name} is of type {kind}. Cast it to a number, text, boolean or list of numbers.")
    below = source.trees(samples, settings.depth, settings.latest, label, settings.positions, fitted_axes)
    return Level("", samples, kinds, False, np.r_[0, indexes], indexes[1:], [below], leaves)


def _get_weights(samples: pa.Table) -> Floats:
    if "sample_weight" not in samples.column_names:
        return np.ones(len(samples))
    weights = coding.numbers(samples["sample_weight"])
    if not (weights >= 0).all():
        raise TrainsetError("sample_weight is null or negative in some rows. Give each row a weight of 0 or more.")
    return weights


def _get_labelled_indexes(samples: pa.Table, labels: training.Labels, split: str) -> Indices:
    """The real rows of a split that have a label, or none if those labels are all the same."""
    real = tables.get_split_mask(split, samples) & ~tables.is_synthetic(samples)
    rows = np.flatnonzero(real & ~np.isnan(labels.targets) & (labels.weights > 0))
    return rows if len(np.unique(labels.targets[rows])) > 1 else rows[:0]


def _predict(
    networks: Mapping[int, Network], coded: Coded, task: Task, folds: Indices, settings: Settings
) -> tuple[Floats, Floats]:
    """The predictions and the last hidden layer.

    A row with a fold gets the network that did not see that fold. Any other row gets the mean of them all.
    """
    predictions, hidden = np.zeros((len(folds), task.outputs)), np.zeros((len(folds), settings.features))
    uses_all_networks = ~np.isin(folds, list(networks))
    for fold, network in networks.items():
        rows = np.flatnonzero(uses_all_networks | (folds == fold))
        share = np.where(uses_all_networks[rows], 1 / len(networks), 1)[:, None]
        results = training.run(training.copy_for_inference(network), coded, task, rows)
        for total, values in zip((predictions, hidden), results, strict=True):
            total[rows] += share * values
    return predictions, hidden


def _write_output(
    warehouse: Warehouse, output: str, table: pa.Table, task: Task, predictions: Floats, feature_values: Floats
) -> pa.Table:
    learnt = {f"r2n_feature_{n}": pa.array(values, from_pandas=True) for n, values in enumerate(feature_values.T, 1)}
    for name, values in (task.columns(predictions) | learnt).items():
        table = table.append_column(name, values)
    warehouse.write(output, table)
    return table


def _check_columns(root: Level, schemes: Mapping[str, Mapping[str, Any]], axes: Mapping[str, list[str]]) -> None:
    levels = [level for level, _ in root.reached(np.zeros(1, np.int64))]
    kinds = {level.name: level.kinds for level in levels}
    changed = [f"the path {name}" for name in kinds.keys() ^ schemes.keys()]
    changed = changed or (["the order of the links"] if list(kinds) != list(schemes) else [])
    changed = changed or [f"position= of {level.name}" for level in levels if level.axes != axes.get(level.name, [])]
    changed = changed or [
        f"the column {column} of {name or 'the spine'}"
        for name, scheme in schemes.items()
        for column, fitted in scheme.items()
        if kinds[name].get(column) != fitted["kind"]
    ]
    if changed:
        raise TrainsetError(f"{min(changed)} has changed since the fit. Restore it, or leave out --state to refit.")


def _serialize_network(network: Network) -> str:
    file = io.BytesIO()
    torch.save(network.state_dict(), file)
    return base64.b64encode(file.getvalue()).decode()


def _load_weights(network: Network, serialized: str) -> Network:
    network.load_state_dict(torch.load(io.BytesIO(base64.b64decode(serialized)), weights_only=True))
    return network
