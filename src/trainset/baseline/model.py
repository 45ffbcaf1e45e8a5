"""A trained baseline, and the two files that it is saved in."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pyarrow as pa

from trainset.baseline.reindexing import reindex_booster
from trainset.categories import Categories, encode_category
from trainset.errors import TrainsetError
from trainset.tasks import Numbers, Task

BOOSTER_FILE, METADATA_FILE = "model.txt", "model.json"
HISTORY_DIRECTORY = "history"
REQUIRED_KEYS = {"task", "features", "trained_on", "newest"}


@dataclass(frozen=True)
class Model:
    booster: lightgbm.Booster
    task: Task
    features: list[str]  # the booster's input columns, in order
    trained_on: str
    newest: int | None  # the latest as_of trained on, in microseconds
    categories: Categories = field(default_factory=dict)
    unused_features: list[str] = field(default_factory=list)  # inputs that were excluded from training
    roles: Mapping[str, Any] = field(default_factory=dict)  # the arguments that the set's layout was read with
    seed: int = 0
    corrects_position: bool = True
    horizon: str | None = None  # the label's window
    training_set: Mapping[str, Any] | None = None  # see `record_training_set`
    pseudo_label_count: int = 0  # the training rows that a model labelled

    @property
    def used_features(self) -> list[str]:
        unused = set(self.unused_features)
        return [name for name in self.features if name not in unused]

    def predict(self, rows: pa.Table) -> Numbers:
        """`rows` holds the used features, with categories as text."""
        if not len(rows):
            return np.empty((0, len(self.task.classes)) if self.task.is_multiclass else 0)
        matrix = build_matrix(rows, self.features, self.categories, set(self.unused_features))
        return np.asarray(self.booster.predict(matrix))

    def compute_importance(self) -> dict[str, float]:
        """Each used feature's share of the gain."""
        gain = self.booster.feature_importance("gain")
        shares = dict(zip(self.features, gain / (gain.sum() or 1), strict=True))
        return {name: shares[name] for name in self.used_features}

    def reindex(self, features: list[str], categories: Categories) -> Model:
        """The same model on the input columns `features`, which include the used ones, coded by `categories`."""
        new_indexes, used = {name: index for index, name in enumerate(features)}, set(self.used_features)
        column_map, code_maps = {}, {}
        for index, name in enumerate(self.features):
            if name in used:
                column_map[index] = new_indexes[name]
            if name in used and name in self.categories:
                codes = {value: code for code, value in enumerate(categories[name])}
                code_maps[index] = {old: codes[v] for old, v in enumerate(self.categories[name]) if v in codes}
        return replace(
            self,
            booster=reindex_booster(self.booster, len(features), column_map, code_maps),
            features=features,
            categories={name: categories[name] for name in features if name in categories},
            unused_features=[name for name in features if name not in used],
        )

    def save(self, directory: Path) -> Path | None:
        """Returns the directory that keeps the model that was in `directory`, if that was a different one.

        LightGBM rejects some column names, so they are in the metadata and not in its own file.
        """
        check_save_directory(directory)
        # With this, LightGBM matches the categories of a pandas frame by value.
        self.booster.pandas_categorical = [list(values) for values in self.categories.values()] or None
        booster_text = self.booster.model_to_string()
        metadata = {name: value for name, value in vars(self).items() if name != "booster"}
        metadata |= {"task": vars(self.task), "model_sha256": _hash_text(booster_text)}
        files = {BOOSTER_FILE: booster_text, METADATA_FILE: json.dumps(metadata, indent=2, default=str) + "\n"}
        directory.mkdir(parents=True, exist_ok=True)
        archive = _archive_model(directory, files)
        with tempfile.TemporaryDirectory(dir=directory, prefix=".") as staging_directory:
            for name, text in files.items():
                # LightGBM finds its trees by byte offsets, so line ends are never translated.
                Path(staging_directory, name).write_text(text, encoding="utf-8", newline="\n")
            for name in files:
                Path(staging_directory, name).replace(directory / name)
        return archive


def build_matrix(
    rows: pa.Table, features: Sequence[str], categories: Categories, skipped: Collection[str] = ()
) -> Numbers:
    """Null becomes NaN. The `skipped` columns are 0, and `rows` need not have them."""
    matrix = np.zeros((len(rows), len(features)), order="F")
    for index, name in enumerate(features):
        if name not in skipped:
            column = encode_category(rows[name], categories[name]) if name in categories else rows[name]
            matrix[:, index] = column.to_numpy()
    return matrix


def load_model(directory: Path) -> Model:
    metadata = _read_metadata(directory)
    if metadata is None or not (directory / BOOSTER_FILE).is_file():
        raise TrainsetError(
            f"{directory} holds no baseline model. Run `trainset baseline`, or name the directory that it saved to."
        )
    metadata["booster"] = lightgbm.Booster(model_str=(directory / BOOSTER_FILE).read_text(encoding="utf-8"))
    metadata["task"] = Task(**metadata["task"])
    return Model(**{entry.name: metadata[entry.name] for entry in fields(Model) if entry.name in metadata})


def check_save_directory(directory: Path) -> None:
    """Raises if saving a model would overwrite a file that `trainset baseline` did not write."""
    metadata = _read_metadata(directory)
    for path in (directory / METADATA_FILE, directory / BOOSTER_FILE):
        if metadata is None and path.exists(follow_symlinks=False):
            raise TrainsetError(f"{path} exists and is not from `trainset baseline`. Pass another directory to --save.")
    path = directory / BOOSTER_FILE
    expected_hash = metadata.get("model_sha256") if metadata and path.exists() else None
    if expected_hash and expected_hash != _hash_text(path.read_text(encoding="utf-8", errors="replace")):
        raise TrainsetError(
            f"{path} has changed since `trainset baseline` wrote it. Move it, or pass another directory to --save."
        )


def _archive_model(directory: Path, new_files: Mapping[str, str]) -> Path | None:
    """Copies the saved model to a directory that is named for its time and content, unless it equals `new_files`."""
    paths = [directory / name for name in new_files]
    if not all(path.is_file() for path in paths):
        return None
    texts = [path.read_text(encoding="utf-8") for path in paths]
    if texts == list(new_files.values()):
        return None
    saved_at = datetime.fromtimestamp(paths[0].stat().st_mtime, UTC)
    archive = directory / HISTORY_DIRECTORY / f"{saved_at:%Y%m%dT%H%M%SZ}_{_hash_text(''.join(texts))[:8]}"
    archive.mkdir(parents=True, exist_ok=True)
    for path in paths:
        shutil.copy2(path, archive)
    return archive


def _read_metadata(directory: Path) -> dict[str, Any] | None:
    """None unless the directory has a metadata file that `Model.save` wrote."""
    try:
        metadata = json.loads((directory / METADATA_FILE).read_bytes())
    except FileNotFoundError, IsADirectoryError, ValueError:
        return None
    if isinstance(metadata, dict) and metadata.keys() >= REQUIRED_KEYS and isinstance(metadata["task"], dict):
        return metadata if metadata["task"].keys() == {"kind", "classes"} else None
    return None


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
