"""The baseline's score after each round of labels."""

import importlib.util
import math
from collections.abc import Iterator

from trainset.errors import TrainsetError
from trainset.pool import find_label_model
from trainset.site import plots
from trainset.site.context import ReviewContext
from trainset.site.markup import render_paragraph, render_table


def render_learning_curve(context: ReviewContext) -> Iterator[str]:
    try:
        label_model = find_label_model(context.warehouse, context.layout)
        if not label_model or not importlib.util.find_spec("lightgbm"):
            return
        from trainset.labelling import compute_learning_curve

        points = compute_learning_curve(context.warehouse, context.layout, label_model)
    except TrainsetError as error:
        yield render_paragraph(f"No model could be trained: {error}")
        return
    if not points:
        return
    metric, splits = points[0].metric, list(points[0].scores)
    series = {
        name: [(point.training_row_count, point.scores[name]) for point in points if math.isfinite(point.scores[name])]
        for name in splits
    }
    if any(series.values()):
        sizes = " and ".join(f"{count:,} {name} rows" for name, count in points[0].held_out_row_counts.items())
        yield render_paragraph(
            f"The {metric} of a LightGBM model that is trained on the labels up to each round, on the same {sizes}. "
            "Round 0 has the labels that the data came with."
        )
        ticks = {point.training_row_count: f"round {point.label_round}" for point in points}
        yield context.add_plot("Learning curve", plots.draw_learning_curve(series, ticks, "labelled training rows"))
    else:
        yield "<p>Too few held-out rows have a label. Run <code>trainset request-labels --split validation</code>.</p>"
    yield render_table(
        ["round", "training rows", *(f"{name} {metric}" for name in splits)],
        [[p.label_round, p.training_row_count, *(round(p.scores[name], 3) for name in splits)] for p in points],
    )
