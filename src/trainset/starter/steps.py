"""Chooses the recipe steps that suit each column's kind."""

from collections.abc import Callable, Sequence
from typing import Any

from trainset.starter.jinja import (
    Call,
    build_package_call,
    unwrap_single,
)
from trainset.starter.samples import Samples
from trainset.starter.tables import Column

MAX_ONE_HOT_CATEGORIES = 15
MAX_WORDS = 100


def plan_column_steps(samples: Samples, has_calendar: bool) -> tuple[list[Call], list[str]]:
    """The recipe's steps, and the columns that remain text features."""
    steps: list[Call] = []

    def add_step(macro: str, columns: Sequence[str], **arguments: Any) -> None:
        steps.extend([build_package_call(macro, unwrap_single(columns), **arguments)] if columns else [])

    def select(condition: Callable[[Column], bool]) -> list[str]:
        return [column.name for column in samples.features if condition(column)]

    add_step("drop", list(samples.exclusions))
    incomplete = select(lambda column: column.kind in ("integer", "number") and column.null_count > 0)
    add_step("flag_missing", incomplete)
    add_step("impute", incomplete, strategy="median")
    add_step("date_parts", select(lambda column: column.is_time), parts=["year", "month", "weekday"])
    if has_calendar and (time := samples.time):
        has_part = {"month": (time.maximum - time.minimum).days > 730, "weekday": True, "hour": time.kind != "date"}
        add_step("date_parts", [time.name], parts=[part for part in has_part if has_part[part]], suffix="_calendar")
    add_step("tfidf", select(lambda column: column.is_free_text), min_texts=2, max_words=MAX_WORDS)

    categories = select(lambda column: column.kind == "category" and not column.is_free_text)
    many = [name for name in categories if samples.table.columns[name].distinct_count > MAX_ONE_HOT_CATEGORIES]
    add_step("one_hot", [name for name in categories if name not in many])
    label = samples.label
    is_binary = label.kind == "boolean" or (label.kind == "integer" and (label.minimum, label.maximum) == (0, 1))
    # With a time, the other folds hold labels from a row's future. A file's own split has no folds.
    if (is_binary or samples.label_kind == "numbers") and not samples.time and not samples.split_values:
        add_step("target_encode", many)
        return steps, []
    add_step("group_rare", many, min_count=5)
    return steps, many
