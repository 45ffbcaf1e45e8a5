"""Finds the files of the tables, and gives each table a name and a format."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from trainset.errors import TrainsetError
from trainset.starter import names
from trainset.starter.formats import DEFAULT_NULLS
from trainset.starter.tables import Table, find_table

FILE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".pq")
type Formats = Mapping[str, Mapping[str, Any]]  # by table name, or under '' for every table


def list_table_paths(location: Path, project_directory: Path) -> list[tuple[str, str]]:
    """Each table's name and its path or glob. A subdirectory of files is one table."""

    def get_suffix(path: Path) -> str | None:
        suffixes = [suffix for suffix in path.suffixes if suffix.lower() not in (".gz", ".zst")]
        is_table = (
            path.is_file()
            and not path.name.startswith((".", "_"))
            and suffixes
            and suffixes[-1].lower() in FILE_SUFFIXES
        )
        return path.name[path.name.rindex(suffixes[-1]) :] if is_table else None

    if not location.exists():
        raise TrainsetError(f"--tables names {location}, which does not exist.")
    if location.is_file():
        return [(location.name.removesuffix(get_suffix(location) or ""), str(location))]
    tables = []
    for path in sorted(location.iterdir()):
        if suffix := get_suffix(path):
            tables.append((path.name.removesuffix(suffix), str(path)))
        elif path.is_dir() and not path.name.startswith(".") and not (path / "dbt_project.yml").exists():
            suffix = next(filter(None, map(get_suffix, path.rglob("*"))), None)
            tables += [(path.stem, f"{path}/**/*{suffix}")] if suffix and path != project_directory else []
    return tables


def name_tables(paths: Sequence[tuple[str, str]], formats: Formats) -> list[Table]:
    tables: list[Table] = []
    for name, path in paths:
        # A table's var must not be another's `_columns` or `_format`.
        used = [table.name + suffix for table in tables for suffix in ("", "_columns", "_format")]
        tables.append(Table(names.make_identifier(name.lower(), used, "table"), path, dict(formats.get("", {}))))
    for name, settings in formats.items():
        if table := find_table(tables, name):
            table.format |= settings
        elif name:
            raise TrainsetError(f"--format names the table '{name}'. Use one of: {', '.join(t.name for t in tables)}.")
    # In a var, `nulls` replaces the default words. Here it adds to them, unless it is given empty.
    for table in (table for table in tables if "nulls" in table.format):
        words = table.format["nulls"]
        table.format["nulls"] = (
            list(filter(None, words)) if "" in words else list(dict.fromkeys([*DEFAULT_NULLS, *words]))
        )
    return tables
