"""The commands that fit a model and write a table back, on simulated data."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from PIL import Image

from benchmarks.case import Case
from benchmarks.cases import text_and_time
from trainset.simulate import takeovers

MODELS = {"items": "select * from {{ ref('data') }}"}


def make_numbers(directory: Path, rows: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(20, 32))[rng.integers(20, size=rows)] + rng.normal(size=(rows, 32))
    columns = {f"x{n}": np.where(rng.random(rows) < 0.1, np.nan, vectors[:, n]) for n in range(10)}
    columns |= {"v": vectors, "y": rng.integers(2, size=rows), "split": rng.choice(["train", "test"], rows)}
    pl.DataFrame(columns).with_row_index("id").write_parquet(directory / "data.parquet")


def make_images(directory: Path, rows: int, shape: str) -> None:
    rng = np.random.default_rng(0)
    paths = [str(directory / f"{n}.jpg") for n in range(rows)]
    for path in paths:
        Image.fromarray(rng.integers(256, size=(16, 16, 3), dtype=np.uint8)).resize((224, 224)).save(path)
    pl.DataFrame({"path": paths, "split": "train"}).with_row_index("id").write_parquet(directory / "data.parquet")


def make_accounts(directory: Path, rows: int, shape: str) -> None:
    for name, table in takeovers.simulate(rows).items():
        pq.write_table(table, directory / f"{'data' if name == 'samples' else name}.parquet")


def case(command: str, rows: int, make, arguments: str, macros: str = "") -> Case:
    return Case(command, rows, make, MODELS, command=[command, "items", *arguments.split()], macros=macros)


CASES = [
    case("impute", 500_000, make_numbers, "--key id --label y --column x0 --column x1"),
    case("cluster", 500_000, make_numbers, "--key id --column v"),
    case("stem", 300_000, text_and_time.make, "--column text"),
    case("augment", 1000, make_images, "--key id --column path --directory copies"),
]
if find_spec("torch"):  # an extra that `make bench` does not install
    CASES.append(
        case(
            "r2n",
            20_000,
            make_accounts,
            "--entities accounts --entity accounts --as-of cutoff_at --label taken_over --epochs 3 --no-cross-fit",
            "{% macro accounts() %}{{ return(" + takeovers.ENTITY_SET + ") }}{% endmacro %}",
        )
    )
