"""Encodes the distinct values of a column of texts or image paths, for `embed` and `cluster`."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainset.errors import TrainsetError
from trainset.layout import is_text
from trainset.learn import images
from trainset.learn.encoders import DEFAULT_ENCODERS, Encoder
from trainset.progress import progress

BATCH_SIZES = {"text": 256, "image": 16}
KIND_SAMPLE_SIZE = 1000
IMAGE_PATH = re.compile(r"\.(avif|bmp|gif|heic|jpe?g|p[bgp]m|png|svg|tiff?|webp)$", re.IGNORECASE)


@dataclass(frozen=True)
class ColumnValues:
    """The value of row i is `distinct[indexes[i]]`. The index of a null or blank value is -1."""

    column: str
    distinct: list[str]
    indexes: NDArray[np.int64]
    describe_row: Callable[[int], str]

    def describe_value(self, index: int) -> str:
        """The first row that has `distinct[index]`."""
        return self.describe_row(int(self._first_rows[index]))

    @cached_property
    def _first_rows(self) -> NDArray[np.int64]:
        indexes, first_rows = np.unique(self.indexes, return_index=True)
        return first_rows[indexes >= 0]


def read_values(texts: Any, column: str, describe_row: Callable[[int], str]) -> ColumnValues:
    """`texts` is an Arrow column."""
    if not is_text(texts.type):
        raise TrainsetError(f"{column} is of type {texts.type}, and an encoder reads text or image paths.")
    texts = texts.cast(pa.large_string())
    distinct = pc.unique(texts.filter(pc.not_equal(pc.utf8_trim_whitespace(texts), "")))
    indexes = np.asarray(pc.index_in(texts, value_set=distinct).fill_null(-1), np.int64)
    return ColumnValues(column, distinct.to_pylist(), indexes, describe_row)


def choose_encoder(values: ColumnValues, name: str | None, kind: str | None, report: Callable[[str], None]) -> Encoder:
    """The default `kind` is detected from the values, and the default `name` depends on it."""
    if kind not in (None, *DEFAULT_ENCODERS):
        raise TrainsetError(f"kind is {kind!r}. Use 'text' or 'image'.")
    if not kind:
        kind, reason = _detect_kind(values)
        report(f"Reading {values.column} as {kind}s, since {reason}. --kind overrides this.")
    return Encoder(name or DEFAULT_ENCODERS[kind], kind)


def _detect_kind(values: ColumnValues) -> tuple[str, str]:
    """The kind, and the reason. A name like that of an image counts, so that missing files are not read as text."""
    sample = values.distinct[:: len(values.distinct) // KIND_SAMPLE_SIZE + 1]
    existing = {value for value in sample if images.is_image_file(value)}
    path_count = sum(value in existing or bool(IMAGE_PATH.search(value.rstrip())) for value in sample)
    if path_count > len(sample) / 2:
        return "image", "its values are " + ("paths of image files" if existing else "named like image files")
    if existing:
        raise TrainsetError(
            f"{values.column} has paths of image files, such as {min(existing)!r}, but they are only {path_count} of "
            f"the {len(sample)} values that were checked. Pass --kind image or --kind text."
        )
    return "text", "its values are not paths of image files"


def compute_fingerprints(values: ColumnValues, encoder: Encoder) -> list[str]:
    """For each distinct value, a hash of the encoder's version and of the text or the file's bytes."""

    def compute_fingerprint(index: int) -> str:
        value = values.distinct[index]
        if encoder.kind == "image":
            images.check_image_exists(value, values.column, values.describe_value(index))
        content = Path(value).read_bytes() if encoder.kind == "image" else value.encode()
        return hashlib.sha256(f"{encoder.kind} {encoder.version} ".encode() + content).hexdigest()[:32]

    return list(map(compute_fingerprint, progress(range(len(values.distinct)), "Checking", unit=encoder.kind)))


def encode_values(
    values: ColumnValues, indexes: Sequence[int], encoder: Encoder
) -> Iterator[tuple[Sequence[int], NDArray[np.float32]]]:
    """Yields batches of the `indexes` of distinct values, each with its vectors."""

    def load_image(index: int) -> Any:
        return images.load_image(values.distinct[index], values.column, values.describe_value(index))

    if encoder.kind == "text":  # A batch is padded to its longest text.
        indexes = sorted(indexes, key=lambda index: len(values.distinct[index]))
    with progress(None, "Encoding", len(indexes), encoder.kind) as bar, ThreadPoolExecutor() as pool:
        for batch in batched(indexes, BATCH_SIZES[encoder.kind], strict=False):
            inputs = pool.map(load_image, batch) if encoder.kind == "image" else (values.distinct[i] for i in batch)
            yield batch, encoder.encode(list(inputs))
            bar.update(len(batch))
