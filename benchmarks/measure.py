"""Runs one case at one size and shape: each peer, our models on each version of dbt, then the checks."""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from pathlib import Path
from statistics import median

import duckdb

from benchmarks import engines
from benchmarks.case import Case, Peer
from trainset import scratch

OURS, OURS_ON_V2 = "trainset", "trainset on dbt v2"


@dataclass(frozen=True)
class Timing:
    seconds: float  # of the work, without start-up
    process_seconds: float  # of the whole command
    peak_megabytes: float
    compile_seconds: float = 0.0


def time_process(command: Sequence[str], directory: Path) -> tuple[str, float, float]:
    """A command's output, seconds and peak memory in megabytes."""
    monitored = [sys.executable, "-IS", str(Path(__file__).with_name("peak.py")), *command]
    start = time.perf_counter()
    completed = subprocess.run(monitored, cwd=directory, text=True, capture_output=True, stdin=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    if completed.returncode:
        raise RuntimeError(completed.stdout + completed.stderr)
    output, _, peak_megabytes = completed.stdout.rstrip().rpartition("\n")
    return output, seconds, float(peak_megabytes)


def time_models(project: scratch.Scratch, *selection: str) -> Timing:
    """`seconds` is the models' run time as dbt reports it: compiling, running and writing."""
    _, process_seconds, peak_megabytes = time_process(project.command("run", *selection), project.path)
    results = project.results().values()
    compile_seconds = sum(
        (datetime.fromisoformat(step["completed_at"]) - datetime.fromisoformat(step["started_at"])).total_seconds()
        for result in results
        for step in result["timing"]
        if step["name"] == "compile"
    )
    return Timing(sum(result["execution_time"] for result in results), process_seconds, peak_megabytes, compile_seconds)


def time_python(command: Sequence[str]) -> Timing:
    """For a program whose last output is the seconds of its work."""
    output, process_seconds, peak_megabytes = time_process(command, scratch.PACKAGE)
    return Timing(float(output.split()[-1]), process_seconds, peak_megabytes)


def time_command(project: scratch.Scratch, arguments: Sequence[str]) -> Timing:
    shutil.rmtree(project.path / "new", ignore_errors=True)  # the output directory of commands that overwrite nothing
    return time_python([sys.executable, "-m", "benchmarks.command", str(project.path), *arguments])


def time_function(peer: Peer, inputs: Path, output: Path) -> Timing:
    python = [sys.executable]
    if peer.requirements:
        options = [word for requirement in peer.requirements for word in ("--with", requirement)]
        uv = str(scratch.PACKAGE / ".uv/bin/uv")
        python = [uv, "run", "--quiet", "--isolated", "--no-project", *options, "python"]
    return time_python([*python, "-m", "benchmarks.peers", str(peer.function), str(inputs), str(output)])


def create_project(
    case: Case, directory: Path, memory_limit: str | None, target: str, dbt_v2: Path | None = None
) -> scratch.Scratch:
    """Replaces the project of the previous case. Its partial parse is kept, which saves seconds a case."""
    partial_parse_file = directory / "project/target/partial_parse.msgpack"
    partial_parse = partial_parse_file.read_bytes() if partial_parse_file.exists() else None
    shutil.rmtree(directory)
    settings = {"memory_limit": memory_limit} if memory_limit else {}
    settings = engines.SPARK_SETTINGS if target == "spark" else settings
    project = scratch.create(directory / "project", target, case.variables, settings, dbt_v2)
    if partial_parse:
        partial_parse_file.parent.mkdir()
        partial_parse_file.write_bytes(partial_parse)
    return project


def check_result(case: Case, project: scratch.Scratch, peers: Sequence[Peer]) -> None:
    """Raises if our result differs from a peer's."""
    directory = project.path.parent
    result = (case.result or next(reversed(case.models), "")).replace("{project}", str(project.path))
    if peers and project.target != "duckdb":
        engines.export(project, result, directory / "ours.parquet")
        result = f"'{directory}/ours.parquet'"
    for index, peer in enumerate(peers):
        if peer.after_ours:
            continue
        check = peer.check or case.check
        if check is None:
            raise ValueError(f"{case.name} has no check against {peer.name}")
        with duckdb.connect(project.database_file) as connection:
            connection.execute(f"create temp view ours as from {result}")
            connection.execute(f"create temp view theirs as from '{directory}/peer_{index}.parquet'")
            check(connection)


def measure_case(
    case: Case, project: scratch.Scratch, row_count: int, shape: str, repeats: int, peers: Sequence[Peer]
) -> dict[str, Timing]:
    """The median of `repeats` runs for each side. Sides alternate, so noise affects all alike."""
    directory, dbt_1 = project.path.parent, replace(project, dbt_v2=None)
    inputs = directory / "inputs"
    inputs.mkdir()
    case.make(inputs, row_count, shape)
    engines.add_inputs(dbt_1, list(inputs.glob("*.parquet")))
    project.write({f"models/ours/{name}.sql": sql for name, sql in case.models.items()})
    project.write({"macros/case.sql": case.macros})
    project.write({f"models/peer_{index}.sql": peer.sql for index, peer in enumerate(peers) if peer.sql})
    peer_models = [f"peer_{index}" for index, peer in enumerate(peers) if peer.sql]
    selection = ["--select", case.select or "scratch.ours", "--exclude", "scratch.inputs", *peer_models]
    if case.command and (case.models or case.select):
        dbt_1.dbt("run", *selection)
    if case.setup_command:
        time_command(project, case.setup_command)
    restore_database = engines.snapshot(project)
    # Commands import dbt 1 as a library, so only models run on dbt v2.
    our_sides = ({OURS_ON_V2: project} if project.dbt_v2 and not case.command else {}) | {OURS: dbt_1}

    runs = defaultdict(list)
    for repeat in range(repeats):
        for index, peer in enumerate(peers):
            output = directory / f"peer_{index}.parquet"
            if peer.function:
                runs[peer.name].append(time_function(peer, inputs, output))
            elif not peer.after_ours:
                restore_database()
                runs[peer.name].append(time_models(dbt_1, "--select", f"peer_{index}"))
                engines.export(project, f"peer_{index}", output)
        for name, side in our_sides.items():
            restore_database()
            runs[name].append(time_command(side, case.command) if case.command else time_models(side, *selection))
            if repeat == 0:
                check_result(case, side, peers)
        for index, peer in enumerate(peers):
            if peer.after_ours:
                runs[peer.name].append(time_models(dbt_1, "--select", f"peer_{index}"))
    return {name: Timing(*map(median, zip(*map(astuple, timings), strict=True))) for name, timings in runs.items()}
