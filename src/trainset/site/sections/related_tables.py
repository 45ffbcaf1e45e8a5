"""The sections that show a table named after the set: its diagram, period, distribution and funnel."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from trainset.site import plots
from trainset.site.context import MAX_BARS, MICROSECONDS_PER_DAY, ReviewContext
from trainset.site.markup import escape, render_paragraph, render_preformatted, render_table, sort_values

MAX_FUNNEL_ROWS = 200


def render_diagram(context: ReviewContext) -> Iterator[str]:
    if rows := context.fetch_related_rows("diagram", "line_number", "line"):
        yield render_preformatted(row["line"] for row in sorted(rows, key=lambda row: row["line_number"]))


def render_period(context: ReviewContext) -> Iterator[str]:
    curve = context.fetch_related_rows("period_curve", "period_days", "return_rate")
    choices = context.fetch_related_rows("period_choice", "method", "period_days", "is_chosen", "note")
    points = sorted((row["period_days"], row["return_rate"]) for row in curve if row["return_rate"] is not None)
    if not points and not choices:
        return
    marks = {}
    if (label_days := _get_label_days(context, choices)) is not None:
        marks[f"used for the labels: {label_days:g} days"] = label_days
        yield f"<p>The labels use a period of <b>{label_days:g}</b> days.</p>"
    # A table made by choose_period alone knows nothing of the labels, and its is_chosen is a suggestion.
    suggested = [row for row in choices if row.get("is_suggested", row["is_chosen"]) and row["period_days"] is not None]
    marks |= {f"suggested by {row['method']}: {row['period_days']:g} days": row["period_days"] for row in suggested}
    if points:
        yield render_paragraph("Of the users who were silent for a period, the share who came back.")
        yield context.add_plot("Return rate", plots.draw_share_curve(points, "days of silence", marks))
    if choices:
        choices.sort(key=lambda row: row["method"])
        rows = [
            [row["method"], row["period_days"], label_days and row["period_days"] == label_days, row in suggested]
            for row in choices
        ]
        header = ["method", "days", "used for the labels", "suggested"]
        yield render_table(header, rows, [row["note"] for row in choices])


def _get_label_days(context: ReviewContext, choices: list[dict[str, Any]]) -> float | None:
    """The label's declared window, or else the period that the churn pipeline recorded."""
    window = context.layout.windows.get(context.layout.label or "", "all")
    if window != "all":
        return context.warehouse.parse_duration("docs", "windows", window) / MICROSECONDS_PER_DAY
    return next((float(row["period_days"]) for row in choices if row["is_chosen"] and "is_suggested" in row), None)


def render_distribution(context: ReviewContext) -> Iterator[str]:
    dimensions = defaultdict(list)
    for row in context.fetch_related_rows("distribution", "dimension", "value", "stability_index"):
        dimensions[row["dimension"]].append(row)
    for dimension, rows in sorted(dimensions.items()):
        columns = ("log_share", "training_share") if "log_share" in rows[0] else ("reference_share", "sample_share")
        common = {row["value"]: row for row in sorted(rows, key=lambda row: -row[columns[0]])[:MAX_BARS]}
        values = sort_values(common)
        series = {
            title: [common[value][column] for value in values]
            for title, column in zip(["log", "training set"], columns, strict=True)
        }
        omitted = f". The {MAX_BARS} most common of {len(rows):,} values are shown." * (len(rows) > MAX_BARS)
        yield f"<p><b>{escape(dimension)}</b>: stability index {rows[0]['stability_index']:.3f}{omitted}</p>"
        names = ["null" if value is None else str(value) for value in values]
        yield context.add_plot(dimension, plots.draw_bars(names, series, ".1%"))


def render_funnel(context: ReviewContext) -> Iterator[str]:
    rows = sorted(context.fetch_related_rows("funnel", "step"), key=lambda row: row["step"])
    if not rows:
        return
    if len(rows) > MAX_FUNNEL_ROWS:
        yield render_paragraph(f"The first {MAX_FUNNEL_ROWS} of {len(rows):,} steps.")
        del rows[MAX_FUNNEL_ROWS:]
    names = [name for name in rows[0] if name not in ("step", "description")]
    yield render_table(
        [name.replace("_", " ") for name in names],
        [[row[name] for name in names] for row in rows],
        [row.get("description") for row in rows],
    )
