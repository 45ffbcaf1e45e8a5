"""A tree ensemble in a form that does not depend on its library, and each tree as a SQL expression."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from trainset.errors import TrainsetError

Link = Literal["identity", "sigmoid", "softmax", "exp", "softplus", "signed_square", "step"]
Category = str | float
# PostgreSQL, Spark and dbt v2 parse nested expressions recursively.
MAX_NESTING_DEPTH = 60


@dataclass(frozen=True)
class Input:
    """A number that splits read. It is null where the library sees a missing value."""

    feature: str
    categories: tuple[Category, ...] | None = None  # the number is the index of the value; any other is missing
    missing_value: float | None = None

    def __hash__(self) -> int:
        """Leaves out the categories, which may be many, since each split looks up its input."""
        return hash((self.feature, self.missing_value))


@dataclass(frozen=True)
class Split:
    """A value goes left if it is at most `threshold`, or else if its integer part is among `codes`."""

    input: Input
    left: Node
    right: Node
    is_missing_left: bool
    threshold: float | None = None
    codes: Sequence[int] = ()
    truncates_to_zero: bool = False  # whether a value between -1 and 0 has the code 0


Node = Split | float


@dataclass(frozen=True)
class Margin:
    """One raw output of the model: (intercept + the sum of the trees) * scale."""

    trees: Sequence[Node]
    intercept: float = 0.0
    scale: float = 1.0


@dataclass(frozen=True)
class Ensemble:
    library: str
    margins: Sequence[Margin]
    link: Link
    is_classifier: bool
    is_float32: bool = False  # whether the library adds the trees in 32 bits
    notes: Sequence[str] = ()

    @property
    def tree_count(self) -> int:
        return sum(len(margin.trees) for margin in self.margins)

    @property
    def leaf_count(self) -> int:
        return sum(_count_leaves(tree) for margin in self.margins for tree in margin.trees)


def _count_leaves(tree: Node) -> int:
    return _count_leaves(tree.left) + _count_leaves(tree.right) if isinstance(tree, Split) else 1


def render_tree(tree: Node, aliases: dict[Input, str], depth: int = 0) -> str:
    """A `case` expression. Adds the inputs that it reads to `aliases`. A comparison with null is not true, so the
    branch for a missing value comes last, where it continues the same `case`."""
    if not isinstance(tree, Split):
        return _render_double(tree)
    if depth > MAX_NESTING_DEPTH:
        raise TrainsetError(
            f"a tree needs more than {MAX_NESTING_DEPTH} nested case expressions. Train with a lower max_depth."
        )
    branches = []
    while isinstance(tree, Split):
        alias = aliases.setdefault(tree.input, f"f{len(aliases)}")
        taken, other = (tree.right, tree.left) if tree.is_missing_left else (tree.left, tree.right)
        branches.append(f"when {_render_condition(tree, alias)} then {render_tree(taken, aliases, depth + 1)}")
        tree = other
    return f"case {' '.join(branches)} else {_render_double(tree)} end"


def _render_condition(split: Split, alias: str) -> str:
    """True for the values that do not go where a missing value goes."""
    if split.threshold == math.inf:
        return "false" if split.is_missing_left else f"{alias} is not null"
    if split.threshold is not None:
        return f"{alias} {'>' if split.is_missing_left else '<='} {_render_double(split.threshold)}"
    is_member = " or ".join(_render_code_ranges(split, alias)) or f"{alias} <> {alias}"
    return f"not ({is_member})" if split.is_missing_left else is_member


def _render_code_ranges(split: Split, alias: str) -> Iterator[str]:
    """One comparison for each run of consecutive codes. DuckDB would plan a join for each long `in` list."""
    for _, run in groupby(enumerate(sorted(split.codes)), key=lambda item: item[1] - item[0]):
        codes = [code for _, code in run]
        first, last = codes[0], codes[-1]
        if split.input.categories is not None:
            yield f"{alias} = {first}" if first == last else f"{alias} between {first} and {last}"
        else:
            lower_bound = "> -1" if first == 0 and split.truncates_to_zero else f">= {first}"
            yield f"({alias} {lower_bound} and {alias} < {last + 1})"


def _render_double(value: float) -> str:
    """With an exponent, so that no engine reads it as an integer or rounds it to a decimal's scale."""
    if not math.isfinite(value):
        raise TrainsetError(f"the model holds the value {value}, so its training diverged. Train it again.")
    text = repr(float(value))
    return text if "e" in text else f"{text.removesuffix('.0')}e0"
