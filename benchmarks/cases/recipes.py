"""Recipes, fitted and applied, on a simulated table of samples."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import shapes
from benchmarks.case import Case, Peer, equal_on

CATEGORIES = [100, 1_000, 10_000, 100_000]


def table(keys: int = 0, amounts: int = 0, measures: int = 0, kinds: int = 0):
    """Makes a table with that many ids of categories, positive numbers, numbers with nulls, and short texts."""

    def make(directory: Path, rows: int, shape: str) -> None:
        rng = np.random.default_rng(0)
        columns = {"id": np.arange(rows), "label": (rng.random(rows) < 0.2).astype(np.int32)}
        columns |= {f"key_{i}": shapes.keys(rng, rows, CATEGORIES[i], shape) for i in range(keys)}
        columns |= {f"amount_{i}": rng.lognormal(size=rows) for i in range(amounts)}
        for i in range(measures):
            columns[f"measure_{i}"] = pl.Series(np.where(rng.random(rows) < 0.05, np.nan, rng.normal(size=rows)))
        columns |= {f"kind_{i}": pl.Series(list("abcde")).gather(rng.integers(5, size=rows)) for i in range(kinds)}
        is_training = pl.Series(rng.random(rows) < 0.8)
        pl.DataFrame(columns).fill_nan(None).with_columns(
            split=pl.when(is_training).then(pl.lit("train")).otherwise(pl.lit("test")),
            fold=pl.when(is_training).then(pl.Series(rng.integers(5, size=rows, dtype=np.int32))),
        ).write_parquet(directory / "rows.parquet")

    return make


def case(name: str, rows: int, make, steps: Sequence[str], peer=None, tolerance=1e-9, scoring=False) -> Case:
    """In `steps`, KEYS, AMOUNTS, MEASURES and KINDS stand for those columns."""
    listed = ", ".join(f"trainset.{step}" for step in steps)
    for prefix in ("key", "amount", "measure", "kind"):
        listed = listed.replace(f"{prefix.upper()}S", f"trainset.all_columns('{prefix}_*')")
    recipe = f"trainset.recipe([{listed}], target='label')"
    models = {
        "state": f"{{{{ trainset.fit({recipe}, ref('rows')) }}}}",
        "applied": f"{{{{ trainset.apply({recipe}, ref('rows'), ref('state'), scoring={scoring}) }}}}",
    }
    peers = [Peer("scikit-learn", f"sklearn_recipes:{peer}")] if peer else []
    return Case(name, rows, make, models, peers, equal_on("id", tolerance=tolerance))


WIDE = table(keys=4, amounts=4, measures=8, kinds=4)
MIXED = [
    "bin_quantile(AMOUNTS, 10)",
    "one_hot(KINDS)",
    "target_encode(KEYS)",
    "impute(MEASURES, 'median')",
    "standardize(MEASURES)",
]
OTHER_NUMBER_STEPS = [
    "drop_outliers('amount_0')",
    "flag_missing('measure_0')",
    "flag_outliers('measure_0', deviations=3)",
    "product(['amount_0', 'amount_1'])",
    "quotient('amount_0', 'amount_1')",
    "min_max('measure_0', by='key_1')",
    "robust_scale('measure_1', by='key_1')",
    "clip('measure_2', iqr=1.5)",
    "log1p('amount_0')",
    "bin_width('amount_1')",
    "bin_log('amount_2')",
    "bin_edges('amount_3', [1, 2, 5])",
]
OTHER_CATEGORY_STEPS = [
    "cross(['kind_0', 'kind_1'])",
    "map_values('kind_0', {'a': 'b'})",
    "binary_encode('kind_1')",
    "hash_encode('kind_2', 8)",
    "drop('kind_3')",
    "woe_encode('key_0', suffix='_woe')",
    "odds_ratio_encode('key_0')",
    "ordinal_encode('key_1')",
    "group_rare('key_2')",
    "count_encode('key_3')",
]

CASES = [
    case("target_encode", 5_000_000, table(keys=4), ["target_encode(KEYS)"], "target_encode"),
    case("gauss_rank", 5_000_000, table(amounts=4), ["gauss_rank(AMOUNTS)"], "gauss_rank", 1e-6),
    case("mixed_recipe", 5_000_000, WIDE, MIXED, "mixed"),
    # The fit is timed too, so rows over time is a floor for the speed of a frozen recipe.
    case("recipe_scoring", 1_000_000, WIDE, MIXED, scoring=True),
    # So few rows that the time is that of compiling.
    case("recipe_300_columns", 1_000, table(amounts=100, measures=180, kinds=20), MIXED),
    case("gauss_rank_300_columns", 2_000, table(amounts=300), ["gauss_rank(AMOUNTS)"]),
    case("recipe_number_steps", 1_000_000, WIDE, OTHER_NUMBER_STEPS),
    case("recipe_category_steps", 1_000_000, WIDE, OTHER_CATEGORY_STEPS),
]
