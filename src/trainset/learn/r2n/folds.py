"""Cross-fitting by key: a network never scores a key at a time when it has seen that key's overlapping labels."""

import zlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from trainset.errors import TrainsetError
from trainset.learn import tables
from trainset.learn.r2n.trees import Indices

DEFAULT_FOLD_COUNT = 5
NO_FOLD = -1


@dataclass(frozen=True)
class TrainingKeys:
    """The fold of each key with a training label, and the last cutoff, in microseconds, that those labels overlap."""

    fold_by_key: dict[str, int]
    last_overlapping_cutoff: int

    def get_folds(self, samples: pa.Table) -> Indices:
        """For each sample, the fold that holds labels which may overlap its own, or `NO_FOLD`."""
        folds = np.array([self.fold_by_key.get(key, NO_FOLD) for key in _format_keys(samples)], np.int64)
        return np.where(_get_cutoffs(samples) <= self.last_overlapping_cutoff, folds, NO_FOLD)


def collect_training_keys(samples: pa.Table, labelled: Indices, folds: Indices, label_window: int) -> TrainingKeys:
    """`label_window` is in microseconds, and 0 where the label declares none."""
    rows = samples.take(labelled)
    fold_by_key = dict(zip(_format_keys(rows), folds[labelled].tolist(), strict=True))
    return TrainingKeys(fold_by_key, int(_get_cutoffs(rows).max()) + max(label_window - 1, 0))


def assign_folds(samples: pa.Table, labelled: Indices, cross_fit: bool) -> Indices:
    """The fold of each training row: the spine's own if it keeps each key's rows together, else a hash of the key."""
    is_training = tables.get_split_mask("train", samples)
    if not cross_fit:
        return np.where(is_training, 0, NO_FOLD)
    keys = np.array(_format_keys(samples), object)
    if "fold" in samples.column_names:
        folds = samples["fold"].cast(pa.int64()).fill_null(NO_FOLD).to_numpy()
        if (folds[is_training] < 0).any() or len(np.unique(folds[labelled])) < 2:
            raise TrainsetError("each training row needs a fold, and there must be two or more. Use trainset.split.")
        if len(set(zip(keys[is_training], folds[is_training], strict=True))) > len(set(keys[is_training])):
            folds = _hash_keys(keys.tolist(), len(np.unique(folds[is_training])))
    else:
        folds = _hash_keys(keys.tolist(), DEFAULT_FOLD_COUNT)
    if len(np.unique(folds[labelled])) < 2:
        raise TrainsetError(
            f"the labelled training rows have {len(set(keys[labelled]))} distinct keys, too few for two folds by key. "
            "Add samples of more keys, or pass --no-cross-fit."
        )
    return np.where(is_training, folds, NO_FOLD)


def _hash_keys(keys: list[str], fold_count: int) -> Indices:
    return np.array([zlib.crc32(key.encode()) % fold_count for key in keys], np.int64)


def _format_keys(samples: pa.Table) -> list[str]:
    return [str(key) for key in samples["_key"].to_pylist()]


def _get_cutoffs(samples: pa.Table) -> Indices:
    """A sample with no cutoff sorts before all others."""
    return np.asarray(samples["_as_of"].cast(pa.int64()).fill_null(-(2**62)))
