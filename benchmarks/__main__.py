"""Times trainset beside its peers, and prints a Markdown table."""

import argparse
import importlib
import pkgutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from itertools import product
from pathlib import Path

from benchmarks import cases
from benchmarks.case import Case
from benchmarks.measure import OURS, OURS_ON_V2, Timing, create_project, measure_case

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", default=["*"], help="cases to run, in this order, as shell patterns")
parser.add_argument("--scale", type=float, nargs="+", default=[0.01, 1], help="multiples of a case's usual size")
parser.add_argument("--shape", nargs="+", help="data shapes, 'first' or 'others'; by default all that a case has")
parser.add_argument("--peer", default="*", help="peers to run, as a shell pattern")
parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
parser.add_argument("--dbt-v2", type=Path, help="also run the models on the dbt v2 of this environment: .dbt-v2")
parser.add_argument("--memory-limit", help="DuckDB's, such as 4GB")
parser.add_argument(
    "--target",
    choices=["duckdb", "postgres", "spark"],
    default="duckdb",
    help="the engine; on a server or Spark only peers in SQL run, and peak memory is dbt's alone",
)
arguments = parser.parse_args()


def select_runs() -> Iterator[tuple[Case, str, int]]:
    modules = [
        importlib.import_module(f"{cases.__name__}.{info.name}") for info in pkgutil.iter_modules(cases.__path__)
    ]
    by_name = {case.name: case for module in modules for case in module.CASES}
    for name in dict.fromkeys(name for pattern in arguments.names for name in by_name if fnmatch(name, pattern)):
        case = by_name[name]
        groups = {"first": case.shapes[:1], "others": case.shapes[1:]}
        selected = [shape for word in arguments.shape or case.shapes for shape in groups.get(word, [word])]
        for shape, scale in product((shape for shape in case.shapes if shape in selected), arguments.scale):
            yield case, shape, round(case.rows * scale)


def format_seconds(timing: Timing) -> str:
    return f"{timing.seconds:.2f} ({timing.process_seconds:.1f})"


def format_cells(timings: Mapping[str, Timing]) -> str:
    ours = timings[OURS]
    peers = "; ".join(
        f"{name} {format_seconds(timing)}: **{timing.seconds / ours.seconds:.1f}×**"
        for name, timing in timings.items()
        if name not in (OURS, OURS_ON_V2)
    )
    # The run time that dbt v2 reports for a model leaves out compiling, so only its whole command is comparable.
    v2_seconds = f"({timings[OURS_ON_V2].process_seconds:.1f})" if OURS_ON_V2 in timings else ""
    cells = [format_seconds(ours), f"{ours.compile_seconds:.2f}", v2_seconds]
    return " | ".join([*cells, f"{ours.peak_megabytes:,.0f}", peers])


print("| Case | Shape | Rows | dbt 1.12, s (whole command) | Compiling, s | dbt v2, s | Peak MB | Peer, s: speed-up |")
print("|---|---|--:|--:|--:|--:|--:|---|")
failures = []
with tempfile.TemporaryDirectory() as temporary:
    for case, shape, row_count in select_runs():
        peers = [peer for peer in case.peers if fnmatch(peer.name, arguments.peer)]
        peers = [peer for peer in peers if peer.sql or arguments.target == "duckdb"]
        project = create_project(case, Path(temporary), arguments.memory_limit, arguments.target, arguments.dbt_v2)
        try:
            timings = measure_case(case, project, row_count, shape, arguments.repeats, peers)
            print(f"| `{case.name}` | {shape} | {row_count:,} | {format_cells(timings)} |", flush=True)
        except (AssertionError, RuntimeError) as error:
            failures.append(f"{case.name} ({shape}, {row_count:,} rows)")
            print(f"{failures[-1]} failed: {error}", file=sys.stderr)
sys.exit(f"Failed: {'; '.join(failures)}" if failures else 0)
