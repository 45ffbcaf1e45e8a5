"""Reads a model in XGBoost's JSON schema."""

import json
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from trainset.deploy.features import match_features
from trainset.deploy.trees import Category, Ensemble, Input, Link, Margin, Node, Split
from trainset.errors import TrainsetError
from trainset.layout import Layout

LINKS: dict[str, Link] = {
    **dict.fromkeys(["reg:squarederror", "reg:squaredlogerror", "reg:pseudohubererror"], "identity"),
    **dict.fromkeys(["reg:absoluteerror", "reg:quantileerror", "binary:logitraw"], "identity"),
    **dict.fromkeys(["rank:ndcg", "rank:map", "rank:pairwise"], "identity"),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"], "exp"),
    **dict.fromkeys(["binary:logistic", "reg:logistic"], "sigmoid"),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], "softmax"),
    "binary:hinge": "step",
}
CLASSIFIERS = {"binary:logistic", "multi:softprob", "multi:softmax"}


def read_xgboost(
    document: Mapping[str, Any], layout: Layout, iterations: int | None = None, missing_value: float | None = None
) -> Ensemble:
    learner = document["learner"]
    parameters, booster = learner["learner_model_param"], learner["gradient_booster"]
    objective = learner["objective"]["name"]
    if booster["name"] == "gblinear":
        raise TrainsetError("the XGBoost booster gblinear is not supported. Train with booster='gbtree'.")
    if objective not in LINKS:
        raise TrainsetError(f"the XGBoost objective {objective} is not supported. Use one of: {', '.join(LINKS)}.")
    if int(parameters["num_target"]) > 1:
        raise TrainsetError(f"the model has num_target={parameters['num_target']}. Train one model for each target.")

    if missing_value is not None and math.isnan(missing_value):
        missing_value = None  # NaN is always missing, and Jinja has no literal for it
    model = booster["model"]
    features = match_features(learner["feature_names"], int(parameters["num_feature"]), layout)
    encodings = model.get("cats", {}).get("enc") or [{}] * len(features)
    inputs = [
        _build_input(name, _decode_categories(encoding), layout, missing_value)
        for name, encoding in zip(features, encodings, strict=True)
    ]
    tree_count, notes = _count_used_trees(learner, iterations)
    weights = model.get("weight_drop") or [1.0] * tree_count
    trees = [_build_tree(tree, inputs, weights[index]) for index, tree in enumerate(model["trees"][:tree_count])]

    margin_count, link = max(int(parameters["num_class"]), 1), LINKS[objective]
    base_scores = np.broadcast_to(np.array(json.loads(parameters["base_score"]), np.float32), margin_count)
    margins = [
        Margin(
            [tree for tree, group in zip(trees, model["tree_info"], strict=False) if group == index],
            _invert_link(float(base_score), link),
        )
        for index, base_score in enumerate(base_scores)
    ]
    return Ensemble("XGBoost", margins, link, objective in CLASSIFIERS, is_float32=True, notes=notes)


def _count_used_trees(learner: Mapping[str, Any], iterations: int | None) -> tuple[int, list[str]]:
    """After early stopping, a scikit-learn estimator predicts up to its best iteration, and a Booster with all."""
    attributes, boundaries = learner["attributes"], learner["gradient_booster"]["model"]["iteration_indptr"]
    stored = len(boundaries) - 1
    best = int(attributes.get("best_iteration", stored - 1)) + 1
    if iterations or best >= stored:
        return boundaries[min(iterations or stored, stored)], []
    if "scikit_learn" in attributes:
        return boundaries[best], [f"Using the best {best} of {stored} iterations, as the estimator's predict does."]
    return boundaries[-1], [
        f"Using all {stored} iterations, as Booster.predict does. To stop at the best one, pass --iterations {best}."
    ]


def _decode_categories(encoding: Mapping[str, Any]) -> list[Category]:
    """The categories that the model recorded for one column of a data frame."""
    if "offsets" not in encoding:
        return list(encoding.get("values", []))
    data = bytes(byte % 256 for byte in encoding.get("utf8_bytes", encoding.get("values")))
    return [data[start:end].decode() for start, end in pairwise(encoding["offsets"])]


def _build_input(feature: str, stored: list[Category], layout: Layout, missing_value: float | None) -> Input:
    if stored and isinstance(stored[0], str) != (feature in layout.categories):
        raise TrainsetError(
            f"the categories of {feature} are text in only one of the model and {layout.model}. "
            "Train on the data frame of trainset.load, with its column types."
        )
    categories = stored or layout.categories.get(feature)
    return Input(feature, None if categories is None else tuple(categories), missing_value)


def _build_tree(tree: Mapping[str, Any], inputs: Sequence[Input], weight: float) -> Node:
    if int(tree["tree_param"]["size_leaf_vector"]) > 1:
        raise TrainsetError(
            "the model has vector leaves, which are not supported. Train with multi_strategy='one_output_per_tree'."
        )
    segments = zip(tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"], strict=True)
    codes = {index: tree["categories"][start : start + size] for index, start, size in segments}
    values = np.array(tree["split_conditions"], np.float32)
    leaves, thresholds = values * np.float32(weight), _convert_thresholds(values)

    def build_node(index: int) -> Node:
        if tree["left_children"][index] == -1:
            return float(str(leaves[index]))  # the shortest text of the 32-bit value
        left, right = build_node(tree["left_children"][index]), build_node(tree["right_children"][index])
        model_input, is_missing_left = inputs[tree["split_indices"][index]], bool(tree["default_left"][index])
        if index in codes:  # XGBoost sends the listed categories right
            return Split(model_input, right, left, not is_missing_left, codes=codes[index])
        return Split(model_input, left, right, is_missing_left, thresholds[index])

    return build_node(0)


def _convert_thresholds(conditions: np.ndarray) -> list[float]:
    """XGBoost tests float32(value) < condition. For each condition, the largest double that passes that test: the
    midpoint to the previous float32, or the double before it if the midpoint rounds up."""
    midpoints = (conditions.astype(float) + np.nextafter(conditions, np.float32(-np.inf))) / 2
    is_rounded_down = (midpoints.astype(np.float32) < conditions) | np.isinf(midpoints)
    return list(np.where(is_rounded_down, midpoints, np.nextafter(midpoints, -np.inf)).tolist())


def _invert_link(base_score: float, link: Link) -> float:
    """base_score is on the scale of the prediction, except for several classes."""
    if link == "sigmoid":
        return -math.log(np.float32(1) / np.float32(base_score) - np.float32(1))
    return math.log(base_score) if link == "exp" else base_score
