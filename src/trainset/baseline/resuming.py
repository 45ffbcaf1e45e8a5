"""Decides whether a saved model fits a set, and which of the set's outcomes it has not seen."""

import pyarrow as pa
import pyarrow.compute as pc

from trainset.baseline.evaluation import number_entities
from trainset.baseline.model import Model
from trainset.baseline.trainer import to_microseconds
from trainset.errors import TrainsetError
from trainset.layout import Layout, parse_window
from trainset.warehouse import Warehouse

# With more distinct times than this, rows are single events and not batches at cutoffs.
MAX_CUTOFFS = 1000


def check_model_fits_set(layout: Layout, model: Model, fix: str) -> None:
    features = set(layout.features)
    for name in model.used_features:
        if name not in features:
            raise TrainsetError(f"{layout.model} lacks the model's feature {name}. {fix}")
        if (name in model.categories) != (name in layout.categories):
            raise TrainsetError(f"the feature {name} is text in only one of {layout.model} and the model. {fix}")
    if model.task.kind == "ranking" and not layout.group:
        raise TrainsetError(
            f"the model ranks rows, and {layout.model} has no group. Set describe_columns(group=...) or --group."
        )


def filter_unseen_rows(
    warehouse: Warehouse, layout: Layout, rows: pa.Table, start: Model, horizon: str | None
) -> pa.Table:
    """The rows, of every split, whose outcomes `start` has not been trained on. `horizon` is the label's window."""
    if not _share_rows(warehouse, layout.model, start.trained_on):
        return rows
    if start.newest is None or not layout.as_of:
        raise TrainsetError(
            f"--resume cannot tell which rows of {layout.model} the model has seen, because they have no time. "
            "Pass --as-of to both runs, or resume on a separate table of new rows."
        )
    gap = 1.0
    # An entity's label windows overlap if its rows are closer in time than the window is long.
    if (horizon := start.horizon or horizon) and (has_cutoffs(layout, rows) or _has_repeated_entities(layout, rows)):
        gap = max(gap, parse_window(warehouse, "--horizon", horizon))
    elapsed = pc.subtract(to_microseconds(rows[layout.as_of]), start.newest).cast(pa.float64(), safe=False)
    return rows.filter(pc.greater_equal(elapsed, gap))


def has_cutoffs(layout: Layout, rows: pa.Table) -> bool:
    """Whether `rows`, or their groups, come in batches that share a time."""
    sample_count = pc.count_distinct(rows[layout.group]).as_py() if layout.group else len(rows)
    return bool(layout.as_of and pc.count_distinct(rows[layout.as_of]).as_py() <= min(MAX_CUTOFFS, sample_count / 10))


def _has_repeated_entities(layout: Layout, rows: pa.Table) -> bool:
    """Whether an entity has rows at several times."""
    times = pa.table({"entity": number_entities(layout, rows), "time": rows[layout.as_of]})
    time_counts = times.group_by("entity").aggregate([("time", "count_distinct")])["time_count_distinct"]
    return bool(pc.any(pc.greater(time_counts, 1)).as_py())


def _share_rows(warehouse: Warehouse, first: str, second: str) -> bool:
    """Whether two sets are the same, or one is built from the other."""
    nodes = warehouse.nodes()
    return first == second or any(
        child in nodes and parent in {node.name for node in warehouse.list_upstream_nodes(nodes[child])}
        for child, parent in [(first, second), (second, first)]
    )
