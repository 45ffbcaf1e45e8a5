"""The relational recurrent network: a module for each level of each path, and a dense head."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from trainset.learn.r2n import inputs
from trainset.learn.r2n.inputs import Scheme
from trainset.learn.r2n.leaves import encode_leaf
from trainset.learn.r2n.settings import Settings
from trainset.learn.r2n.trees import Indices, Level, expand_ranges
from trainset.learn.vectors import Vectors

EMBEDDING_SIZE = 8
UNSEEN_CODE = 1
# The convolutions halve an image until its side is at most this.
MAX_FEATURE_MAP_SIZE = 4


@dataclass(frozen=True)
class Coded:
    """A level with its columns as the network reads them."""

    level: Level
    dense: NDArray[np.float32]
    bags: list[tuple[Indices, Indices, int]]
    leaves: list[Vectors]
    below: list[Coded]


def code(level: Level, schemes: dict[str, Scheme]) -> Coded:
    scheme, below = schemes[level.name], [code(child, schemes) for child in level.below]
    leaves = [encode_leaf(level.leaves[name], fitted) for name, fitted in scheme.items() if name in level.leaves]
    return Coded(level, inputs.dense(level.rows, scheme), inputs.bags(level.rows, scheme), leaves, below)


class LeafEncoder(nn.Module):
    """Embeds a vector with a dense layer, and an image with convolutions and a dense layer."""

    def __init__(self, leaf: Vectors, settings: Settings) -> None:
        super().__init__()
        self.width = settings.width
        layers: list[nn.Module] = []
        channel_count, size = leaf.matrix.shape[1], 1
        if leaf.matrix.ndim == 4:
            size = leaf.matrix.shape[-1]
            while len(layers) < 4 or size > MAX_FEATURE_MAP_SIZE:  # at least two convolutions
                stride = 2 if size > (MAX_FEATURE_MAP_SIZE if layers else 2 * MAX_FEATURE_MAP_SIZE) else 1
                output_count = 32 if layers else 16
                layers += [nn.Conv2d(channel_count, output_count, 3, stride, padding=1), nn.GELU()]
                channel_count, size = output_count, -(-size // stride)
        dense = nn.Linear(channel_count * size**2, settings.width)
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Dropout(settings.dropout), dense, nn.GELU())

    def forward(self, leaf: Vectors, rows: Indices) -> Tensor:
        """For each row, its embedding and a 1, or zeros if it has no value. A shared value is embedded once."""
        distinct, indexes = np.unique(leaf.indexes[rows], return_inverse=True)
        is_present = distinct >= 0
        values = torch.from_numpy(leaf.matrix[distinct[is_present]]).to(_get_dtype(self))
        embeddings = values.new_zeros(len(distinct), self.width + 1)
        embeddings[torch.from_numpy(is_present)] = functional.pad(self.layers(values), (0, 1), value=1)
        return embeddings.index_select(0, torch.from_numpy(indexes))


class Branch(nn.Module):
    """Gives a vector for each group of a level: the last state after reading its rows, or zeros for none."""

    def __init__(self, coded: Coded, settings: Settings) -> None:
        super().__init__()
        self.settings, self.is_trajectory = settings, bool(coded.level.axes)
        self.embeddings = nn.ModuleList(nn.EmbeddingBag(size, EMBEDDING_SIZE) for _, _, size in coded.bags)
        for weights in self.embeddings.parameters():
            nn.init.zeros_(weights)  # a value then means nothing until the data says otherwise
        self.leaves = nn.ModuleList(LeafEncoder(leaf, settings) for leaf in coded.leaves)
        self.below = nn.ModuleList(Branch(child, settings) for child in coded.below)
        size = coded.dense.shape[1] + EMBEDDING_SIZE * len(coded.bags) + settings.width * len(coded.below)
        size += (settings.width + 1) * len(coded.leaves)
        self.node = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(size, settings.width), nn.GELU())
        cell = {"gru": nn.GRU, "lstm": nn.LSTM}[settings.cell]
        self.reader = cell(settings.width, settings.width, batch_first=True) if coded.level.is_sequence else None

    def forward(self, coded: Coded, groups: Indices) -> Tensor:
        distinct, group_indexes = np.unique(groups, return_inverse=True)
        rows, lengths = coded.level.members(distinct)
        states = torch.zeros(len(distinct), self.settings.width, dtype=_get_dtype(self))
        if len(rows):
            nodes = self._embed_nodes(coded, rows)
            states[torch.from_numpy(lengths > 0)] = self._run_recurrence(nodes, lengths[lengths > 0])
        return states.index_select(0, torch.from_numpy(group_indexes))

    def _embed_nodes(self, coded: Coded, rows: Indices) -> Tensor:
        parts = [torch.from_numpy(coded.dense[rows]).to(_get_dtype(self))]
        for embedding, (codes, starts, _) in zip(self.embeddings, coded.bags, strict=True):
            indexes, lengths = expand_ranges(starts, rows)
            values = torch.from_numpy(codes[indexes])
            if self.training:  # so that the network knows what to make of a value that it has not seen
                values = values.masked_fill(torch.rand(len(values)) < self.settings.dropout, UNSEEN_CODE)
            parts.append(embedding(values, torch.from_numpy(lengths.cumsum() - lengths)))
        parts += [encoder(leaf, rows) for encoder, leaf in zip(self.leaves, coded.leaves, strict=True)]
        for branch, child in zip(self.below, coded.below, strict=True):
            parts.append(branch(child, child.level.group_of[rows]))
        nodes: Tensor = self.node(torch.cat(parts, dim=1))
        return nodes

    def _run_recurrence(self, nodes: Tensor, lengths: Indices) -> Tensor:
        if self.reader is None:  # a link up to a parent leads to one row
            return nodes
        longest = int(lengths.max())
        indexes = torch.from_numpy(np.flatnonzero(np.arange(longest) < lengths[:, None]))
        padded = nodes.new_zeros(len(lengths) * longest, nodes.shape[1]).index_copy(0, indexes, nodes)
        states: Tensor = self.reader(padded.view(len(lengths), longest, -1))[0]
        last_states = states[torch.arange(len(lengths)), torch.from_numpy(lengths - 1)]
        if not self.is_trajectory:
            return last_states
        # Through the last state alone, a pattern in the middle of a long trajectory gets too little gradient.
        is_padding = torch.from_numpy(np.arange(longest) >= lengths[:, None])
        return last_states + states.masked_fill(is_padding[..., None], -torch.inf).amax(dim=1)


class Network(nn.Module):
    def __init__(self, coded: Coded, outputs: int, settings: Settings) -> None:
        super().__init__()
        self.trees = Branch(coded, settings)
        self.features = nn.Sequential(nn.Linear(settings.width, settings.features), nn.GELU())
        self.head = nn.Linear(settings.features, outputs)

    def forward(self, coded: Coded, samples: Indices) -> tuple[Tensor, Tensor]:
        """The outputs, and the last hidden layer."""
        features = self.features(self.trees(coded, coded.level.group_of[samples]))
        return self.head(features), features

    def encode_paths(self, coded: Coded, samples: Indices) -> Tensor:
        """The concatenated states of the paths from each sample's own row, or with no path, the sample's state."""
        [target], [target_branch] = coded.below, self.trees.below
        if not target.below:
            return self.trees.forward(coded, coded.level.group_of[samples])
        # Each group of the target has one row. A sample with no row gets the index -1, and the empty group.
        rows = target.level.group_of[samples] - 1
        states = []
        for branch, child in zip(target_branch.get_submodule("below").children(), target.below, strict=True):
            groups = np.zeros_like(rows)
            groups[rows >= 0] = child.level.group_of[rows[rows >= 0]]
            states.append(branch(child, groups))
        return torch.cat(states, dim=1)


def _get_dtype(module: nn.Module) -> torch.dtype:
    return next(module.parameters()).dtype
