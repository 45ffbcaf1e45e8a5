"""Bins learnt from the label, and the selection of columns, on simulated training rows."""

from collections.abc import Callable, Sequence
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from benchmarks import shapes
from benchmarks.case import Case, Check, Peer

FEATURES = "trainset.numeric_columns('x*')"


def write(directory: Path, features: np.ndarray, log_odds: np.ndarray, rng: np.random.Generator) -> None:
    rows = len(log_odds)
    pl.DataFrame({f"x{i}": values for i, values in enumerate(features)}).with_columns(
        id=np.arange(rows),
        shop=shapes.keys(rng, rows, 5000, "skewed"),
        seen_at=shapes.times(rng, rows, "skewed"),
        label=(rng.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(np.int32),
        split=pl.lit("train"),
        fold=np.arange(rows) % 5,
    ).write_parquet(directory / "training.parquet")


def make_curves(directory: Path, rows: int, shape: str) -> None:
    """Ten columns, whose effects are straight, bent, stepped or waving. Some are skewed or have ties."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(10, rows))
    effects = [x[0], -x[1] / 2, x[2] ** 2 / 2, np.sin(3 * x[3]), x[4] > 1, abs(x[5]), np.tanh(2 * x[6]), *x[7:] / 3]
    x[1], x[8], x[9] = np.exp(2 * x[1]), np.round(3 * x[8]), np.maximum(x[9], 0)
    write(directory, x, np.sum(effects, axis=0) / 2 - 3, rng)


def make_wide(directory: Path, rows: int, shape: str) -> None:
    """500 columns: 50 families of more and less alike ones, as feature synthesis makes them."""
    rng = np.random.default_rng(0)
    x = np.repeat(rng.normal(size=(50, rows)), 10, axis=0)
    x += rng.normal(size=x.shape) * rng.uniform(0, 0.6, (500, 1))
    write(directory, x, x[::100].sum(axis=0) - 2, rng)


def make_synthesized(directory: Path, rows: int, shape: str) -> None:
    """1,900 columns with long names, as feature synthesis makes them: counts, amounts with nulls, and constants."""
    rng = np.random.default_rng(0)
    make_curves(directory, rows, shape)
    columns = {}
    for family in range(190):
        counts = np.cumsum(rng.poisson(rng.gamma(1, 0.5, rows), (5, rows)), axis=0)
        amounts = np.where(counts > 0, counts * rng.lognormal(size=rows) * (family % 10 > 0), np.nan)
        for window, count, amount in zip(("1d", "7d", "30d", "90d", "all"), counts, amounts, strict=True):
            columns[f"orders__lines_{family}__count__{window}"] = pl.Series(count)
            columns[f"orders__lines_{family}__sum_amount__{window}"] = pl.Series(amount, nan_to_null=True)
    file = directory / "training.parquet"
    pl.read_parquet(file).with_columns(**columns).write_parquet(file)


def information_value(connection: duckdb.DuckDBPyConnection, side: str, column: str) -> float:
    counts = np.array(connection.sql(f"select sum(label), sum(1 - label) from {side} group by {column}").fetchall())
    p, q = (counts / counts.sum(axis=0)).T
    return float(np.sum((p - q) * np.log(p / q)))


def keeps_the_information(connection: duckdb.DuckDBPyConnection) -> None:
    for column in (f"x{i}" for i in range(10)):
        ours, theirs = (information_value(connection, side, column) for side in ("ours", "theirs"))
        if ours < 0.98 * theirs:
            raise AssertionError(f"{column} has an information value of {ours}, against {theirs}")


def same_columns(connection: duckdb.DuckDBPyConnection) -> None:
    np.testing.assert_array_equal(connection.table("ours").columns, connection.table("theirs").columns)


def case(
    name: str,
    rows: int,
    make: Callable[[Path, int, str], None],
    steps: str,
    peers: Sequence[Peer] = (),
    check: Check | None = None,
) -> Case:
    """`steps` is a Jinja list."""
    recipe = f"trainset.recipe({steps}, target='label', id=['id', 'shop'])"
    models = {
        "state": f"{{{{ trainset.fit({recipe}, ref('training')) }}}}",
        "features": f"{{{{ trainset.apply({recipe}, ref('training'), ref('state')) }}}}",
    }
    return Case(name, rows, make, models, peers, check)


CASES = [
    case(
        "bin_tree",
        1_000_000,
        make_curves,
        f"[trainset.bin_tree({FEATURES})]",
        [Peer("optbinning", "optbinning_bins:bins", requirements=["optbinning", "scikit-learn<1.8", "pyarrow"])],
        keeps_the_information,
    ),
    case("bin_chimerge", 1_000_000, make_curves, f"[trainset.bin_chimerge({FEATURES})]"),
    case("group_by_target", 1_000_000, make_curves, "[trainset.group_by_target('shop')]"),
    case(
        "drop_correlated",
        100_000,
        make_wide,
        "[trainset.drop_correlated()]",
        [Peer("NumPy", "numpy_selection:drop_correlated")],
        same_columns,
    ),
    case(
        "select_columns",
        100_000,
        make_wide,
        "[trainset.drop_sparse(), trainset.drop_constant(), trainset.drop_drifting(time='seen_at'),"
        " trainset.keep_top(k=200), trainset.keep_top(k=50, method='information_value')]",
    ),
    case("selection_steps", 5_000, make_synthesized, "trainset.selection_steps(k=100, time='seen_at')"),
]
