"""Checks that every feature which both Featuretools and `synthesize` find has the same value in each."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.case import Peer
from benchmarks.cases.synthesis import FEATURETOOLS
from benchmarks.formula1.schema import KEYS
from benchmarks.formula1.tables import opened, synthesize
from benchmarks.measure import time_function
from trainset.warehouse import Warehouse

PEER = Peer("Featuretools", "featuretools_formula1:features", requirements=FEATURETOOLS)
PLAIN = ["count", "sum", "mean", "min", "max", "stddev", "count_distinct"]
TIMED = ["mode", "latest", "trend", "seconds_since_last", "seconds_since_first", "mean_gap"]
RUNS = [
    {"target": "drivers", "depth": 2, "aggregates": PLAIN + TIMED, "transforms": ["month", "weekday"]},
    {"target": "circuits", "depth": 2, "aggregates": PLAIN, "transforms": []},
    {"target": "constructors", "depth": 3, "aggregates": ["count", "mean"], "transforms": []},
]
# The first two are race days, whose results must stay unseen. Featuretools fails on a date part of an empty
# table, and qualifying starts in 1994.
CUTOFFS = ["1996-03-10", "2008-11-02", "2022-06-01"]


def differs(ours: pd.Series, theirs: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(ours):
        left, right = (side.astype("Float64").to_numpy(float, na_value=np.nan) for side in (ours, theirs))
        return not np.allclose(left, right, rtol=1e-6, atol=1e-8, equal_nan=True)
    return not ours.astype("string").equals(theirs.astype("string"))


def compare(connection: Warehouse, run: dict, directory: Path) -> list[str]:
    """Prints a row of the table, and returns the features that differ."""
    target, key = run["target"], KEYS[run["target"]]
    connection.execute(
        f"create or replace table spine as select {key}, unnest({CUTOFFS})::timestamp as as_of"
        f" from {target} where {key} <= 200 order by as_of, {key}"
    )
    for name in [*KEYS, "spine"]:
        frame = connection.execute(f"from {name}").df()
        # Featuretools has no type for a time of day.
        unusable = frame.filter(regex="time$").columns if name == "races" else []
        frame.drop(columns=unusable).to_parquet(directory / f"{name}.parquet")
    (directory / "run.json").write_text(json.dumps(run))
    time_function(PEER, directory, directory / "theirs.parquet")
    theirs = pd.read_parquet(directory / "theirs.parquet")
    theirs.columns = [connection.render("{{ trainset._shorten_name(name) }}", name=name) for name in theirs]

    arguments = ", ".join(f"{name}={value!r}" for name, value in run.items() if name != "target")
    synthesize(connection, "plan", target, arguments, "synthesis_plan")
    shared = [row["name"] for row in connection.rows("select name from plan") if row["name"] in theirs]
    synthesize(connection, "ours", target, f"{arguments}, only={shared}")
    ours = connection.execute(f"from ours order by as_of, {key}").df()
    different = [name for name in shared if differs(ours[name], theirs[name])]
    counts = [len(ours), len(theirs.columns) - 2, len(shared), len(different)]
    print(f"| {target} | {run['depth']} | {' | '.join(map(str, counts))} |", flush=True)
    return different


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of CSV files")
    data = parser.parse_args().data
    print("| Target | Depth | Samples | Featuretools finds | Both find | Differ |\n|---|--:|--:|--:|--:|--:|")
    with opened(data) as opened_warehouse, tempfile.TemporaryDirectory() as temporary:
        names = [name for run in RUNS for name in compare(opened_warehouse, run, Path(temporary))]
    raise SystemExit("These differ: " + ", ".join(names) if names else 0)
