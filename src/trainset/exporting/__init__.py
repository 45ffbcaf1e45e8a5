"""Streams a training set to files, a directory for each split, and replaces only its own earlier files."""

import json
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from trainset.categories import encode_categories
from trainset.errors import TrainsetError
from trainset.exporting.formats import DATA_FILES, list_split_files, write_split
from trainset.layout import Layout, is_number_or_boolean
from trainset.loading import UNSPLIT, count_split_rows, render_number, select
from trainset.progress import progress
from trainset.warehouse import Warehouse

MANIFEST_FILE = "columns.json"
UNLABELLED = "unlabelled"
SPLIT_NAME = re.compile(r"[\w -]+")
CELLS_PER_BATCH = 4_000_000


def export(warehouse: Warehouse, layout: Layout, directory: Path, format: str = "parquet") -> dict[str | None, int]:
    """Returns the row count of each split's directory, and under None that of the rows with no split.

    An earlier export in `directory` is replaced only once the new one is complete.
    """
    _check_layout(layout, format)
    parts, sizes = _plan_parts(warehouse, layout, format)
    file_names = list_split_files(format, bool(layout.group), bool(layout.uncorrected_position))
    files = [Path(name, file) for name in parts for file in file_names]
    previous_files = _list_exported_files(directory)
    _check_destination(directory, files, previous_files)
    manifest: dict[str, Any] = {"model": layout.model, "format": format, "splits": {n: sizes[n] for n in parts}}
    for key in ("label", "weight", "group", "ids", "features", "categories"):
        manifest[key] = getattr(layout, key)
    manifest["position"] = layout.uncorrected_position

    directory.mkdir(parents=True, exist_ok=True)
    batch_rows = max(CELLS_PER_BATCH // len(layout.columns), 2048)
    with (
        tempfile.TemporaryDirectory(dir=directory, prefix=".") as staging_directory,
        progress(None, "Exporting", sum(manifest["splits"].values()), "row") as bar,
    ):
        staging = Path(staging_directory)
        for name, query in parts.items():
            (staging / name).mkdir()
            write_split(
                _encode_stream(warehouse.stream(query, batch_rows), layout, bar), layout, staging / name, format
            )
        (staging / MANIFEST_FILE).write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")
        _replace_files(staging, directory, files, previous_files or [])
    return sizes


def _check_layout(layout: Layout, format: str) -> None:
    layout.check_has_features()
    if format != "libsvm":
        return
    layout.check_features_are_scalar()
    if layout.label and not is_number_or_boolean(layout.kind(layout.label)):
        raise TrainsetError(
            f"LibSVM needs a numeric label, and {layout.label} has the type {layout.kind(layout.label)}. "
            "Encode it, or pass --format parquet."
        )


def _plan_parts(warehouse: Warehouse, layout: Layout, format: str) -> tuple[dict[str, str], dict[str | None, int]]:
    """The query for each directory, and the result of `export`."""
    sizes = count_split_rows(warehouse, layout)
    for name in sizes:
        if name is not None and not (isinstance(name, str) and SPLIT_NAME.fullmatch(name)):
            raise TrainsetError(f"the split {name!r} cannot name a directory. Use letters, digits, - and _.")
    parts: dict[str, tuple[Layout, str]] = {name: (layout, name) for name in sizes if name is not None}
    if format == "libsvm" and layout.label:
        # LibSVM has no null label, and LightGBM would train on such a row as if its label were 0.
        label = warehouse.sql("double", render_number(warehouse, layout, layout.label))
        has_label = f"coalesce({warehouse.sql('is_finite', label)}, false)"
        labelled, unlabelled = (
            replace(layout, relation=f"(select * from {layout.relation} where {condition}) as filtered")
            for condition in (has_label, f"not {has_label}")
        )
        for name, row_count in count_split_rows(warehouse, unlabelled).items():
            if name is None or not row_count:
                continue
            part_name = UNLABELLED if name == UNSPLIT else f"{name}_{UNLABELLED}"
            if part_name in sizes:
                raise TrainsetError(f"{part_name} names both a split and the unlabelled rows of {name}. Rename it.")
            parts |= {name: (labelled, name), part_name: (unlabelled, name)}
            sizes |= {name: sizes[name] - row_count, part_name: row_count}
            if not sizes[name]:
                del parts[name], sizes[name]
    return {name: select(warehouse, *part, in_order=False) for name, part in parts.items()}, sizes


def _list_exported_files(directory: Path) -> list[Path] | None:
    """The files of the export in `directory`, relative to it. None if it has no manifest that `export` wrote."""
    try:
        manifest = json.loads((directory / MANIFEST_FILE).read_bytes())
    except FileNotFoundError, IsADirectoryError, ValueError:
        return None
    if not isinstance(manifest, dict) or not manifest.keys() >= {"model", "splits", "group", "ids", "features"}:
        return None
    files = []
    for name in filter(SPLIT_NAME.fullmatch, manifest["splits"]):
        if format := manifest.get("format") or _detect_format(directory / name):
            file_names = list_split_files(format, bool(manifest["group"]), bool(manifest.get("position")))
            files += [Path(name, file) for file in file_names]
    return files


def _detect_format(split_directory: Path) -> str | None:
    """For a manifest of version 0.1.0, which names none: the only format whose files are all present."""
    formats = [
        format
        for format in DATA_FILES
        if all((split_directory / file).exists() for file in list_split_files(format, is_grouped=False))
    ]
    return formats[0] if len(formats) == 1 else None


def _check_destination(directory: Path, files: list[Path], previous_files: list[Path] | None) -> None:
    split_directories = sorted({file.parent for file in files})
    if previous_files is None:
        conflicts = [Path(MANIFEST_FILE), *split_directories]
    else:
        conflicts = [path for path in split_directories if not (directory / path).is_dir()]
        conflicts += [file for file in files if file not in previous_files]
    for path in conflicts:
        if (directory / path).exists(follow_symlinks=False):
            raise TrainsetError(
                f"{directory / path} exists and is not from an export. Move it, or pass another directory to --output."
            )


def _replace_files(staging: Path, directory: Path, files: list[Path], previous_files: list[Path]) -> None:
    """The manifest moves between the deletions and the additions, so an interrupted run orphans no file."""
    for file in previous_files:
        (directory / file).unlink(missing_ok=True)
    for path in {directory / file.parent for file in previous_files}:
        if path.is_dir(follow_symlinks=False) and not any(path.iterdir()):
            path.rmdir()
    for file in [Path(MANIFEST_FILE), *files]:
        (directory / file).parent.mkdir(exist_ok=True)
        (staging / file).move(directory / file)


def _encode_stream(reader: pa.RecordBatchReader, layout: Layout, bar: Any) -> pa.RecordBatchReader:
    """Codes the categories, and prefetches the next batch while the current one is being written."""

    def prefetch_batches() -> Iterator[pa.RecordBatch]:
        batches = iter(reader)
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(next, batches, None)
            while (batch := future.result()) is not None:
                future = pool.submit(next, batches, None)
                yield encode_categories(batch, layout.categories)
                bar.update(len(batch))

    schema = encode_categories(reader.schema.empty_table(), layout.categories).schema
    return pa.RecordBatchReader.from_batches(schema, prefetch_batches())
