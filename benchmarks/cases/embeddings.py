"""`trainset embed` on simulated titles, and the step `pca` on simulated vectors."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from benchmarks.case import Case, Peer, equal_on

COMMAND = ["embed", "items", "--key", "id", "--column", "title"]
WORDS = ["red", "blue", "vintage", "wooden", "small", "heart", "garden", "lamp", "mug", "bag", "candle", "box"]
RECIPE = "trainset.recipe([trainset.pca('vector', 8)], id='id')"
PCA_MODELS = {
    "state": f"{{{{ trainset.fit({RECIPE}, ref('data')) }}}}",
    "features": f"{{{{ trainset.apply({RECIPE}, ref('data'), ref('state')) }}}}",
}


def make_titles(directory: Path, rows: int, shape: str) -> None:
    """Every title is distinct, so deduplication gains nothing."""
    rng = np.random.default_rng(0)
    titles = [" ".join([*rng.choice(WORDS, rng.integers(2, 12)), str(index)]) for index in range(rows)]
    pl.DataFrame({"title": titles}).with_row_index("id").write_parquet(directory / "data.parquet")


def make_vectors(directory: Path, rows: int, shape: str) -> None:
    """`shape` is the length of a vector. Variances fall by a power law, as those of sentence embeddings do."""
    rng, length = np.random.default_rng(0), int(shape)
    rotation = np.linalg.qr(rng.normal(size=(length, length))).Q
    vectors = (rng.normal(size=(rows, length)) / np.arange(1, length + 1) ** 0.4) @ rotation
    columns = {"vector": vectors.astype(np.float32), "split": rng.choice(["train", "test"], rows, p=[0.8, 0.2])}
    pl.DataFrame(columns).with_row_index("id").write_parquet(directory / "data.parquet")


def check_embeddings(connection: duckdb.DuckDBPyConnection) -> None:
    ours, theirs = (
        np.stack(connection.sql(f"select title_embedding from {side} order by id").fetchnumpy()["title_embedding"])
        for side in ("ours", "theirs")
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


CASES = [
    Case(
        "pca",
        20_000,
        make_vectors,
        PCA_MODELS,
        [Peer("scikit-learn", "sklearn_pca:reduce_vectors")],
        equal_on("id"),
        ["384", "768"],
    )
]
if find_spec("sentence_transformers"):  # an extra that `make bench` does not install
    FIRST_RUN = Case(
        "embed",
        3_000,
        make_titles,
        {"items": "select * from {{ ref('data') }}"},
        [Peer("sentence-transformers", "sentence_embeddings:encode_titles")],
        check_embeddings,
        result="items_embeddings",
        command=COMMAND,
    )
    CASES += [FIRST_RUN, replace(FIRST_RUN, name="embed_unchanged", setup_command=COMMAND)]
