"""A small simulated training set for the tests of `trainset baseline`."""

from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa

from trainset.layout import read_layout

ROWS = 3000
SIGNAL, NOISE = np.random.default_rng(0).normal(size=(2, ROWS))
CUTOFFS = [datetime(2024, 1, 1) + timedelta(weeks=n * 3 // ROWS) for n in range(ROWS)]
SPLIT = np.array(["train"] * 6 + ["validation"] * 2 + ["test"] * 2)[np.arange(ROWS) // 5 % 10]


def create_layout(db, label, name="made", rows=ROWS, ids=("id", "cutoff_at"), declared=None, **columns):
    """`declared` holds further arguments of describe_columns."""
    table = {"id": np.arange(ROWS), "cutoff_at": CUTOFFS, "split": SPLIT, "y": label}
    db.warehouse.write(name, pa.table(table | (columns or {"x": SIGNAL, 'odd "name": [1]': NOISE})).slice(0, rows))
    call = "{{ trainset.describe_columns(ref(model_name), label='y', id=ids, **declared) }}"
    db.build(f"{name}_columns", call, model_name=name, ids=list(ids), declared=declared or {})
    return read_layout(db.warehouse, name)


def get_scores(report, metric):
    return {row["evaluated_on"]: (row["model"], row["trivial"]) for row in report.metrics if row["metric"] == metric}


def get_test_metrics(report):
    return {row["metric"]: row for row in report.metrics if row["evaluated_on"] == "test"}
