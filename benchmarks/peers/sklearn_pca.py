from pathlib import Path

import polars as pl
from sklearn.decomposition import PCA


def reduce_vectors(inputs: Path, output: Path) -> None:
    data = pl.read_parquet(inputs / "data.parquet")
    vectors = data["vector"].to_numpy().astype(float)
    pca = PCA(8, svd_solver="covariance_eigh").fit(vectors[(data["split"] == "train").to_numpy()])
    components = pl.DataFrame(pca.transform(vectors), [f"vector_pc{number}" for number in range(1, 9)])
    data.select("id", "split").hstack(components).write_parquet(output)
