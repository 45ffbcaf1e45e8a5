"""Reads the result of LightGBM's `Booster.dump_model`. The rules for a split are those of its `Tree::Decision`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from trainset.deploy.features import match_features
from trainset.deploy.trees import Ensemble, Input, Link, Margin, Node, Split
from trainset.errors import TrainsetError
from trainset.layout import Layout

ZERO_THRESHOLD = 1.0000000180025095e-35  # LightGBM reads a value of at most this magnitude as 0
DUMPED_INFINITY = 1e300
LINKS: dict[str, Link] = {
    **dict.fromkeys(["regression", "regression_l1", "huber", "fair", "quantile", "mape"], "identity"),
    **dict.fromkeys(["lambdarank", "rank_xendcg", "custom"], "identity"),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], "exp"),
    **dict.fromkeys(["binary", "cross_entropy", "multiclassova"], "sigmoid"),
    "cross_entropy_lambda": "softplus",
    "multiclass": "softmax",
}
CLASSIFIERS = {"binary", "cross_entropy", "multiclass", "multiclassova"}


def read_lightgbm(dump: Mapping[str, Any], layout: Layout, iterations: int | None = None) -> Ensemble:
    """A model that a user trained on the features of `layout`."""
    names = dump["feature_names"]
    is_unnamed = names == [f"Column_{index}" for index in range(len(names))] and names[0] not in layout.features
    features = match_features(None if is_unnamed else names, len(names), layout)
    return build_ensemble(dump, _build_inputs(dump, features, layout), iterations)


def build_ensemble(dump: Mapping[str, Any], inputs: Sequence[Input], iterations: int | None = None) -> Ensemble:
    """`inputs` has an entry for each column of the model."""
    objective, *options = dump.get("objective", "custom").split()
    margin_count = dump["num_tree_per_iteration"]
    if objective not in LINKS or (objective == "custom" and margin_count > 1):
        raise TrainsetError(f"the LightGBM objective {objective} is not supported. Use one of: {', '.join(LINKS)}.")
    trees = [_build_node(tree["tree_structure"], inputs) for tree in dump["tree_info"]]
    trees = trees[: iterations * margin_count] if iterations else trees
    scale = next((float(option.partition(":")[2]) for option in options if option.startswith("sigmoid:")), 1.0)
    if dump["average_output"]:
        scale /= len(trees) // margin_count
    margins = [Margin(trees[index::margin_count], scale=scale) for index in range(margin_count)]
    link: Link = "signed_square" if "sqrt" in options and LINKS[objective] == "identity" else LINKS[objective]
    return Ensemble("LightGBM", margins, link, objective in CLASSIFIERS)


def _build_inputs(dump: Mapping[str, Any], features: list[str], layout: Layout) -> list[Input]:
    """The file lists the categories of each pandas column in order, but not which columns those are. Lists of text
    belong to the text features, and the others to the numeric features that the model treats as categorical."""
    categories: dict[str, Sequence[Any]] = dict(layout.categories)
    stored = dump.get("pandas_categorical") or []
    text_lists = [values for values in stored if all(isinstance(value, str) for value in values)]
    number_lists = [values for values in stored if values not in text_lists]
    text_features = [name for name in features if name in categories]
    number_features = [
        feature
        for feature, name in zip(features, dump["feature_names"], strict=True)
        if feature not in categories and dump["feature_infos"].get(name, {}).get("values")
    ]
    for kind, names, lists in [("text", text_features, text_lists), ("numeric", number_features, number_lists)]:
        if lists and len(lists) != len(names):
            raise TrainsetError(
                f"the model stores pandas categories for {len(lists)} {kind} columns, and has {len(names)} {kind} "
                f"categorical features ({', '.join(names) or 'none'}), so they cannot be matched. "
                "Train it on the data frame of trainset.load, with its column types."
            )
        categories |= zip(names, lists, strict=False)
    return [Input(name, tuple(categories[name]) if name in categories else None) for name in features]


def _build_node(node: Mapping[str, Any], inputs: Sequence[Input]) -> Node:
    if "leaf_const" in node:
        raise TrainsetError("the model has linear leaves, which are not supported. Train it with linear_tree=False.")
    if "leaf_value" in node:
        return float(node["leaf_value"])
    model_input = inputs[node["split_feature"]]
    left, right = _build_node(node["left_child"], inputs), _build_node(node["right_child"], inputs)
    if node["decision_type"] == "==":
        codes = [int(code) for code in str(node["threshold"]).split("||")]
        return Split(model_input, left, right, is_missing_left=False, codes=codes, truncates_to_zero=True)
    threshold = float(node["threshold"])
    if threshold >= DUMPED_INFINITY:
        threshold = math.inf
    elif threshold == -ZERO_THRESHOLD:
        threshold = math.nextafter(threshold, -math.inf)
    if node["missing_type"] == "Zero":
        model_input = replace(model_input, missing_value=0.0)
    # A feature that had no missing value in training reads one as 0.
    is_missing_left = threshold >= 0 if node["missing_type"] == "None" else node["default_left"]
    return Split(model_input, left, right, is_missing_left, threshold)
