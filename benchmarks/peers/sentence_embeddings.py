from pathlib import Path

import polars as pl


def encode_titles(inputs: Path, output: Path) -> None:
    # Imported in the timed function, since the time of `trainset embed` includes this import.
    from sentence_transformers import SentenceTransformer

    data = pl.read_parquet(inputs / "data.parquet")
    vectors = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(data["title"].to_list())
    data.select("id", title_embedding=pl.Series(vectors)).write_parquet(output)
