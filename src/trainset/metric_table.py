"""The rows of `<model>_metrics` as text, for the command line and the review site."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

type MetricRow = Mapping[str, Any]


def format_metric_table(rows: Sequence[MetricRow]) -> list[list[str]]:
    """A header and a line for each of `rows`. Only the first five columns of the metrics table are required."""
    reference_name = next((row["reference_name"] for row in rows if row.get("reference_name")), None)
    columns = {"model": "model"} | ({"reference": reference_name} if reference_name else {}) | {"trivial": "trivial"}
    lines = [
        [row["evaluated_on"], f"{row['row_count']:,}", row["metric"], *(_format_estimate(row, key) for key in columns)]
        for row in rows
    ]
    return [["", "rows", "metric", *columns.values()], *lines]


def describe_comparison(rows: Sequence[MetricRow]) -> list[str]:
    """For the rows that training did not see, a sentence on whether the model beats the reference."""
    names = {row["evaluated_on"] for row in rows}
    sentences = []
    for row in rows:
        is_shown = row["evaluated_on"] in ("latest cutoff", "test" if "test" in names else "validation")
        is_headline = row["metric"] in ("AUC", "R²", "MRR") or row["metric"].startswith("NDCG")
        if is_shown and is_headline and _is_defined(row.get("difference")):
            subject = (
                "the latest cutoff" if row["evaluated_on"] == "latest cutoff" else f"the {row['evaluated_on']} rows"
            )
            difference = f"{row['metric']} {_format_estimate(row, 'difference', '+')}"
            sentences.append(f"On {subject}, the model {_describe_outcome(row)}: {difference}.")
    return sentences


def _describe_outcome(row: MetricRow) -> str:
    name = row["reference_name"]
    reference = f"the {name}" if name == "logged order" else f"the {name} model"
    direction = "below" if row["difference"] < 0 else "above" if row["difference"] > 0 else "level with"
    if not _is_defined(row["difference_low"]):
        return f"is {direction} {reference}, on too little data for an interval"
    if row["difference_high"] < 0:
        return f"loses to {reference}"
    if row["difference_low"] > 0:
        return f"beats {reference}"
    return f"is {direction} {reference}, within noise"


def _format_estimate(row: MetricRow, key: str, sign: str = "") -> str:
    value, low, high = row.get(key), row.get(f"{key}_low"), row.get(f"{key}_high")
    if value is None or math.isnan(value):
        return "undefined"
    # The metrics of a rare label can be far below 0.001.
    number_format = f"{sign}.5f" if 1e-5 <= abs(value) < 0.01 and not sign else f"{sign}z.3f"
    interval = f" ({low:{number_format}} to {high:{number_format}})" if _is_defined(low) else ""
    return f"{value:{number_format}}{interval}"


def _is_defined(value: float | None) -> bool:
    return value is not None and not math.isnan(value)
