"""One round of active learning: from a built training set to the columns of a label file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainset.baseline.model import build_matrix
from trainset.baseline.trainer import Trainer
from trainset.baseline.training import TASKS_BY_LABEL_KIND, filter_labelled
from trainset.errors import TrainsetError
from trainset.labelling import selection
from trainset.labelling.label_file import escape_inner_formulas
from trainset.layout import Layout, get_scoring_set_name, is_text
from trainset.loading import select
from trainset.pool import LabelModel, find_label_model, find_row_indexes, read_pool
from trainset.tasks import choose_task
from trainset.warehouse import Warehouse

MAX_DATA_COLUMNS = 100
SUGGESTION_COLUMNS = ("suggested_label", "uncertainty")
BOOKKEEPING_COLUMNS = ("split", "fold", "label_round", "row_checksum")


@dataclass
class Request:
    label_model: LabelModel | None
    columns: dict[str, list[Any]] = field(default_factory=dict)  # of the label file
    notes: list[str] = field(default_factory=list)


def request_labels(
    warehouse: Warehouse,
    layout: Layout,
    count: int,
    split: str = "train",
    pool_model: str | None = None,
    shown: Sequence[str] = (),
    seed: int = 0,
) -> Request:
    """Chooses up to `count` unlabelled rows of `split`. `shown` names the data columns to put beside them."""
    label = layout.check_trainable()
    layout.check_features_are_scalar()
    if reserved := [name for name in (*layout.ids, label) if name.lower() in SUGGESTION_COLUMNS]:
        raise TrainsetError(f"a label file has its own column {reserved[0]}. Rename that column of {layout.model}.")
    request = Request(find_label_model(warehouse, layout))
    set_rows = warehouse.read(select(warehouse, layout))
    pool = read_pool(warehouse, layout, set_rows, pool_model)
    if not len(pool):
        source = pool_model or get_scoring_set_name(layout.model)
        raise TrainsetError(
            f"{' and '.join(dict.fromkeys([layout.model, source]))}: no row is unlabelled. "
            f"Add rows with an empty {label} and run dbt build, or pass their model as --pool."
        )
    pool = _filter_labellable_rows(warehouse, request, pool)
    is_pending = _find_pending_rows(warehouse, request, pool)
    is_in_split = pc.equal(pool[layout.split], split).to_numpy()
    candidates = pool.filter(is_in_split & ~is_pending)
    summary = (
        f"Of {len(pool):,} unlabelled rows, {(~is_in_split).sum():,} are "
        f"{'held out' if split == 'train' else f'not {split} rows'} and "
        f"{(is_in_split & is_pending).sum():,} are in a label file already"
    )
    if not len(candidates):
        hint = " In a split by time, rows after the training period are held out." if layout.as_of else ""
        raise TrainsetError(f"no row is left to request. {summary}.{hint}")
    request.notes.append(f"{summary}.")
    if len(candidates) < count:
        request.notes.append(f"Only {len(candidates):,} rows are left to request.")

    if split == "train":
        labelled = filter_labelled(layout, set_rows)
        rows = _choose_training_rows(request, layout, labelled, pool.filter(is_pending), candidates, count, seed)
    else:
        # Held-out rows must stand for all rows, and their labels must not lean towards the model's.
        rows = candidates.take(np.random.default_rng(seed).permutation(len(candidates))[:count])
    blank = [None] * len(rows)
    request.columns = {name: rows[name].to_pylist() for name in layout.ids}
    request.columns |= {
        name: rows[f"_{name}"].to_pylist() if split == "train" else blank for name in SUGGESTION_COLUMNS
    }
    request.columns[label] = blank
    _add_data_columns(warehouse, layout, request, rows, shown)
    return request


def _filter_labellable_rows(warehouse: Warehouse, request: Request, pool: pa.Table) -> pa.Table:
    """The rows of `pool` that the label model has. `add_labels` would reject a label for any other."""
    if not (model := request.label_model):
        return pool
    rows = pool.filter(find_row_indexes(pool, model.read_columns(warehouse), model.key).is_valid())
    if missing_count := len(pool) - len(rows):
        message = (
            f"{missing_count:,} unlabelled rows are not in {model.name}, so a label file cannot label them. "
            "To request them, add them to the data that it passes to add_labels."
        )
        if not len(rows):
            raise TrainsetError(message)
        request.notes.append(message)
    return rows


def _find_pending_rows(warehouse: Warehouse, request: Request, pool: pa.Table) -> np.ndarray:
    """Whether a label file lists each row of `pool`, with or without a label."""
    model = request.label_model
    if not model or not model.directory:
        return np.zeros(len(pool), bool)
    query = warehouse.macros.companion_render_requested_rows(
        warehouse.relation(model.name), model.key, model.label, model.directory, model.fingerprint
    )
    if not query:
        return np.zeros(len(pool), bool)
    listed = warehouse.read(query).rename_columns([*model.key, "_is_filled"])
    if unbuilt_count := pc.count(find_row_indexes(pool, listed.filter(listed["_is_filled"]), model.key)).as_py():
        request.notes.append(
            f"{unbuilt_count:,} labels in {model.directory} are not used yet. Run dbt build to add them."
        )
    return np.asarray(find_row_indexes(pool, listed, model.key).is_valid())


def _choose_training_rows(
    request: Request, layout: Layout, labelled: pa.Table, pending: pa.Table, pool: pa.Table, count: int, seed: int
) -> pa.Table:
    """The chosen rows of `pool`, with `_suggested_label` and `_uncertainty`."""
    label = layout.check_trainable()
    task = choose_task(label, labelled[label], False, TASKS_BY_LABEL_KIND.get(layout.label_kind or ""))
    trainer = Trainer(layout, task, seed)
    if not len(training := trainer.filter_split(labelled, "train")):
        raise TrainsetError(f"{layout.model} has no training rows with a label.")
    labelled_matrix, pending_matrix, training_matrix, pool_matrix = (
        build_matrix(rows, layout.features, layout.categories) for rows in (labelled, pending, training, pool)
    )
    is_category = [name in layout.categories for name in layout.features]
    encoded = selection.encode_features(np.concatenate([training_matrix, pool_matrix]), is_category)
    training_features, pool_features = encoded[: len(training)], encoded[len(training) :]
    labels, weights, _ = trainer.get_targets(training)
    predictions = selection.predict_pool(training_features, labels, weights, pool_features, bool(task.classes), seed)
    copy_ranks = selection.rank_copies(np.concatenate([labelled_matrix, pending_matrix]), pool_matrix)
    chosen = selection.choose_rows(pool_features, predictions.uncertainty, copy_ranks, count, seed)

    kind = "classifier" if task.classes else "regressor"
    request.notes.insert(0, f"Trained a {kind} on {len(training):,} labelled training rows.")
    if not task.classes and not layout.label_kind and pa.types.is_integer(layout.kind(label)):
        request.notes.insert(1, f"If {label} holds classes, pass label_kind='classes' to describe_columns.")
    if copy_count := np.count_nonzero(copy_ranks[chosen]):
        request.notes.append(
            f"Too few rows are distinct, so {copy_count:,} repeat the features of a labelled or requested row."
        )
    if task.classes:
        suggested = pa.array(task.classes).take(predictions.labels[chosen].astype(int))
    else:
        suggested = _round_numbers(predictions.labels[chosen], 6)
    if pa.types.is_boolean(layout.kind(label)) or pa.types.is_integer(layout.kind(label)):
        suggested = pc.round(suggested).cast(layout.kind(label))
    rows = pool.take(chosen).append_column("_suggested_label", suggested)
    return rows.append_column("_uncertainty", _round_numbers(predictions.uncertainty[chosen], 4))


def _round_numbers(values: np.ndarray, significant_digits: int) -> pa.Array:
    return pa.array([float(f"{value:.{significant_digits}g}") for value in values])


def _add_data_columns(
    warehouse: Warehouse, layout: Layout, request: Request, rows: pa.Table, shown: Sequence[str]
) -> None:
    """Adds the columns that `add_labels` has for `rows`, which are those before any recipe, and then their features."""
    values = {name: rows[name] for name in layout.features}
    names = list(values)
    checksums = {}
    if model := request.label_model:
        reader = warehouse.stream(f"select * from {warehouse.relation(model.name)}")
        parts = [part.filter(find_row_indexes(part, rows, model.key).is_valid()) for part in map(pa.table, reader)]
        source = pa.concat_tables(parts or [reader.schema.empty_table()])
        source = source.take(find_row_indexes(rows, source, model.key))
        own = [name for name in source.column_names if name not in (*BOOKKEEPING_COLUMNS, *request.columns)]
        values |= {name: source[name] for name in own}
        names = own or names
        checksums = {"row_checksum": source["row_checksum"].to_pylist()}
    if unknown := [name for name in shown if name not in values]:
        raise TrainsetError(f"--column names {unknown[0]}, which is not one of: {', '.join(list(values)[:60])}.")
    if not shown:
        scalars = [name for name in names if not pa.types.is_nested(values[name].type)]
        shown = sorted(scalars, key=lambda name: not is_text(values[name].type))[:MAX_DATA_COLUMNS]
    for name in shown:
        request.columns.setdefault(name, list(map(escape_inner_formulas, values[name].to_pylist())))
    # A spreadsheet may drop empty cells at the end of a row, and this one is never empty.
    request.columns |= checksums
