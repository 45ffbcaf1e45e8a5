"""Writes a baseline's predictions, metrics and importances to the warehouse."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from trainset.baseline.model import Model
from trainset.baseline.training import Report, drop_flagged_rows
from trainset.errors import TrainsetError
from trainset.layout import Layout, build_scoring_layout, get_result_table_name
from trainset.loading import join_ids, select
from trainset.progress import progress
from trainset.warehouse import Column, Warehouse

METRICS_SCHEMA = pa.schema(
    {"evaluated_on": "string", "row_count": "int64", "metric": "string"}
    | dict.fromkeys(["model", "trivial", "model_low", "model_high"], "double")
    | {"reference_name": "string"}
    | {name + suffix: "double" for name in ("reference", "difference") for suffix in ("", "_low", "_high")}
)
CALIBRATION_SCHEMA = pa.schema(
    {"evaluated_on": "string", "decile": "int64", "row_count": "int64", "predicted": "double", "observed": "double"}
)


def write_report(warehouse: Warehouse, layout: Layout, report: Report) -> dict[str, int]:
    """Writes predictions, metrics, calibration and importances. Returns each table's row count."""
    importance = report.model.compute_importance()
    kept_columns = [*layout.ids, *filter(None, [layout.split, layout.label])]
    tables = {
        "predictions": _predict_rows(
            report.model, drop_flagged_rows(layout, report.rows, "is_synthetic"), kept_columns
        ),
        "metrics": pa.Table.from_pylist(report.metrics, METRICS_SCHEMA),
        "importance": pa.table({"feature": list(importance), "importance": list(importance.values())}),
    }
    # An empty table replaces the calibration of an earlier run with another label or task.
    if report.calibration or warehouse.has_columns(
        get_result_table_name(layout.model, "calibration"), *CALIBRATION_SCHEMA.names
    ):
        tables["calibration"] = pa.Table.from_pylist(report.calibration, CALIBRATION_SCHEMA)
    for suffix, table in tables.items():
        warehouse.write(get_result_table_name(layout.model, suffix), table)
    return {get_result_table_name(layout.model, suffix): len(table) for suffix, table in tables.items()}


def score(warehouse: Warehouse, layout: Layout, model: Model, name: str) -> dict[str, int]:
    """Writes a prediction for each row of the model `name`, with its ids, its split, and its label if it has one."""
    needed = {*layout.ids, *model.used_features}
    scored = build_scoring_layout(
        warehouse, name, replace(layout, columns=[c for c in layout.columns if c.name in needed])
    )
    if not scored.ids:
        raise TrainsetError(f"{name} has none of the ids of {layout.model}: {', '.join(layout.ids)}. Add one.")
    available = set(scored.schema.names) - set(scored.ids)
    carried = [column for column in (layout.split, layout.label) if column and column in available]
    scored = replace(
        scored, columns=[*scored.columns, *(Column(column, "other", "") for column in carried)], group=None
    )
    kept_columns = [*scored.ids, *carried]
    reader = warehouse.stream(select(warehouse, scored, in_order=False))
    parts = [_predict_rows(model, pa.table(batch), kept_columns) for batch in progress(reader, "Scoring", unit="batch")]
    table = pa.concat_tables(parts or [_predict_rows(model, reader.schema.empty_table(), kept_columns)])
    if layout.split and layout.split not in carried:
        table = table.add_column(len(scored.ids), layout.split, pa.nulls(len(table), pa.string()))
    if layout.split and scored.ids == layout.ids:
        table = _mark_held_out_rows(warehouse, layout, layout.split, table)
    warehouse.write(get_result_table_name(name, "predictions"), table)
    return {get_result_table_name(name, "predictions"): len(table)}


def _predict_rows(model: Model, rows: pa.Table, kept_columns: list[str]) -> pa.Table:
    return pa.table({name: rows[name] for name in kept_columns} | model.task.columns(model.predict(rows)))


def _mark_held_out_rows(warehouse: Warehouse, layout: Layout, split: str, predictions: pa.Table) -> pa.Table:
    """Sets `split` on the rows that the training set holds out, so that `uncertain_rows` never picks them."""
    held_out = warehouse.read(
        f"select {', '.join(map(warehouse.quote, [*layout.ids, split]))} from {layout.relation} "
        f"where {warehouse.quote(split)} in ('validation', 'test')"
    )
    indexes = pc.index_in(join_ids(predictions, layout.ids), join_ids(held_out, layout.ids))
    splits = pc.coalesce(held_out[split].cast(pa.string()).take(indexes), predictions[split].cast(pa.string()))
    return predictions.set_column(predictions.column_names.index(split), split, splits)
