"""The options for a table of samples, and its plan."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from trainset.starter.tables import Column, Table

MAX_CLASSES = 100
MAX_AMBIGUOUS_LABEL_VALUES = 30


@dataclass(frozen=True)
class SampleOptions:
    label: str
    time: str | None = None
    group: str | None = None
    label_kind: str | None = None
    horizon: str | None = None
    key: Sequence[str] = ()
    kept: Sequence[str] = ()
    ignored: Sequence[str] = ()


@dataclass
class Samples:
    table: Table
    label: Column
    label_kind: str  # classes or numbers
    time: Column | None
    group: Column | None
    horizon: str | None
    key: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    split_arguments: dict[str, Any] = field(default_factory=dict)  # of trainset.split; empty if the file has the split
    split_values: dict[str, str] = field(default_factory=dict)  # from the file's values to ours
    split_counts: dict[str | None, int] = field(default_factory=dict)
    training_time_count: int = 0
    exclusions: dict[str, tuple[str, str]] = field(default_factory=dict)  # by column, a reason and its evidence
    class_separators: list[str] = field(default_factory=list)
    is_label_kind_guessed: bool = False
    unseen_classes: list[int] = field(default_factory=list)  # that a label file may hold, although no row has them

    @property
    def is_mostly_unlabelled(self) -> bool:
        return 2 * self.label.null_count >= self.table.row_count

    @property
    def features(self) -> list[Column]:
        skipped = {self.label.name, *self.ids, *self.exclusions, "split", "sample_weight"}
        return [column for name, column in self.table.columns.items() if name not in skipped]

    def group_exclusions(self) -> dict[str, list[str]]:
        """The excluded columns, by reason."""
        grouped: dict[str, list[str]] = {}
        for name, (reason, _) in self.exclusions.items():
            grouped.setdefault(reason, []).append(name)
        return grouped
