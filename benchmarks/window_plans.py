"""What each plan of the window engine gains: a query's time without the plan, over its time with it.

A plan is switched off by replacing the result of the macro that chooses it. The totals of the features must agree.
"""

import argparse
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb
import numpy as np
import pyarrow.parquet
from dbt.clients.jinja import MacroGenerator

from benchmarks.cases import windows
from trainset import scratch, warehouse

TIMEOUT_FACTOR = 3


@dataclass(frozen=True)
class Ablation:
    plan: str
    case: str
    shape: str
    dialect: Mapping[str, Any] = field(default_factory=dict)
    macro_results: Mapping[str, Any] = field(default_factory=dict)


ABLATIONS = {
    "duckdb": [
        Ablation("range frames over totals", "bin_counts", "uniform", {"page_rows": 1}),
        Ablation("packed counters", "bin_counts", "uniform", {"pack_counts": False}),
        Ablation("streamed totals", "bin_counts", "uniform", {"streams_in_order": False}),
        Ablation("range join", "window_features_cutoffs", "uniform", macro_results={"_get_range_join_limit": 0}),
        Ablation("streamed totals", "bin_counts", "skewed", {"streams_in_order": False}),
        Ablation("streamed totals", "bin_counts_with_rates", "skewed", {"streams_in_order": False}),
        Ablation("sliding frames", "window_features_per_event", "skewed", {"sliding_frames": False}),
        Ablation("boundary merges", "bin_counts_one_key", "hot", {"positional_join": None}),
        Ablation("streamed totals", "bin_counts_one_key", "hot", {"streams_in_order": False}),
        Ablation("row frames", "window_features_per_event", "hot", macro_results={"_fetch_has_key_skew": False}),
        Ablation("running aggregates", "window_features_ordered", "hot", {"running_aggregates": {}}),
        Ablation("block aggregation", "window_features_ordered", "hot", macro_results={"_get_range_join_limit": 10**9}),
    ],
    "postgres": [Ablation("sliding counts", "bin_counts", "uniform", {"sliding_counts": False})],
}


def render_without_plan(connection: warehouse.Warehouse, model: str, ablation: Ablation) -> str:
    call_macro = MacroGenerator.call_macro

    def call_with_overrides(macro: Any, *arguments: Any, **options: Any) -> Any:
        name, result = macro.get_name(), call_macro(macro, *arguments, **options)
        if name == f"{connection.adapter.type()}__trainset_base":
            return result | ablation.dialect
        return ablation.macro_results.get(name, result)

    with patch.object(MacroGenerator, "call_macro", call_with_overrides):
        return connection.render(model)


def time_query(connection: warehouse.Warehouse, table: str, sql: str, timeout: float = 600) -> float | None:
    """The seconds to create `table`, or None if DuckDB passes `timeout`."""
    cursor = connection.adapter.connections.get_thread_connection().handle.cursor()
    cursor.execute(f"drop table if exists {table}")
    timer = threading.Timer(timeout, getattr(cursor, "interrupt", lambda: None))
    timer.start()
    start = time.perf_counter()
    try:
        cursor.execute(f"create table {table} as {sql}")
    except duckdb.InterruptException:
        return None
    finally:
        timer.cancel()
    return time.perf_counter() - start


def measure_gain(connection: warehouse.Warehouse, ablation: Ablation) -> str:
    (model,) = next(case for case in windows.CASES if case.name == ablation.case).models.values()
    seconds = time_query(connection, "with_plan", connection.render(model))
    assert seconds is not None
    sql = render_without_plan(connection, model, ablation)
    seconds_without = time_query(connection, "without_plan", sql, TIMEOUT_FACTOR * seconds)
    if seconds_without is None:
        return f"{seconds:.1f} | over {TIMEOUT_FACTOR}×"
    totals = ", ".join(
        f"sum({name})" for name in connection.schema("with_plan").names if name.endswith("d") and name[-2].isdigit()
    )
    expected, actual = (
        list(connection.read(f"select {totals} from {t}").to_pylist()[0].values())
        for t in ("with_plan", "without_plan")
    )
    np.testing.assert_allclose(np.array(actual, float), np.array(expected, float), rtol=1e-9)
    return f"{seconds:.1f} | {seconds_without / seconds:.2f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=list(ABLATIONS), default="duckdb")
    parser.add_argument("--rows", type=int, default=2_000_000)
    arguments = parser.parse_args()
    print("| Plan | Case | Shape | Seconds | Without the plan |\n|---|---|---|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        directory, shape = Path(name), None
        project = scratch.create(directory / "project", arguments.target)
        with warehouse.connect(project.path, ref=lambda table: connection.locate(table)) as connection:
            for ablation in ABLATIONS[arguments.target]:
                if shape != ablation.shape:
                    shape = ablation.shape
                    windows.make(directory, arguments.rows, shape)
                    for file in directory.glob("*.parquet"):
                        connection.analyze(connection.write(file.stem, pyarrow.parquet.read_table(file)))
                print(
                    f"| {ablation.plan} | {ablation.case} | {shape} | {measure_gain(connection, ablation)} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
