"""Trains one network, and runs it."""

import copy
from dataclasses import dataclass

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from trainset.errors import TrainsetError
from trainset.learn.r2n.network import Coded, Network
from trainset.learn.r2n.settings import Settings
from trainset.learn.r2n.task import Floats, Task
from trainset.learn.r2n.trees import Indices
from trainset.progress import progress

# An epoch repeats a small table up to this many steps, or early stopping would trigger before any learning.
MIN_STEPS_PER_EPOCH = 30
INFERENCE_BATCH_SIZE = 512


@dataclass(frozen=True)
class Labels:
    task: Task
    targets: Floats
    weights: Floats

    def score(self, predictions: Floats, samples: Indices) -> float:
        return self.task.score(predictions, self.targets[samples], self.weights[samples])


def train(coded: Coded, labels: Labels, samples: Indices, validation: Indices, settings: Settings) -> Network:
    """The running average of the weights, as it was after the pass that did best on the validation samples."""
    with torch.random.fork_rng(devices=[]):
        # Every fold starts from the same weights, so that the folds' networks agree more closely.
        torch.manual_seed(settings.seed)
        network = Network(coded, labels.task.outputs, settings)
        network.head.bias.data = labels.task.prior(labels.targets[samples], labels.weights[samples])
        rng = np.random.default_rng(settings.seed)
        optimiser = torch.optim.AdamW(network.parameters(), settings.learning_rate, fused=True)
        average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.95))
        batches = -(-len(samples) // settings.batch)
        weights = torch.from_numpy(labels.weights / labels.weights[samples].mean()).float()
        best, best_score, best_epoch = network, -np.inf, 0
        for epoch in progress(range(settings.epochs), "Training", unit="pass"):
            for _ in range(-(-MIN_STEPS_PER_EPOCH // batches)):
                for batch in np.array_split(rng.permutation(samples), batches):
                    optimiser.zero_grad()
                    losses = labels.task.loss(network(coded, batch)[0], labels.targets[batch])
                    (losses * weights[batch]).mean().backward()
                    if not torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True).isfinite():
                        raise TrainsetError("training diverged. Lower --learning-rate.")
                    optimiser.step()
                    average.update_parameters(network)
            assert isinstance(average.module, Network)
            score = labels.score(run(average.module, coded, labels.task, validation)[0], validation)
            score *= 1 if labels.task.kind == "binary" else -1
            if score > best_score:
                best, best_score, best_epoch = copy.deepcopy(average.module), score, epoch
            elif epoch - best_epoch >= settings.patience:
                break
    return best


@torch.no_grad()
def run(network: Network, coded: Coded, task: Task, samples: Indices) -> tuple[Floats, Floats]:
    """The predictions and the last hidden layer for `samples`."""
    network.eval()
    results = [network(coded, batch) for batch in split_batches(samples)]
    outputs, features = (torch.cat(parts) for parts in zip(*results, strict=True))
    return task.predictions(outputs), features.double().numpy()


def split_batches(samples: Indices) -> list[Indices]:
    """At least one batch, which is empty if `samples` is."""
    return np.array_split(samples, len(samples) // INFERENCE_BATCH_SIZE + 1)


def copy_for_inference(network: Network) -> Network:
    """In 32-bit floats, a row's result varies with the other rows of its batch, and a quantile map amplifies that."""
    return copy.deepcopy(network).double().eval().requires_grad_(False)
