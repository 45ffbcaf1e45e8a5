"""AUROC of the project that `trainset init` writes, with the models of `auroc.py` and the rolling protocol."""

import argparse
import tempfile
from pathlib import Path

import duckdb

from benchmarks.any_tables import run_tool
from benchmarks.formula1.auroc import auroc, tuned_models

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of CSV files")
    data = parser.parse_args().data.resolve()
    print("| Task | Features | Validation | Test, rolling |\n|---|--:|--:|--:|")
    for task in ("dnf", "top3"):
        with tempfile.TemporaryDirectory() as temporary:
            project = Path(temporary, "f1")
            options = ["--tables", str(data), "--samples", str(data / f"driver_{task}_labels.csv")]
            run_tool(project.parent, "trainset", "init", "f1", *options, "--label", "label", "--as-of", "date")
            run_tool(project, "dbt", "build", "--select", "+f1_training_set")
            with duckdb.connect(project / "warehouse.duckdb") as connection:
                frame = connection.sql("from f1_training_set order by date, driverId").df()
        frame["split"] = frame["split"].replace("validation", "val")
        models = tuned_models(frame)
        scores = " | ".join(f"{auroc(models, frame, split):.3f}" for split in ("val", "test"))
        print(f"| driver-{task} | {models[0].num_feature()} | {scores} |", flush=True)
