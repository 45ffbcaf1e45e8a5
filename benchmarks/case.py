"""What a benchmark is: inputs, our models, the peers that do the same work, and a check that they agree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

# Called with a connection on which `ours` and `theirs` are the two results. Raises if they differ.
Check = Callable[[duckdb.DuckDBPyConnection], None]


@dataclass(frozen=True)
class Peer:
    """Either `function` or `sql`.

    `function` is "module:name" under benchmarks/peers. It is called with the directory of inputs and the
    path of the Parquet file to write, in a process of its own, and timed without its imports.
    `requirements` give it an environment of its own. `sql` is a dbt model, run and timed as ours are.
    With `after_ours` that model reads our result, as a reference for the cost of writing it.
    """

    name: str
    function: str | None = None
    sql: str | None = None
    requirements: Sequence[str] = ()
    check: Check | None = None  # instead of the case's
    after_ours: bool = False


@dataclass(frozen=True)
class Case:
    """`make(directory, rows, shape)` writes Parquet files, and `name.parquet` is then `ref('name')`.

    `models` are built and timed, or else the package's own models that `select` names.
    `result` is the model that peers are compared with: by default, the last of `models`.

    With `command`, the arguments of a `trainset` command, the models are built first and the command is timed.
    `{project}` in `result` is the directory that it ran in. `setup_command` runs once before it, untimed.
    """

    name: str
    rows: int
    make: Callable[[Path, int, str], None]
    models: Mapping[str, str] = field(default_factory=dict)
    peers: Sequence[Peer] = ()
    check: Check | None = None
    shapes: Sequence[str] = ("skewed",)
    variables: Mapping[str, Any] = field(default_factory=dict)
    select: str | None = None
    result: str | None = None
    macros: str = ""
    command: Sequence[str] = ()
    setup_command: Sequence[str] = ()


def equal_on(*key: str, tolerance: float = 1e-9) -> Check:
    """The results have the same rows, paired by `key`, in every column of the peer's."""

    def check(connection: duckdb.DuckDBPyConnection) -> None:
        for side in ("ours", "theirs"):
            connection.execute(f"create or replace temp table {side}_sorted as from {side} order by {', '.join(key)}")
        for column in connection.table("theirs").columns:
            ours, theirs = (
                connection.sql(f'select "{column}" as v from {side}_sorted').df()["v"] for side in ("ours", "theirs")
            )
            if theirs.dtype.kind in "biuf":
                ours, theirs = (side.to_numpy(float, na_value=np.nan) for side in (ours, theirs))
                np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, err_msg=column)
            elif not ours.equals(theirs):
                raise AssertionError(f"{column} differs")

    return check
