"""A vector for each text or image of a column. A value whose vector is stored is not encoded again."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainset.errors import TrainsetError
from trainset.learn import encoding, tables
from trainset.learn.encoders import Encoder
from trainset.learn.tables import Names
from trainset.learn.vectors import Vectors, build_vector_column, read_vectors
from trainset.warehouse import Warehouse

SUFFIXES = ("_embedding", "_fingerprint")

type VectorsByFingerprint = dict[str, NDArray[np.float32]]


def embed(
    warehouse: Warehouse,
    model: str,
    key: Names,
    column: str,
    encoder: str | None = None,
    kind: str | None = None,
    output: str | None = None,
    report: Callable[[str], None] = lambda message: None,
) -> pa.Table:
    """Writes and returns `<model>_embeddings`: the key, `<column>_embedding` and `<column>_fingerprint`.

    The table keeps the vectors of the model's other columns. `kind` says whether `column` holds "text" or "image"
    paths. `report` is called with each line of a summary.
    """
    key, output = tables.find_columns(warehouse, model, key), output or f"{model}_embeddings"
    tables.check_output(warehouse, output, model)
    warehouse.check_writable(output)
    [column] = tables.find_columns(warehouse, model, column)
    rows = tables.read_rows(warehouse, model, key, [column])
    values = encoding.read_values(rows[column], column, partial(tables.describe_row, rows, key))
    chosen_encoder = encoding.choose_encoder(values, encoder, kind, report)
    fingerprints = encoding.compute_fingerprints(values, chosen_encoder)

    vector_column, fingerprint_column = (column + suffix for suffix in SUFFIXES)
    stored = warehouse.read(f"select * from {warehouse.locate(output)}") if warehouse.exists(output) else pa.table({})
    columns = _align_stored_columns(stored, rows, key, output, [vector_column, fingerprint_column])
    vectors = _index_stored_vectors(stored, vector_column, fingerprint_column)
    checkpoint_name = hashlib.sha256(f"{warehouse.locate(model)} {column}".encode()).hexdigest()[:16]
    checkpoint_file = Path(warehouse.config.project_target_path, "embed", f"{checkpoint_name}.sqlite")
    encoded_count = _encode_missing(values, fingerprints, chosen_encoder, vectors, checkpoint_file)

    matrix = np.stack([vectors[name] for name in fingerprints]) if fingerprints else np.empty((0, 0), np.float32)
    columns[vector_column] = build_vector_column(Vectors(matrix, values.indexes))
    columns[fingerprint_column] = pa.array(fingerprints, pa.string()).take(
        pa.array(values.indexes, mask=values.indexes < 0)
    )
    result = pa.table(columns)
    warehouse.write(output, result)
    checkpoint_file.unlink()
    report(
        f"Encoded {encoded_count:,} distinct values with {chosen_encoder.name}, "
        f"and reused {len(set(fingerprints)) - encoded_count:,} stored vectors."
    )
    report(f"Wrote {output}: {len(rows):,} rows, {(values.indexes < 0).sum():,} of them with no {column} to encode.")
    return result


def _align_stored_columns(
    stored: pa.Table, rows: pa.Table, key: Sequence[str], output: str, new_columns: Sequence[str]
) -> dict[str, Any]:
    """The columns of the result, in order: the key, None for `new_columns`, and the others of `stored` by key."""
    vector_columns = [name for name in stored.column_names if name.endswith(SUFFIXES) and name not in key]
    # A stable order lets PostgreSQL refill the table under the views that read it.
    names = [name for name in new_columns if name not in vector_columns] + vector_columns
    columns = {name: rows[name] for name in key} | dict.fromkeys(names)
    if other_columns := [name for name in vector_columns if name not in new_columns]:
        if set(stored.column_names) != {*key, *vector_columns}:
            raise TrainsetError(f"{output} holds {other_columns[0]} by another key. Pass that --key, or an --output.")
        stored_keys, keys = (zip(*table.select(key).to_pydict().values(), strict=True) for table in (stored, rows))
        stored_indexes = {row_key: index for index, row_key in enumerate(stored_keys)}
        indexes = pa.array(map(stored_indexes.get, keys), pa.int64())
        columns |= {name: stored[name].take(indexes) for name in other_columns}
    return columns


def _index_stored_vectors(stored: pa.Table, vector_column: str, fingerprint_column: str) -> VectorsByFingerprint:
    if not {vector_column, fingerprint_column} <= set(stored.column_names):
        return {}
    describe_row = partial(tables.describe_row, stored, stored.column_names[:1])
    vectors = read_vectors(stored[vector_column], vector_column, describe_row)
    matrix = vectors.matrix.astype(np.float32, copy=False)
    pairs = zip(stored[fingerprint_column].to_pylist(), vectors.indexes, strict=True)
    return {fingerprint: matrix[index] for fingerprint, index in pairs if index >= 0}


def _encode_missing(
    values: encoding.ColumnValues,
    fingerprints: Sequence[str],
    encoder: Encoder,
    vectors: VectorsByFingerprint,
    checkpoint_file: Path,
) -> int:
    """Adds the missing `fingerprints` to `vectors`, and returns how many it encoded.

    Each batch is committed to `checkpoint_file`, from which the next run resumes if this one does not finish.
    """
    checkpoint_file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(checkpoint_file)) as checkpoint:
        checkpoint.execute("create table if not exists vectors (fingerprint text, vector blob)")
        for fingerprint, vector in checkpoint.execute("select fingerprint, vector from vectors"):
            vectors[fingerprint] = np.frombuffer(vector, np.float32)
        missing = {name: index for index, name in enumerate(fingerprints) if name not in vectors}
        for indexes, matrix in encoding.encode_values(values, list(missing.values()), encoder):
            batch = {fingerprints[index]: vector for index, vector in zip(indexes, matrix, strict=True)}
            with checkpoint:
                checkpoint.executemany(
                    "insert into vectors values (?, ?)", [(name, vector.tobytes()) for name, vector in batch.items()]
                )
            vectors |= batch
    return len(missing)
