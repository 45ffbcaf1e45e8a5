"""scikit-learn's vectorisers: each text is read once, and the sparse result goes to Arrow with no loop."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer


def _vectorise(inputs: Path, vectoriser: Any) -> tuple[pa.Table, Any]:
    data = pq.read_table(inputs / "data.parquet")
    train, others = data.filter(pc.field("split") == "train"), data.filter(pc.field("split") != "train")
    parts = [vectoriser.fit_transform(train["text"].to_pylist()), vectoriser.transform(others["text"].to_pylist())]
    return pa.concat_tables([train, others]).drop_columns("text"), sparse.vstack(parts, format="csr")


def tfidf(inputs: Path, output: Path) -> None:
    table, matrix = _vectorise(inputs, TfidfVectorizer())
    for name, values in {"text_indices": matrix.indices, "text_values": matrix.data}.items():
        table = table.append_column(name, pa.ListArray.from_arrays(matrix.indptr, values))
    pq.write_table(table, output)


def counts(inputs: Path, output: Path) -> None:
    vectoriser = CountVectorizer(min_df=5, max_features=100, dtype="int32")
    table, matrix = _vectorise(inputs, vectoriser)
    for word, values in zip(vectoriser.get_feature_names_out(), matrix.toarray(order="F").T, strict=True):
        table = table.append_column(f"text_{word}", pa.array(values))
    pq.write_table(table, output)
