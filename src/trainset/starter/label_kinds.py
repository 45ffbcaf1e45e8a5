"""Decides whether a label holds classes or numbers."""

from dataclasses import dataclass, field

from trainset.errors import TrainsetError
from trainset.starter.questions import ask_question
from trainset.starter.samples import MAX_AMBIGUOUS_LABEL_VALUES, MAX_CLASSES
from trainset.starter.tables import Column, Table
from trainset.warehouse import Warehouse

# With fewer labels than this for each value, a class may occur once or never by chance.
FEW_LABELS_PER_VALUE = 10
MIN_CLASSES_TO_EXTEND = 5


@dataclass(frozen=True)
class LabelKind:
    name: str  # classes or numbers
    is_guessed: bool = False
    unseen_classes: list[int] = field(default_factory=list)


def plan_label_kind(warehouse: Warehouse, table: Table, label: Column, requested: str | None) -> LabelKind:
    description = f"the label {label.source} has {label.distinct_count:,} distinct values"
    if label.distinct_count < 2:
        raise TrainsetError(f"{description} in {table.path}, so there is nothing to learn. Check --label.")
    is_numeric = label.kind in ("integer", "number")
    if label.is_time or (requested == "numbers" and not is_numeric):
        raise TrainsetError(
            f"the label {label.source} holds values that are not numbers, such as '{label.maximum}'. "
            "Check --label and --label-kind, or name the words that mean missing with --format nulls=WORD."
        )
    if requested != "numbers" and label.kind == "integer" and 2 < label.distinct_count <= MAX_AMBIGUOUS_LABEL_VALUES:
        value = warehouse.quote(label.name)
        query = f"select {value}, count(*) from {table.relation} where {value} is not null group by 1"
        return _plan_integer_kind(label, dict(warehouse.execute(query).fetchall()), requested)
    name = requested or ("numbers" if is_numeric and label.distinct_count > 2 else "classes")
    if name == "classes" and label.distinct_count > MAX_CLASSES:
        raise TrainsetError(
            f"{description}, such as '{label.maximum}', and the limit is {MAX_CLASSES} classes. If they are numbers, "
            "correct the values that are not, or name those that mean missing with --format nulls=WORD."
        )
    return LabelKind(name)


def _plan_integer_kind(label: Column, row_counts: dict[int, int], requested: str | None) -> LabelKind:
    """`row_counts` has the number of rows with each value."""
    lowest, highest = min(row_counts), max(row_counts)
    labels_per_value = sum(row_counts.values()) / len(row_counts)
    all_repeat = min(row_counts.values()) > 1
    # Codes such as digits count up from 0 or 1, and a few labels cover at least half of them.
    is_sampled_code = lowest >= 0 and highest < 2 * len(row_counts) and labels_per_value < FEW_LABELS_PER_VALUE
    guess = "classes" if all_repeat or is_sampled_code else "numbers" if labels_per_value < 2 else None
    name = requested or guess
    name = name or ask_question(
        f"The label {label.source} holds {len(row_counts)} integers, from {lowest} to {highest}, and some occur "
        "only once. Are they classes or numbers?",
        {answer: f"--label-kind {answer}" for answer in ("classes", "numbers")},
    )
    unseen = []
    if name == "classes" and is_sampled_code:
        margin = int(not all_repeat and len(row_counts) >= MIN_CLASSES_TO_EXTEND)
        unseen = [code for code in range(max(lowest - margin, 0), highest + margin + 1) if code not in row_counts]
    return LabelKind(name, bool(guess) and not requested, unseen)
