"""How a deployed model's scores compared with the labels, by scoring time and model version."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from trainset.site import plots
from trainset.site.context import ReviewContext
from trainset.site.markup import render_paragraph, render_table

MAX_TABLE_ROWS = 14
# The title, the column that is drawn solid, the one that is drawn dashed, and the caption.
PLOTS = [
    ("NDCG", "ndcg", None, "NDCG of the first 10 rows of each group."),
    ("AUC", "auc", None, "AUC. A random order gives 0.5."),
    ("Accuracy", "accuracy", None, "Accuracy."),
    ("Error", "rmse", "mae", "Root mean squared error (solid) and mean absolute error (dashed)."),
    ("Calibration", "mean_probability", "label_rate", "Calibration: mean probability (solid), label rate (dashed)."),
    ("Calibration", "mean_prediction", "mean_label", "Calibration: mean prediction (solid), mean label (dashed)."),
    ("Lift", "top_decile_lift", None, "Lift: the label rate of the top tenth by score, divided by that of all rows."),
]


def render_performance(context: ReviewContext) -> Iterator[str]:
    name = f"{context.layout.model.removesuffix('_training_set')}_performance"
    if not context.warehouse.has_columns(name, "model_version", "row_count"):
        return
    if not (rows := context.fetch_rows(name)):
        yield render_paragraph(f"No scored row has a label yet. {name} gains a row when a label window is over.")
        return
    time = next(iter(rows[0]))
    rows.sort(key=lambda row: (str(row[time] or ""), row["model_version"]))
    for title, solid_column, dashed_column, caption in PLOTS:
        if solid := _collect_points(rows, time, solid_column):
            yield render_paragraph(caption)
            yield context.add_plot(title, plots.draw_time_series(solid, _collect_points(rows, time, dashed_column)))
    yield render_paragraph(f"The latest rows of {name}:")
    yield render_table(list(rows[0]), [list(row.values()) for row in rows[-MAX_TABLE_ROWS:]])


def _collect_points(
    rows: list[dict[str, Any]], time: str, column: str | None
) -> dict[str, list[tuple[datetime, float]]]:
    """By model version."""
    points = defaultdict(list)
    for row in rows:
        if column in row and row[time] is not None and row[column] is not None and math.isfinite(row[column]):
            points[row["model_version"]].append((datetime.fromisoformat(str(row[time])), float(row[column])))
    return points
