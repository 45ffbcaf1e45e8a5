"""Times the run that adds one day to a year of history, beside a full rebuild, and checks that they agree."""

import argparse
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from statistics import median
from typing import Any

import duckdb
import numpy as np
import polars as pl

from benchmarks import shapes
from benchmarks.case import equal_on
from benchmarks.cases.search import CATALOGUES, LOGS
from benchmarks.cases.windows import ALL_KEYS, bin_counts
from benchmarks.measure import time_models
from trainset import scratch
from trainset.simulate import activity, search


@dataclass(frozen=True)
class IncrementalCase:
    """`make(row_count)` returns tables by name. Those with `loaded_at` are loaded by it.
    `variables` takes the settings `incremental` and `append_only`."""

    make: Callable[[int], Mapping[str, pl.DataFrame]]
    select: str
    result: str
    key: tuple[str, ...]
    variables: Callable[[Mapping[str, bool]], Mapping[str, Any]]
    models: Mapping[str, str] = field(default_factory=dict)


def make_impressions(row_count: int) -> dict[str, pl.DataFrame]:
    rng = np.random.default_rng(0)
    offsets = np.sort(rng.integers(0, 366 * 86_400_000_000, row_count))
    shown_at = np.datetime64("2024-01-01", "us") + offsets.astype("m8[us]")
    items = shapes.keys(rng, row_count, row_count // 40, "skewed")
    columns = {
        "id": np.arange(row_count),
        "user_id": shapes.keys(rng, row_count, row_count // 20, "skewed"),
        "item_id": items,
    }
    columns |= {"category": items % 50, "clicked": rng.binomial(1, 0.1, row_count)}
    return {"events": pl.DataFrame(columns | {"shown_at": shown_at, "loaded_at": shown_at})}


def make_activity(row_count: int) -> dict[str, pl.DataFrame]:
    events = pl.DataFrame(activity.simulate(users=row_count // 90, days=366, events_per_visit=5))
    # Visits that run past the last midnight would make the last day a short one.
    is_in_year = pl.col("occurred_at") < activity.START.item() + timedelta(days=366)
    return {"activity": events.filter(is_in_year).with_columns(loaded_at="occurred_at")}


def make_search_logs(row_count: int) -> dict[str, pl.DataFrame]:
    tables = {
        name: pl.DataFrame(table).with_columns(pl.col("^.*_id$").cast(pl.String))
        for name, table in search.simulate(row_count, days=366).items()
    }
    searches = tables["searches"].with_columns(loaded_at="searched_at")
    logs = {
        "searches": searches,
        "impressions": tables["impressions"].join(searches.select("search_id", "loaded_at"), on="search_id"),
        "clicks": tables["clicks"].with_columns(loaded_at="clicked_at"),
    }
    # Visits that run past the last midnight would make the last day a short one.
    is_in_year = pl.col("loaded_at") < search.START.item() + timedelta(days=366)
    return tables | {name: log.filter(is_in_year).sort("loaded_at") for name, log in logs.items()}


SEARCH_INPUTS = {f"trainset_{name}": f"{{{{ source('raw', '{name}') }}}}" for name in LOGS + CATALOGUES}
LOAD_ARGUMENTS = "loaded_at='loaded_at', append_only=var('append_only')"
COUNTED = bin_counts(ALL_KEYS, LOAD_ARGUMENTS)["counted"].replace("ref('events')", "source('raw', 'events')")
CASES = {
    "bin_counts": IncrementalCase(
        make_impressions,
        "counted",
        "counted",
        ("id",),
        lambda settings: {"kind": "trainset_incremental" if settings["incremental"] else "table", **settings},
        {"counted": "{{ config(materialized=var('kind')) }}" + COUNTED},
    ),
    "churn": IncrementalCase(
        make_activity,
        "+churn_training_set +churn_scoring_set",
        "churn_training_set",
        ("user_id", "cutoff_at"),
        lambda settings: {
            "trainset_activity": "{{ source('raw', 'activity') }}",
            "trainset_churn": {**settings, "cutoffs": {"from": "2024-01-29"}},
        },
    ),
    "search": IncrementalCase(
        make_search_logs,
        "trainset",
        "search_training_set",
        ("search_id", "item_id"),
        lambda settings: {**SEARCH_INPUTS, "trainset_search": dict(settings)},
    ),
}


@dataclass(frozen=True)
class RunTiming:
    model_seconds: float
    sql_seconds: float  # of the statements in `model_seconds`, commits included


def insert_rows(project: scratch.Scratch, tables: Mapping[str, pl.DataFrame]) -> None:
    with duckdb.connect(project.database_file) as connection:
        for name, rows in tables.items():
            connection.register("rows", rows)
            connection.execute(f"create table if not exists {name} as from rows limit 0")
            connection.execute(f"insert into {name} from rows")


def time_run(project: scratch.Scratch, select: str) -> RunTiming:
    log_directory = project.path / "timed_logs"
    timing = time_models(project, "--select", select, "--log-level-file", "debug", "--log-path", str(log_directory))
    log = "".join(file.read_text() for file in log_directory.iterdir())
    shutil.rmtree(log_directory)
    return RunTiming(timing.seconds, sum(map(float, re.findall(r"SQL status: .* in ([0-9.]+) seconds", log))))


def time_median_run(project: scratch.Scratch, select: str, repeats: int) -> RunTiming:
    """Each of the `repeats` runs starts from the same database."""
    snapshot = shutil.copy(project.database_file, project.path / "snapshot.duckdb")
    timings = []
    for _ in range(repeats):
        shutil.copy(snapshot, project.database_file)
        timings.append(time_run(project, select))
    return RunTiming(median(run.model_seconds for run in timings), median(run.sql_seconds for run in timings))


def create_projects(
    case: IncrementalCase, row_count: int, directory: Path, append_only: bool
) -> tuple[scratch.Scratch, scratch.Scratch]:
    """A project with no model built, and an incremental one that is built up to the last day. Both have all rows."""
    tables = case.make(row_count)
    logs = {name: table for name, table in tables.items() if "loaded_at" in table.columns}
    is_new = pl.col("loaded_at").dt.date() >= min(log["loaded_at"].dt.date().max() for log in logs.values())
    full, incremental = (
        scratch.create(
            directory / name,
            variables=case.variables({"incremental": is_incremental, "append_only": is_incremental and append_only}),
        )
        for name, is_incremental in [("full", False), ("incremental", True)]
    )
    source_tables = ", ".join(f"{{name: {name}}}" for name in tables)
    for project in (full, incremental):
        project.write({f"models/{name}.sql": sql for name, sql in case.models.items()})
        project.write({"models/sources.yml": f"sources: [{{name: raw, schema: main, tables: [{source_tables}]}}]"})

    insert_rows(incremental, {**tables, **{name: log.filter(~is_new) for name, log in logs.items()}})
    incremental.dbt("run", "--select", case.select)
    insert_rows(incremental, {name: log.filter(is_new) for name, log in logs.items()})
    insert_rows(full, tables)
    return full, incremental


def check_equal_results(case: IncrementalCase, full: scratch.Scratch, incremental: scratch.Scratch) -> None:
    with duckdb.connect() as connection:
        for view, project in (("ours", incremental), ("theirs", full)):
            result_file = project.path / "result.parquet"
            with duckdb.connect(project.database_file) as warehouse:
                warehouse.table(case.result).to_parquet(str(result_file))
            connection.execute(f"create view {view} as from '{result_file}'")
        equal_on(*case.key)(connection)


def print_model_times(full: scratch.Scratch, incremental: scratch.Scratch) -> None:
    full_results = full.results()
    for name, result in incremental.results().items():
        print(f"{name}: {full_results[name]['execution_time']:.2f} {result['execution_time']:.2f} {result['message']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.nightly", description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CASES))
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--append-only", action="store_true", help="fingerprint the logs by loaded_at alone")
    parser.add_argument("--verbose", action="store_true", help="print each model's times in the last run too")
    arguments = parser.parse_args()
    print("| Case | Rows | Full rebuild, s | Its SQL, s | One more day, s | Its SQL, s | Share of SQL time |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in arguments.names:
        case = CASES[name]
        with tempfile.TemporaryDirectory() as directory:
            projects = create_projects(case, arguments.rows, Path(directory), arguments.append_only)
            rebuild, refresh = (time_median_run(project, case.select, arguments.repeats) for project in projects)
            check_equal_results(case, *projects)
            if arguments.verbose:
                print_model_times(*projects)
        seconds = " | ".join(f"{run.model_seconds:.1f} | {run.sql_seconds:.1f}" for run in (rebuild, refresh))
        print(
            f"| {name} | {arguments.rows:,} | {seconds} | {refresh.sql_seconds / rebuild.sql_seconds:.0%} |", flush=True
        )
