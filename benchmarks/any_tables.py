"""Seconds from six simulated CSV files to a baseline, through `trainset init --tables`."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pyarrow import csv

from trainset.simulate.shop import simulate


def run_tool(directory: Path, tool: str, *arguments: str) -> float:
    """Runs a command of this environment, and returns its seconds."""
    start = time.perf_counter()
    command = [str(Path(sys.executable).with_name(tool)), *arguments]
    subprocess.run(command, cwd=directory, check=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--customers", type=int, default=2000, help="each has 5 samples, 10 orders and 50 lines")
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        for name, table in simulate(parser.parse_args().customers).items():
            csv.write_csv(table, directory / f"{name}.csv")
        options = ["--tables", ".", "--samples", "samples.csv", "--label", "ordered_again", "--as-of", "cutoff_at"]
        seconds = {
            "init": run_tool(directory, "trainset", "init", "shop", *options),
            "dbt build": run_tool(directory / "shop", "dbt", "build"),
            "baseline": run_tool(directory / "shop", "trainset", "baseline", "shop_training_set"),
        }
    print("| Command | Seconds |\n|---|--:|")
    for name, value in (seconds | {"all": sum(seconds.values())}).items():
        print(f"| {name} | {value:.0f} |")
