"""Metrics, calibration and feature importance, from the last baseline or from a quick model."""

import importlib.util
from collections import Counter
from collections.abc import Iterator
from typing import Any

from trainset.errors import TrainsetError
from trainset.layout import get_result_table_name
from trainset.metric_table import describe_comparison, format_metric_table
from trainset.site import plots
from trainset.site.context import MAX_BARS, ReviewContext
from trainset.site.markup import escape, render_paragraph, render_table


def render_baseline(context: ReviewContext) -> Iterator[str]:
    layout = context.layout

    def fetch_results(suffix: str, *required_columns: str) -> list[dict[str, Any]]:
        return context.fetch_rows(get_result_table_name(layout.model, suffix), *required_columns)

    if shares := {row["feature"]: row["importance"] for row in fetch_results("importance", "feature", "importance")}:
        yield "<p>Share of the gain in the model of the last <code>trainset baseline</code>.</p>"
        if removed := sorted(shares.keys() - set(layout.features)):
            yield render_paragraph(
                f"That model is out of date: it uses {removed[0]}, which is not a feature of this set."
            )
        metrics = fetch_results("metrics", "evaluated_on", "row_count", "metric", "model", "trivial")
        calibration = fetch_results("calibration", "evaluated_on", "decile", "predicted", "observed")
    elif not importlib.util.find_spec("lightgbm"):
        yield "<p>This needs LightGBM. Install trainset with the <code>baseline</code> extra.</p>"
        return
    else:
        from trainset.baseline import train_quick_model

        try:
            report = train_quick_model(context.warehouse, layout)
        except TrainsetError as error:
            yield render_paragraph(f"No model could be trained: {error}")
            return
        shares, metrics, calibration = report.model.compute_importance(), report.metrics, report.calibration
        yield (
            "<p>Share of the gain in a quick LightGBM model, on a sample of the rows. "
            "<code>trainset baseline</code> uses all rows, and checks them for leaks.</p>"
        )
    names, values = zip(*Counter(shares).most_common(MAX_BARS), strict=True)
    yield context.add_plot("Feature importance", plots.draw_bars(names, {"importance": values}, ".1%"))
    yield from _render_metrics(metrics)
    yield from _render_calibration(context, calibration)


def _render_metrics(metrics: list[dict[str, Any]]) -> Iterator[str]:
    if metrics:
        yield "<h4>Metrics</h4>"
        yield from (f"<p><b>{escape(sentence)}</b></p>" for sentence in describe_comparison(metrics))
        header, *lines = format_metric_table(metrics)
        yield render_table(header, lines)
        yield render_paragraph("In brackets: 95% intervals, from resampling whole users or searches.")


def _render_calibration(context: ReviewContext, calibration: list[dict[str, Any]]) -> Iterator[str]:
    if calibration:
        rows = sorted(calibration, key=lambda row: row["decile"])
        series = {name: [row[name] for row in rows] for name in ("predicted", "observed")}
        yield "<h4>Calibration</h4>"
        yield render_paragraph(f"The {rows[0]['evaluated_on']} rows, by decile of the predicted probability.")
        yield context.add_plot("Calibration", plots.draw_bars([str(row["decile"]) for row in rows], series, ".2%"))
