"""Row counts and label shares, by split and by time."""

from collections.abc import Iterator
from typing import Any

from trainset.layout import is_number
from trainset.site.context import MICROSECONDS_PER_DAY, ReviewContext
from trainset.site.markup import escape, format_share, render_table, sort_values

MAX_CLASSES, MAX_CUTOFFS, TIME_BUCKETS = 8, 36, 12


def render_balance(context: ReviewContext) -> Iterator[str]:
    warehouse, layout, row_count = context.warehouse, context.layout, sum(context.sizes.values())
    label = f", and the label <b>{escape(layout.label)}</b>" if layout.label else ""
    yield f"<p><b>{row_count:,}</b> rows, <b>{len(layout.features):,}</b> features{label}.</p>"
    if not row_count:
        return
    aggregates = _plan_label_aggregates(context)
    split = warehouse.quote(layout.split) if layout.split else warehouse.sql("text", "'all'")
    yield _render_breakdown(context, aggregates, "split", split, list(context.sizes))
    if not layout.as_of:
        return
    time_count = _count_distinct(context, layout.as_of)
    if time_count > MAX_CUTOFFS:
        time = warehouse.sql("micros", warehouse.quote(layout.as_of))
        (extent,) = warehouse.rows(f"select max({time}) - min({time}) as length from {layout.relation}")
        step = (extent["length"] // MICROSECONDS_PER_DAY // TIME_BUCKETS + 1) * MICROSECONDS_PER_DAY
        bucket = warehouse.macros.companion_render_time_bucket(time, step)
        yield _render_breakdown(context, aggregates, "from", bucket)
    elif time_count > 1:
        yield _render_breakdown(context, aggregates, "cutoff", warehouse.quote(layout.as_of))


def _plan_label_aggregates(context: ReviewContext) -> list[tuple[str, str, bool]]:
    """(header, SQL, whether it is a row count). Each class is counted; a number with many values gets its mean."""
    warehouse, layout = context.warehouse, context.layout
    if not layout.label:
        return []
    label = warehouse.quote(layout.label)
    if is_number(layout.kind(layout.label)) and _count_distinct(context, layout.label) > MAX_CLASSES:
        return [(f"mean {layout.label}", f"avg({label})", False)]
    label_text = warehouse.sql("text", label)
    query = f"select {label_text} as class from {layout.relation} group by 1 order by count(*) desc, 1"
    classes = [row["class"] for row in warehouse.rows(f"{query} limit {MAX_CLASSES + 1}")]
    conditions = [
        (
            f"{layout.label} = {'null' if name is None else name}",
            f"{label_text} is not distinct from {warehouse.literal(name)}",
        )
        for name in sort_values(classes[:MAX_CLASSES])
    ]
    if len(classes) > MAX_CLASSES:
        conditions.append(("other classes", f"not ({' or '.join(f'({sql})' for _, sql in conditions)})"))
    return [(header, f"count(case when {condition} then 1 end)", True) for header, condition in conditions]


def _render_breakdown(
    context: ReviewContext,
    aggregates: list[tuple[str, str, bool]],
    title: str,
    key: str,
    order: list[Any] | None = None,
) -> str:
    selected = ", ".join([key, "count(*)", *(sql for _, sql, _ in aggregates)])
    found = context.warehouse.execute(f"select {selected} from {context.layout.relation} group by 1 order by 1")
    rows = []
    for name, row_count, *values in sorted(found.fetchall(), key=lambda row: order.index(row[0]) if order else 0):
        pairs = zip(values, aggregates, strict=True)
        cells = [format_share(value, row_count) if is_count else value for value, (_, _, is_count) in pairs]
        rows.append(["none" if name is None else name, row_count, *cells])
    return render_table([title, "rows", *(header for header, _, _ in aggregates)], rows)


def _count_distinct(context: ReviewContext, column: str) -> int:
    query = f"select count(distinct {context.warehouse.quote(column)}) as n from {context.layout.relation}"
    return int(context.warehouse.rows(query)[0]["n"])
