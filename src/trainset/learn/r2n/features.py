"""Derives features that have the same meaning and the same distribution for every fold's network.

Hidden layers do not qualify: each network has its own coordinates, and aligning them linearly leaves the fold
identifiable. Predictions do, since every network estimates the same quantity. So a feature is a score (the log odds,
the predicted number, or a class's probability) plus its least-squares projection on a subspace that all folds share.
The subspaces come from a reference network, which is never trained.

A fold's map depends on that fold's network and on the inputs of the training rows, so on no label of that fold.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import torch

from trainset.learn.r2n.folds import NO_FOLD
from trainset.learn.r2n.inputs import fit_quantiles
from trainset.learn.r2n.network import Coded, Network
from trainset.learn.r2n.settings import Settings
from trainset.learn.r2n.task import Floats, Task
from trainset.learn.r2n.training import copy_for_inference, run, split_batches
from trainset.learn.r2n.trees import Indices

MAX_FITTED_ROW_COUNT = 20_000
REFERENCE_WIDTH = 64
SUBSPACE_DIMENSION = 8
# A projection alone is a weak predictor, which harms a model that samples columns, so it is added to its score.
PROJECTION_WEIGHT = 0.25
# A principal component is dropped if its singular value is below this share of the first one.
MIN_SINGULAR_VALUE_RATIO = 1e-4
MIN_PROBABILITY = 1e-12
NORMAL_SCORES = np.array([NormalDist().inv_cdf((index + 0.5) / 101) for index in range(101)])


@dataclass(frozen=True)
class FeatureMap:
    """The map for the rows that the network of `fold` scores, or the mean of all networks if `fold` is `NO_FOLD`.

    `weights` has a row for each feature. `inputs` and `outputs` are the points of a piecewise linear normalisation,
    first for each score and then for each projection.
    """

    fold: int
    weights: list[list[float]]
    inputs: list[list[float]]
    outputs: list[list[float]]

    def apply(self, scores: Floats, encodings: Floats) -> Floats:
        values = np.column_stack([scores, encodings @ np.array(self.weights).T])
        normalized = np.column_stack(list(map(np.interp, values.T, self.inputs, self.outputs, strict=True)))
        score_count = scores.shape[1]
        score_indexes = np.arange(len(self.weights)) % score_count
        return normalized[:, score_indexes] + PROJECTION_WEIGHT * normalized[:, score_count:]


def build_reference_network(coded: Coded, settings: Settings) -> Network:
    """A network with seeded random weights. Its embeddings are random too, as zeros would hide every category."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        network = Network(coded, 1, replace(settings, width=REFERENCE_WIDTH))
        for module in network.modules():
            if isinstance(module, torch.nn.EmbeddingBag):
                torch.nn.init.normal_(module.weight, std=0.5)
    return network


def fit_feature_maps(
    reference: Network, networks: Mapping[int, Network], coded: Coded, task: Task, samples: Indices, settings: Settings
) -> list[FeatureMap]:
    """A map for each of `networks` and one for their mean, all fitted on the same training `samples`."""
    samples = samples[:: -(-len(samples) // MAX_FITTED_ROW_COUNT)]
    predictions = {
        fold: run(copy_for_inference(network), coded, task, samples)[0] for fold, network in networks.items()
    }
    reference = copy_for_inference(reference)
    encodings = np.concatenate([reference.encode_paths(coded, batch).numpy() for batch in split_batches(samples)])
    left, singular_values, right = np.linalg.svd(encodings - encodings.mean(axis=0), full_matrices=False)
    rank = int((singular_values > max(MIN_SINGULAR_VALUE_RATIO * singular_values[0], 1e-9)).sum())
    # With a single score, the first feature has no projection, and so ranks the rows as the prediction does.
    first_projected = 0 if task.classes else 1
    subspace_count = settings.features - first_projected
    components = np.arange(min(rank, SUBSPACE_DIMENSION * subspace_count))
    maps = []
    for fold, values in {**predictions, NO_FOLD: np.mean(list(predictions.values()), axis=0)}.items():
        scores = _compute_scores(task, values)
        weights = np.zeros((max(settings.features, task.outputs), encodings.shape[1]))
        for index in range(first_projected, len(weights)):
            subspace = components[(index - first_projected) % subspace_count :: subspace_count]
            score = scores[:, index % task.outputs]
            weights[index] = (score - score.mean()) @ left[:, subspace] / singular_values[subspace] @ right[subspace]
        points = [*map(_fit_standard_scores if task.classes else _fit_normal_scores, scores.T)]
        points += map(_fit_normal_scores, weights @ encodings.T)
        inputs, outputs = map(list, zip(*points, strict=True))
        maps.append(FeatureMap(fold, weights.tolist(), inputs, outputs))
    return maps


def compute_features(
    reference: Network, maps: list[FeatureMap], coded: Coded, task: Task, predictions: Floats, folds: Indices
) -> Floats:
    """The features of every sample. `folds` has the fold whose network gave each of `predictions`."""
    reference = copy_for_inference(reference)
    folds = np.where(np.isin(folds, [feature_map.fold for feature_map in maps]), folds, NO_FOLD)
    scores, features = _compute_scores(task, predictions), np.zeros((len(folds), len(maps[0].weights)))
    for feature_map in maps:
        for batch in split_batches(np.flatnonzero(folds == feature_map.fold)):
            features[batch] = feature_map.apply(scores[batch], reference.encode_paths(coded, batch).numpy())
    return features


def _compute_scores(task: Task, predictions: Floats) -> Floats:
    if task.classes:
        return predictions
    if task.kind == "number":
        return (predictions - task.mean) / task.scale
    probabilities = predictions.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    return np.log(probabilities / (1 - probabilities))


def _fit_normal_scores(values: Floats) -> tuple[list[float], list[float]]:
    """Rounding merges quantiles that differ only by floating-point error, which the map would amplify."""
    return fit_quantiles(values.round(9), NORMAL_SCORES)


def _fit_standard_scores(probabilities: Floats) -> tuple[list[float], list[float]]:
    """A linear map. A quantile map would spread out the unlikely classes, whose order differs between networks."""
    return [0, 1], ((np.array([0, 1]) - probabilities.mean()) / max(probabilities.std(), 1e-6)).tolist()
