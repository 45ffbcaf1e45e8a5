"""What each correction for position gains on simulated search logs, measured against the simulator's true relevance.

The search pipeline builds each set, and the baseline's trainer fits it. The simulated engine promotes expensive items,
which users do not prefer, so a ranker that ignores position learns that preference from the clicks.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from trainset import scratch
from trainset.baseline.training import train
from trainset.layout import read_layout
from trainset.project import find_project
from trainset.simulate.search import RESULTS, simulate

INPUTS = ["searches", "impressions", "clicks", "items", "actions"]
KEY = ["search_id", "item_id"]


def compute_ndcg(relevance: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The NDCG of each search that has a relevant result. The arguments have a row for each search."""
    gains, discounts = 2.0**relevance - 1, 1 / np.log2(np.arange(RESULTS) + 2)
    actual = np.take_along_axis(gains, np.argsort(-scores), axis=1) @ discounts
    ideal = np.sort(gains)[:, ::-1] @ discounts
    return actual[ideal > 0] / ideal[ideal > 0]


def measure_methods(directory: Path, tables: dict[str, pa.Table]) -> tuple[dict[str, np.ndarray], float]:
    """The test NDCG of each method by search, and the largest relative error of the estimated propensities."""
    truth = tables["relevance"].to_pandas().astype(dict.fromkeys(KEY, str))
    tables = tables | {"impressions": tables["impressions"].append_column("truth", tables["relevance"]["propensity"])}
    for name in INPUTS:
        pyarrow.parquet.write_table(tables[name], directory / f"{name}.parquet")
    variables = {f"trainset_{name}": str(directory / f"{name}.parquet") for name in INPUTS} | {
        "trainset_impressions_extra_columns": ["shown_price"],
        "trainset_search": {"windows": ["30d"], "propensity_weights": True},
    }
    project = scratch.create(directory / "project", variables=variables)
    results: dict[str, np.ndarray] = {}

    def measure(method: str, is_weighted: bool, corrects_position: bool = False) -> float:
        with find_project(project.path).connect() as warehouse:
            layout = read_layout(warehouse, "search_training_set")
            if not is_weighted:
                columns = [column for column in layout.columns if column.name not in ("sample_weight", "propensity")]
                layout = replace(layout, columns=columns, propensity=None)
            report = train(warehouse, layout, lookback="all", corrects_position=corrects_position)
        rows = report.rows.select([*KEY, "split", "position", "propensity"][: 4 + is_weighted]).to_pandas()
        rows["score"] = report.model.predict(report.rows)
        test = rows[rows["split"] == "test"].merge(truth, on=KEY, suffixes=("", "_true")).sort_values(KEY)
        relevance, scores, positions = (
            test[name].to_numpy().reshape(-1, RESULTS) for name in ("relevance", "score", "position")
        )
        results.setdefault("logged order", compute_ndcg(relevance, -positions))
        results[method] = compute_ndcg(relevance, scores)
        return float((test["propensity"] / test["propensity_true"] - 1).abs().max()) if is_weighted else np.nan

    project.dbt("run", "--select", "+search_training_set_columns")
    measure("no correction", is_weighted=False)
    measure("positions to LightGBM", is_weighted=False, corrects_position=True)
    max_error = measure("estimated propensities", is_weighted=True)
    project.set_vars(variables | {"trainset_impressions_columns": {"propensity": "truth"}})
    project.dbt("run", "--select", "stg_search_impressions int_search_propensity_weights search_training_set")
    measure("logged propensities", is_weighted=True)
    return results, max_error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--impressions", type=int, default=100_000)
    parser.add_argument("--engine-bias", type=float, nargs="+", default=[0.0, 4.0])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Engine bias | Method | NDCG | Gain over no correction (95% interval) |\n|---|---|---|---|")
    for engine_bias in arguments.engine_bias:
        tables = simulate(arguments.impressions, seed=arguments.seed, engine_bias=engine_bias, position_bias=1.0)
        with tempfile.TemporaryDirectory() as directory:
            results, max_error = measure_methods(Path(directory), tables)
        for method, ndcg in results.items():
            gain = ndcg - results["no correction"]
            margin = 1.96 * gain.std(ddof=1) / np.sqrt(len(gain))
            print(f"| {engine_bias:g} | {method} | {ndcg.mean():.3f} | {gain.mean():+.3f} ± {margin:.3f} |")
        print(f"The estimated propensities are within {max_error:.0%} of the true ones.", flush=True)


if __name__ == "__main__":
    main()
