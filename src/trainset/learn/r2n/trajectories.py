"""Parses lists of positions, and derives the motion between the consecutive positions of a trajectory."""

import json
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainset.errors import TrainsetError
from trainset.learn import coding
from trainset.learn.r2n.leaves import LeafColumn

Position = dict[str, float | None]


def parse_trajectories(
    column: LeafColumn, max_length: int, axes: list[str] | None
) -> tuple[pa.Table, NDArray[np.int64]]:
    """The last `max_length` positions of each value, with a column for each axis, and the length of each trajectory.

    Every position must have the coordinates `axes`. The default is the most frequent set of coordinates.
    """
    trajectories = [_parse_trajectory(column, index, max_length) for index in range(len(column.values))]
    if axes is None:
        counts = Counter(tuple(position) for trajectory in trajectories for position in trajectory)
        axes = list(max(counts, key=counts.__getitem__, default=()))
    if not axes:  # The fit saw no position, so the network has no weights for one.
        return pa.table({}), np.zeros(len(trajectories), np.int64)
    for index, trajectory in enumerate(trajectories):
        for position in trajectory:
            if list(position) != axes:
                raise TrainsetError(
                    f"{column.name} has a position with the coordinates ({', '.join(position)}) in "
                    f"{column.describe_row(index)}; expected ({', '.join(axes)}). "
                    "Give every position the same coordinates."
                )
    positions = [position for trajectory in trajectories for position in trajectory]
    table = pa.Table.from_pylist(positions, pa.schema([(axis, pa.float64()) for axis in axes]))
    return table, np.array([len(trajectory) for trajectory in trajectories], np.int64)


def _parse_trajectory(column: LeafColumn, index: int, max_length: int) -> list[Position]:
    text = column.values[index].as_py()
    try:
        positions = json.loads(text, parse_int=float)
        if not isinstance(positions, list | None):
            raise TypeError("not a list")
        return [_parse_position(position) for position in (positions or [])[-max_length:]]
    except (TypeError, ValueError) as error:
        raise TrainsetError(
            f"{column.name} has {text[:60]!r} in {column.describe_row(index)}; expected a list of positions whose "
            'coordinates are numbers, such as [[0, 1], [2, 3]] or [{"x": 0, "y": 1}]. Correct it, or make it null.'
        ) from error


def _parse_position(position: Any) -> Position:
    """The axes of a list are named 1, 2, ... Those of an object are sorted, since an engine may reorder them."""
    items = sorted(position.items()) if isinstance(position, dict) else enumerate(position, 1)
    coordinates = {str(axis): value for axis, value in items}
    if not coordinates or not all(isinstance(value, float | None) for value in coordinates.values()):
        raise TypeError("not a position")
    return coordinates


def compute_motion(rows: pa.Table, axes: list[str], starts: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    """Columns that compare each position with the previous one, and are NaN where its trajectory has none.

    `starts` has the first row of each trajectory. The column `_at`, if `rows` has it, is the time in microseconds.
    """
    is_first = np.isin(np.arange(len(rows)), starts)[:, None]

    def get_previous(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.where(is_first, np.nan, np.roll(values, 1, axis=0))

    positions = np.column_stack([coding.numbers(rows[axis]) for axis in axes])
    steps = positions - get_previous(positions)
    distances = np.linalg.norm(steps, axis=1)
    motion = {f"{axis} (step)": step for axis, step in zip(axes, steps.T, strict=True)} | {"(distance)": distances}
    with np.errstate(divide="ignore", invalid="ignore"):  # A step of no length or duration gives a missing value.
        directions = steps / distances[:, None]
        previous = get_previous(directions)
        motion["(turn cosine)"] = (previous * directions).sum(axis=1)
        if len(axes) > 1:
            motion["(turn sine)"] = previous[:, 0] * directions[:, 1] - previous[:, 1] * directions[:, 0]
        if "_at" in rows.column_names:
            times = coding.numbers(rows["_at"])[:, None]
            motion["(duration)"] = (times - get_previous(times))[:, 0]
            motion["(speed)"] = distances / motion["(duration)"]
    return motion
