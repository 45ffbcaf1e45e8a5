"""Matches a model's input columns to the features of a training set."""

import re
from collections.abc import Sequence

from trainset.errors import TrainsetError
from trainset.layout import Layout


def match_features(names: Sequence[str] | None, count: int, layout: Layout) -> list[str]:
    """The feature for each of the model's `count` columns: by `names`, or else in the order of `trainset.load`."""
    if not names:
        if count != len(layout.features):
            raise TrainsetError(
                f"the model has {count} columns and no column names, and {layout.model} has {len(layout.features)} "
                "features. Train it on all features in the order of trainset.load, or on a data frame with their names."
            )
        return layout.features
    features = set(layout.features)
    by_normalized_name: dict[str, list[str]] = {}
    for feature in layout.features:
        by_normalized_name.setdefault(_normalize_name(feature), []).append(feature)
    matched = []
    for name in names:
        candidates = [name] if name in features else by_normalized_name.get(_normalize_name(name), [])
        if len(candidates) != 1:
            problem = f"could be {' or '.join(candidates)}" if candidates else "is not a feature"
            raise TrainsetError(
                f"the model's column {name} {problem} of {layout.model}. Train on the features of trainset.load."
            )
        matched += candidates
    return matched


def _normalize_name(name: str) -> str:
    """LightGBM stores a space as an underscore, and some engines change the letter case."""
    return re.sub(r"\s", "_", name).lower()
