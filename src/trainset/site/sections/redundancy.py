"""The features that are constant or copies on the training rows."""

from collections.abc import Iterator
from dataclasses import replace

from trainset.loading import select
from trainset.redundancy import Redundancy, find_redundant_features
from trainset.site.context import ReviewContext
from trainset.site.markup import render_paragraph, render_table

SCREENING_ROWS = 1000


def render_redundant_features(context: ReviewContext) -> Iterator[str]:
    features = context.layout.features
    if not features or not context.sizes.get("train"):
        return
    # A few rows clear most features, so only the others are read in full.
    redundancy = _find_redundancy(context, features, f" limit {SCREENING_ROWS}")
    suspects = {*redundancy.constants, *redundancy.copies, *redundancy.copies.values()}
    if suspects and context.sizes["train"] > SCREENING_ROWS:
        redundancy = _find_redundancy(context, [name for name in features if name in suspects])
    rows = [[name, "constant"] for name in redundancy.constants]
    rows += [[name, f"a copy of {original}"] for name, original in redundancy.copies.items()]
    if not rows:
        yield render_paragraph("No feature is constant or a copy of another on the training rows.")
        return
    yield (
        f"<p>On the training rows, {len(rows):,} of {len(features):,} features are constant or a copy of another. "
        "<code>trainset baseline</code> and <code>trainset deploy</code> leave them out. The set keeps them, "
        "since they may differ once the log is longer.</p>"
    )
    yield render_table(["feature", "on the training rows"], rows)


def _find_redundancy(context: ReviewContext, features: list[str], limit_clause: str = "") -> Redundancy:
    warehouse, layout = context.warehouse, context.layout
    names = {*features, layout.split}
    narrowed = replace(layout, columns=[column for column in layout.columns if column.name in names], group=None)
    batches = warehouse.stream(select(warehouse, narrowed, "train", in_order=False) + limit_clause)
    return find_redundant_features(warehouse, layout, batches, features)
