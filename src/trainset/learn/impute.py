"""Fills missing values with a model of each column, trained on the other columns of the training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.errors import TrainsetError, require_extra
from trainset.learn import coding, tables
from trainset.learn.tables import Names
from trainset.progress import progress
from trainset.warehouse import Warehouse

with require_extra("learn"):
    import lightgbm

MAX_CLASSES = 200
MAX_INPUT_CATEGORIES = 1000

# For each input, the values of a text column, or None for a number.
Inputs = Mapping[str, Sequence[str] | None]


@dataclass(frozen=True)
class Imputer:
    """A column's model. It picks one of `classes` or, where there are none, a number within `bounds`."""

    column: str
    classes: list[str]
    bounds: list[float]
    trees: str


def impute(
    warehouse: Warehouse,
    model: str,
    key: Names,
    columns: Names = (),
    label: Names = (),
    inputs: Names = (),
    output: str | None = None,
    state: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """Writes and returns `<model>_imputed`: the key, each column filled, and `<column>_was_missing`.

    The fitted models go to `<output>_state`. Pass that table as `state` to fill other rows with them.
    """
    key, output = tables.find_columns(warehouse, model, key), output or f"{model}_imputed"
    tables.check_output(warehouse, output, model, state, with_state=not state)
    if state:
        tables.reject_fit_options(column=columns, label=label, input=inputs)
        fitted = tables.read_state(warehouse, state, "impute")
        coded, imputers = fitted["inputs"], [Imputer(**imputer) for imputer in fitted["fillers"]]
        rows = tables.read_rows(warehouse, model, key, list(coded))
    else:
        columns = tables.find_columns(warehouse, model, columns)
        rows = tables.read_rows(
            warehouse, model, key, _list_input_columns(warehouse, model, key, columns, label, inputs)
        )
        train = rows.filter(tables.get_training_mask(rows, model))
        coded = _fit_input_encodings(train, key, named=[*columns, *tables.find_columns(warehouse, model, inputs)])
        imputers = [_fit_imputer(train, column, coded, seed) for column in progress(columns, "Fitting", unit="column")]
    result = rows.select(key)
    for imputer in imputers:
        missing = _get_missing_mask(rows[imputer.column])
        result = result.append_column(imputer.column, _impute_column(rows, missing, imputer, coded))
        result = result.append_column(f"{imputer.column}_was_missing", pa.array(missing, pa.bool_()).cast(pa.int32()))
    warehouse.write(output, result)
    if not state:
        tables.write_state(warehouse, output, "impute", {"inputs": coded, "fillers": list(map(asdict, imputers))})
    return result


def _list_input_columns(
    warehouse: Warehouse, model: str, key: list[str], columns: list[str], label: Names, inputs: Names
) -> list[str]:
    """The columns that the models may read."""
    if not columns:
        raise TrainsetError("there is nothing to fill. Pass --column, or --state to use a fitted model.")
    described = warehouse.column_names(warehouse.locate(f"{model}_columns"))
    if described:
        roles = {column.name: column.role for column in warehouse.roles(model)}
    else:
        declarations = tables.fetch_declarations(warehouse, model)
        roles = {name: declaration.get("role", "feature") for name, declaration in declarations.items()}
    labels = [*tables.find_columns(warehouse, model, label), *(name for name in roles if roles[name] == "label")]
    inputs = tables.find_columns(warehouse, model, inputs)
    if not labels and not inputs:
        raise TrainsetError(f"the label of {model} is unknown and must not be read. Pass --label, or each --input.")
    excluded = {*key, *labels, *tables.SAMPLING_COLUMNS}
    for name in excluded.intersection([*columns, *inputs]):
        raise TrainsetError(f"{name} is a key, label or sampling column, so it cannot be filled or read. Leave it out.")
    others = inputs or [
        name
        for name in warehouse.column_names(warehouse.relation(model))
        if name not in excluded and roles.get(name, "feature") == "feature"
    ]
    return [*columns, *others]


def _fit_input_encodings(train: pa.Table, key: list[str], named: list[str]) -> Inputs:
    inputs: dict[str, list[str] | None] = {}
    for field in train.schema:
        if field.name in (*key, *tables.SAMPLING_COLUMNS):
            continue
        if coding.is_text(field.type):
            inputs[field.name] = coding.vocabulary(train[field.name], MAX_INPUT_CATEGORIES, min_count=2)
        elif coding.is_number(field.type) or pa.types.is_boolean(field.type):
            inputs[field.name] = None
        elif field.name in named:
            raise TrainsetError(f"{field.name} is of type {field.type}. Cast it to a number, text or boolean first.")
    if len(inputs) < 2:
        raise TrainsetError("there is no other column to learn from. Pass --input, or use the recipe step impute.")
    return inputs


def _get_missing_mask(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(np.isnan(coding.numbers(column)) if coding.is_number(column.type) else column.is_null())


def _build_matrix(rows: pa.Table, inputs: Inputs, excluded_column: str) -> NDArray[np.float64]:
    return np.column_stack(
        [
            coding.numbers(rows[name]) if categories is None else coding.codes(rows[name], categories).astype(float)
            for name, categories in inputs.items()
            if name != excluded_column
        ]
    )


def _fit_imputer(train: pa.Table, column: str, inputs: Inputs, seed: int) -> Imputer:
    train = train.filter(~_get_missing_mask(train[column]))
    if not len(train):
        raise TrainsetError(f"{column} is missing in every training row, so nothing can be learnt. Leave it out.")
    settings: dict[str, Any] = {"seed": seed, "deterministic": True, "force_row_wise": True, "verbosity": -1}
    settings["min_data_in_leaf"] = int(np.clip(len(train) // 20, 1, 20))
    classes, bounds = [], []
    if coding.is_number(train[column].type):
        values = coding.numbers(train[column])
        bounds = [float(values.min()), float(values.max())]
        # LightGBM holds its target in 32 bits, which would flatten a small spread around a large value.
        target = (values - bounds[0]) / (bounds[1] - bounds[0] or 1)
    else:
        classes = coding.vocabulary(train[column], MAX_CLASSES + 1)
        if len(classes) > MAX_CLASSES:
            raise TrainsetError(f"{column} has over {MAX_CLASSES} values. Group them first, as with group_rare.")
        target = coding.codes(train[column], classes) - 2.0
        settings |= {"objective": "multiclass", "num_class": max(len(classes), 2), "lambda_l2": 1}
    is_categorical = [categories is not None for name, categories in inputs.items() if name != column]
    data = lightgbm.Dataset(
        _build_matrix(train, inputs, column), target, categorical_feature=np.flatnonzero(is_categorical).tolist()
    )
    return Imputer(column, classes, bounds, lightgbm.train(settings, data, num_boost_round=100).model_to_string())


def _impute_column(rows: pa.Table, missing: NDArray[np.bool_], imputer: Imputer, inputs: Inputs) -> pa.Array:
    column = rows[imputer.column].combine_chunks()
    if imputer.classes and not pa.types.is_boolean(column.type):
        column = column.cast(pa.string())
    if not missing.any():
        return column
    booster = lightgbm.Booster(model_str=imputer.trees)
    predicted = np.asarray(booster.predict(_build_matrix(rows.filter(missing), inputs, imputer.column)))
    if imputer.classes:
        imputed = pa.array(imputer.classes).take(predicted.argmax(axis=1))
    else:
        low, high = imputer.bounds
        values = low + predicted.clip(0, 1) * (high - low)
        imputed = pa.array(values.round() if pa.types.is_integer(column.type) else values)
    return pc.replace_with_mask(column, pa.array(missing), imputed.cast(column.type))
