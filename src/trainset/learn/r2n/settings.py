"""What can be tuned. Importing this does not import PyTorch."""

from dataclasses import dataclass, field, fields
from typing import Any

from trainset.errors import TrainsetError


def _setting(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Settings:
    depth: int = _setting(2, "The most links in a path.")
    latest: int = _setting(16, "How many of a row's children are read.")
    cell: str = _setting("lstm", "lstm or gru.")
    width: int = _setting(32, "The size of each level's vectors.")
    features: int = _setting(8, "How many learnt features are written. A text label gets one for each class at least.")
    dropout: float = _setting(0.1, "The share of inputs hidden at each step of training.")
    learning_rate: float = _setting(0.003, "AdamW's step size.")
    batch: int = _setting(128, "Samples in a step.")
    epochs: int = _setting(30, "The most passes over the training rows.")
    patience: int = _setting(4, "Stop after this many passes with no gain on the validation rows.")
    cross_fit: bool = _setting(True, "A network for each fold. Without, one network, and nulls for training rows.")
    seed: int = _setting(0, "The seed of random choices.")
    positions: int = _setting(100, "How many of a trajectory's latest positions are read.")
    image_size: int = _setting(32, "The width and height, in pixels, that larger images are reduced to.")

    def __post_init__(self) -> None:
        if self.cell not in ("gru", "lstm"):
            raise TrainsetError(f"cell is {self.cell}. Use lstm or gru.")
        if not 0 <= self.dropout < 1:
            raise TrainsetError(f"dropout is {self.dropout}. Write a number from 0 to below 1.")
        if self.seed < 0:
            raise TrainsetError(f"seed is {self.seed}. Write 0 or more.")
        for name in (setting.name for setting in fields(self)):
            if name not in ("cell", "dropout", "cross_fit", "seed") and not getattr(self, name) > 0:
                raise TrainsetError(f"{name} is {getattr(self, name)}. Write a number above 0.")
