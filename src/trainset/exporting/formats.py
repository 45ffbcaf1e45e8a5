"""Writes the files of one split, as Parquet or LibSVM."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from trainset.errors import TrainsetError
from trainset.layout import Layout
from trainset.loading import compute_group_sizes, convert_positions

DATA_FILES = {"parquet": "features.parquet", "libsvm": "data.libsvm"}
LABELS_FILE = "labels.parquet"


def list_split_files(format: str, is_grouped: bool, has_positions: bool = False) -> list[str]:
    """The names of the files that `write_split` creates."""
    suffixes = ["", *[".weight"] * (format == "libsvm"), *[".query"] * is_grouped, *[".position"] * has_positions]
    return [LABELS_FILE, *(DATA_FILES[format] + suffix for suffix in suffixes)]


def write_split(reader: pa.RecordBatchReader, layout: Layout, directory: Path, format: str) -> None:
    features, data_file = layout.features, directory / DATA_FILES[format]
    labels_schema = pa.schema([field for field in reader.schema if field.name not in features])
    group_chunks, position_chunks = [], []

    def write_labels() -> Iterator[pa.RecordBatch]:
        """Yields each batch once its other columns are written."""
        with _open_parquet_writer(directory / LABELS_FILE, labels_schema) as writer:
            for batch in reader:
                writer.write_batch(batch.select(labels_schema.names))
                if layout.group:
                    group_chunks.append(batch[layout.group])
                if layout.uncorrected_position:
                    position_chunks.append(pa.array(convert_positions(batch[layout.uncorrected_position])))
                yield batch

    if format == "parquet":
        with _open_parquet_writer(data_file, pa.schema([reader.schema.field(name) for name in features])) as writer:
            for batch in write_labels():
                writer.write_batch(batch.select(features))
    else:
        _write_libsvm(write_labels(), layout, data_file)
    if layout.group:
        np.savetxt(f"{data_file}.query", compute_group_sizes(group_chunks), fmt="%d")
    if layout.uncorrected_position:
        with open(f"{data_file}.position", "wb") as position_file:
            position_file.writelines(_join_lines([_format_numbers(chunk)]) for chunk in position_chunks)


def _open_parquet_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    # Floats seldom repeat, so dictionary encoding costs time on them and saves nothing.
    dictionary_columns = [field.name for field in schema if not pa.types.is_floating(field.type)]
    return pq.ParquetWriter(path, schema, use_dictionary=dictionary_columns, write_statistics=False)


def _write_libsvm(batches: Iterable[pa.RecordBatch], layout: Layout, path: Path) -> None:
    """Zeros and nulls are both explicit: LightGBM reads an absent value as zero, and XGBoost as missing."""
    with path.open("wb") as data_file, open(f"{path}.weight", "wb") as weight_file:
        for batch in batches:
            labels = batch[layout.label] if layout.label else pa.repeat(0, len(batch))
            labels = pc.if_else(pc.is_finite(labels), labels, None)  # an unlabelled row gets 0
            weights = batch[layout.weight] if layout.weight else pa.repeat(1, len(batch))
            if pc.any(weights.is_null(nan_is_null=True)).as_py():
                raise TrainsetError(f"{layout.weight} holds a null weight, which LibSVM cannot. Give every row one.")
            pieces = [_format_numbers(labels, "0")]
            for index, name in enumerate(layout.features):
                pieces += [f" {index}:", _format_numbers(batch[name])]
            data_file.write(_join_lines(pieces))
            weight_file.write(_join_lines([_format_numbers(weights)]))


def _format_numbers(numbers: pa.Array, null_text: str = "nan") -> pa.Array:
    return numbers.cast(pa.string()).fill_null(null_text)


def _join_lines(pieces: list[Any]) -> pa.Buffer:
    lines = pc.binary_join_element_wise(*pieces, "\n", "")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines), min_count=0).as_py()]
