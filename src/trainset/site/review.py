"""A training set's review. A section whose tables do not exist is left out."""

from dataclasses import dataclass

from trainset.layout import Layout
from trainset.site.context import ReviewContext
from trainset.site.sections import (
    balance,
    baseline,
    columns,
    drift,
    learning_curve,
    performance,
    redundancy,
    related_tables,
)
from trainset.warehouse import Warehouse

SECTIONS = {
    "Size and label balance": balance.render_balance,
    "Realised performance": performance.render_performance,
    "Drift since deployment": drift.render_scoring_drift,
    "Related tables": related_tables.render_diagram,
    "Churn period": related_tables.render_period,
    "Learning curve": learning_curve.render_learning_curve,
    "Feature importance": baseline.render_baseline,
    "Redundant features": redundancy.render_redundant_features,
    "Drift between splits": drift.render_drift,
    "Sample against log": related_tables.render_distribution,
    "Cleaning funnel": related_tables.render_funnel,
    "Features": columns.render_features,
    "Other columns": columns.render_other_columns,
}


@dataclass(frozen=True)
class Review:
    layout: Layout
    sizes: dict[str | None, int]  # row counts by split
    html: str
    plots: dict[str, str]  # SVG by its path in the site


def build_review(warehouse: Warehouse, layout: Layout) -> Review:
    context = ReviewContext(warehouse, layout)
    bodies = {title: "\n".join(render_section(context)) for title, render_section in SECTIONS.items()}
    html = "\n".join(f"<h3>{title}</h3>\n{body}" for title, body in bodies.items() if body)
    return Review(layout, context.sizes, html, context.plots)
