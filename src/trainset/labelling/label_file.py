"""Writes a label file that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from trainset.errors import TrainsetError

FORMULA_PATTERN = re.compile(r"[\t\r]|\s*[-+=@]")
NEGATIVE_NUMBER_PATTERN = re.compile(r"-[0-9]+(\.[0-9]+)?")


def check_file_is_new(path: Path) -> None:
    if path.exists(follow_symlinks=False):
        raise TrainsetError(f"{path} exists already, and a label file is never overwritten. Pass another --output.")
    if path.suffix.lower() != ".csv":
        raise TrainsetError(f"--output is {path}, and a label file is a CSV file. End its name with .csv.")


def choose_next_path(directory: Path) -> Path:
    """`round_<n>.csv`, after the highest round in `directory`."""
    numbers = [int(match[1]) for path in directory.glob("*") if (match := re.match(r"(?i)round_([0-9]+)", path.name))]
    return directory / f"round_{max(numbers, default=0) + 1}.csv"


def write_label_file(path: Path, columns: Mapping[str, Sequence[Any]]) -> None:
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    csv.writer(text := io.StringIO()).writerows(map(format_cell, row) for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Excel reads UTF-8 only after a byte order mark, which ASCII does not need.
    with path.open("x", encoding="ascii" if text.getvalue().isascii() else "utf-8-sig", newline="") as file:
        file.write(text.getvalue())


def format_cell(value: Any) -> str:
    """Text that would start a formula gets a leading apostrophe, which `add_labels` ignores."""
    if isinstance(value, str):
        return f"'{value}" if FORMULA_PATTERN.match(value) and not NEGATIVE_NUMBER_PATTERN.fullmatch(value) else value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def escape_inner_formulas(value: Any) -> Any:
    """Where the list separator is a semicolon, a spreadsheet starts a new cell at each one, even inside quotes."""
    return re.sub(r"(?<=;)(?=[\s\"]*[-+=@])", "'", value) if isinstance(value, str) else value
