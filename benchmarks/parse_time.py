"""What installing trainset adds to the first `dbt parse` of a project that has one model and sets no var."""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measure import time_process
from trainset import scratch
from trainset.package import DEMO_MODELS, PACKAGE, copy_package

INSTALLATIONS = NO_PACKAGE, COPY, CLONE = "no package", "the copy of `trainset init`", "a clone, with the demo"


def create_project(directory: Path, installation: str, dbt_v2: Path | None) -> scratch.Scratch:
    project = scratch.create(directory, dbt_v2=dbt_v2)
    project.write({"models/own.sql": "select 1 as n"})
    shutil.rmtree(directory / "dbt_packages")
    if installation == NO_PACKAGE:
        (directory / "packages.yml").unlink()
        return project
    installed = directory / "dbt_packages/trainset"
    copy_package(installed)
    if installation == CLONE:
        for part in ("seeds", DEMO_MODELS):
            shutil.copytree(PACKAGE / part, installed / part)
    return project


def time_first_parse(project: scratch.Scratch) -> float:
    shutil.rmtree(project.path / "target", ignore_errors=True)
    _, seconds, _ = time_process(project.command("parse"), project.path)
    return seconds


def measure_installations(dbt_v2: Path | None, repeats: int) -> dict[str, float]:
    """The median seconds of each installation. They alternate, so that a change in load affects all."""
    with tempfile.TemporaryDirectory() as directory:
        projects = [
            create_project(Path(directory, str(index)), installation, dbt_v2)
            for index, installation in enumerate(INSTALLATIONS)
        ]
        rounds = [[time_first_parse(project) for project in projects] for _ in range(repeats)]
    return dict(zip(INSTALLATIONS, map(median, zip(*rounds, strict=True)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.parse_time", description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--dbt-v2", type=Path, help="also parse with the dbt v2 of this environment: .dbt-v2")
    arguments = parser.parse_args()

    print("| dbt | Installed | Seconds | Added |\n|---|---|--:|--:|")
    versions = {"1.12": None} | ({"v2": arguments.dbt_v2} if arguments.dbt_v2 else {})
    for version, dbt_v2 in versions.items():
        timings = measure_installations(dbt_v2, arguments.repeats)
        for installation, seconds in timings.items():
            print(f"| {version} | {installation} | {seconds:.2f} | {seconds - timings[NO_PACKAGE]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
