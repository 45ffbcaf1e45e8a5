"""Text and time steps, fitted and applied, on simulated texts whose words follow a power law."""

from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from benchmarks import shapes
from benchmarks.case import Case, Peer, equal_on


def make(directory: Path, rows: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    owner = np.repeat(np.arange(rows), 1 + rng.poisson(30, rows))
    words = pl.DataFrame({"id": owner, "text": "Word" + shapes.keys(rng, len(owner), 20_000, shape).cast(pl.String)})
    words.group_by("id", maintain_order=True).agg(pl.col("text").str.join(" ")).with_columns(
        split=pl.Series(np.where(rng.random(rows) < 0.8, "train", "test"))
    ).write_parquet(directory / "data.parquet")


def make_places(directory: Path, rows: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    places = {"latitude": rng.uniform(-90, 90, rows), "longitude": rng.uniform(-180, 180, rows)}
    table = pl.DataFrame({"id": np.arange(rows), "t": shapes.times(rng, rows, shape, 900), "split": "train", **places})
    table.write_parquet(directory / "data.parquet")


def recipe(steps: str) -> dict[str, str]:
    return {
        "state": f"{{{{ trainset.fit(trainset.recipe([{steps}]), ref('data')) }}}}",
        "applied": f"{{{{ trainset.apply(trainset.recipe([{steps}]), ref('data'), ref('state')) }}}}",
    }


def same_entries(connection: duckdb.DuckDBPyConnection) -> None:
    for side in ("ours", "theirs"):
        entries = f"select id, unnest(text_indices) as word, unnest(text_values) as value from {side}"
        connection.execute(f"create temp table {side}_entries as {entries}")
        connection.execute(f"create or replace temp view {side} as from {side}_entries")
    equal_on("id", "word")(connection)


CASES = [
    Case(
        "tfidf",
        300_000,
        make,
        recipe("trainset.tfidf('text', sparse=true)"),
        [Peer("scikit-learn", "sklearn_text:tfidf")],
        same_entries,
    ),
    Case(
        "bag_of_words",
        300_000,
        make,
        recipe("trainset.bag_of_words('text', min_texts=5, max_words=100)"),
        [Peer("scikit-learn", "sklearn_text:counts")],
        equal_on("id"),
    ),
    Case(
        "token_ids_and_keywords",
        300_000,
        make,
        recipe(
            "trainset.tokenize('text', stop_words='english'), trainset.keywords('text', suffix='_keyword'), "
            "trainset.token_ids('text', length=32)"
        ),
    ),
    Case(
        "date_parts",
        5_000_000,
        make_places,
        recipe("trainset.date_parts('t')"),
        [Peer("Polars", "polars_dates:parts")],
        equal_on("id"),
    ),
    Case("geohash", 5_000_000, make_places, recipe("trainset.geohash('latitude', 'longitude', 7)")),
]
