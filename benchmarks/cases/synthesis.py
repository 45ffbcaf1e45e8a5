"""Features across the tables of a simulated shop. A case's rows are order lines: 50 for each customer."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.case import Case, Peer, equal_on
from trainset.simulate.shop import simulate

FEATURETOOLS = ["featuretools", "pandas<3", "setuptools<81", "pyarrow"]
MACROS = """
{% macro shop(whole=true) %}
    {% set entities = [
        trainset.entity('customers', ref('customers'), 'customer_id', ignore=[] if whole else ['country']),
        trainset.entity('orders', ref('orders'), 'order_id', 'ordered_at'),
        trainset.entity('lines', ref('lines'), 'line_id'),
        trainset.entity('reviews', ref('reviews'), 'review_id', 'written_at'),
    ] %}
    {% set links = [
        trainset.link('orders.customer_id', 'customers'),
        trainset.link('lines.order_id', 'orders'),
        trainset.link('reviews.customer_id', 'customers'),
    ] %}
    {{ return(trainset.entity_set(entities if whole else entities[:3], links if whole else links[:2])) }}
{% endmacro %}
"""
SAMPLES = "target='customers', spine=ref('samples'), as_of='cutoff_at', windows=['30d', 'all']"
PLAIN = "aggregates=['count', 'sum', 'mean', 'min', 'max', 'stddev', 'count_distinct'], transforms=[]"


def make(directory: Path, rows: int, shape: str) -> None:
    """own_cutoffs: no two samples share a cutoff. hot: also, one customer has a tenth of the orders and samples."""
    tables = {name: pl.DataFrame(table) for name, table in simulate(max(rows // 50, 20)).items()}
    if shape != "shared_cutoffs":
        earlier = np.random.default_rng(0).integers(30 * 86400 * 10**6, size=len(tables["samples"]))
        own = pl.col("cutoff_at").dt.cast_time_unit("us") - pl.Series(earlier).cast(pl.Duration("us"))
        tables["samples"] = tables["samples"].with_columns(own)
    if shape == "hot":
        for name in ("orders", "samples"):
            owner = pl.when(pl.int_range(pl.len()) % 10 == 0).then(0).otherwise("customer_id")
            tables[name] = tables[name].with_columns(customer_id=owner)
    for name, table in tables.items():
        table.write_parquet(directory / f"{name}.parquet")


def model(macro: str, *arguments: str) -> str:
    return "{{ trainset." + macro + "(" + ", ".join(arguments) + ") }}"


CASES = [
    Case(
        "synthesis",
        1_000_000,
        make,
        {"features": model("synthesize", "shop(false)", SAMPLES, PLAIN)},
        [Peer("Featuretools", "featuretools_shop:shop", requirements=FEATURETOOLS)],
        equal_on("customer_id", "cutoff_at", tolerance=1e-7),
        ("shared_cutoffs",),
        macros=MACROS,
    ),
    # Featuretools makes a pass for each different cutoff, so it sits these out.
    Case(
        "synthesis_own_cutoffs",
        1_000_000,
        make,
        {"features": model("synthesize", "shop(false)", SAMPLES, PLAIN)},
        shapes=("own_cutoffs", "hot"),
        macros=MACROS,
    ),
    Case(
        "synthesis_defaults",
        1_000_000,
        make,
        {
            "plan": model("synthesis_plan", "shop()", SAMPLES),
            "features": model("synthesize", "shop()", SAMPLES, "plan=ref('plan')"),
        },
        shapes=("shared_cutoffs", "hot"),
        macros=MACROS,
    ),
]
