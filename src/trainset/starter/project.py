"""Writes the new project. The inputs are validated in a temporary project, so a failure writes nothing."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import yaml

from trainset.errors import TrainsetError, format_error_line
from trainset.package import PACKAGE, copy_package
from trainset.progress import progress
from trainset.project import Project
from trainset.starter.inputs import Input, InputReport, inspect_input
from trainset.warehouse import Warehouse

VENDORED = "packages/trainset"
INSTALLED = "dbt_packages/trainset"  # where `dbt deps` would put it
DATABASE = "warehouse.duckdb"
PROJECT_PATHS = ("dbt_project.yml", "profiles.yml", "packages.yml", VENDORED, INSTALLED)
MACRO_DIRECTORIES = [f"macros/{name}" for name in ("dialect", "core", "incremental", "samples", "inputs", "companion")]
IGNORED = f"target/\nlogs/\ndbt_packages/\nbaselines/\nexports/\n.user.yml\n{DATABASE}*\n"


def create_project(directory: Path, inputs: Sequence[Input]) -> list[InputReport]:
    """`directory` and the inputs' paths are absolute."""
    check_paths_are_free(directory)
    reports = []
    with open_temporary_warehouse() as warehouse:
        for source in progress(inputs, "Reading", unit="input"):
            with translate_errors(source.path):
                reports.append(inspect_input(warehouse, source))

    variables: dict[str, Any] = {}
    for report in reports:
        variables |= replace(report.input, path=relativize_path(directory, report.input.path)).variables()
    write_project(directory, variables, {})
    return reports


def check_paths_are_free(directory: Path, paths: Iterable[str] = (*PROJECT_PATHS, DATABASE)) -> None:
    for path in paths:
        if os.path.lexists(directory / path):
            raise TrainsetError(
                f"{directory / path} exists already, and init overwrites nothing. Name another directory."
            )


@contextmanager
def open_temporary_warehouse() -> Iterator[Warehouse]:
    """An empty project with only the macros that read and split a table, since parsing is most of init's time."""
    with tempfile.TemporaryDirectory(prefix="trainset-") as temporary:
        directory = Path(temporary)
        for name in MACRO_DIRECTORIES:
            shutil.copytree(PACKAGE / name, directory / INSTALLED / name, ignore=shutil.ignore_patterns("*.yml"))
        (directory / INSTALLED / "dbt_project.yml").write_text("name: trainset\n")
        _write_settings(directory, "temporary_project", {})
        with Project(directory, directory).connect() as warehouse:
            yield warehouse


def write_project(directory: Path, variables: Mapping[str, Any], files: Mapping[str, str]) -> None:
    """`files` are the project's models and macros, by path."""
    check_paths_are_free(directory, files)
    copy_package(directory / VENDORED)
    shutil.copytree(directory / VENDORED, directory / INSTALLED)
    _write_settings(directory, f"{derive_model_prefix(directory)}_project", variables, has_models=bool(files))
    for path, text in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(text, encoding="utf-8")
    if not os.path.lexists(directory / ".gitignore"):
        (directory / ".gitignore").write_text(IGNORED)


def derive_model_prefix(directory: Path) -> str:
    """An identifier, as dbt requires. The project's name adds a suffix, so that no package or macro has it."""
    name = re.sub(r"[^a-z0-9]+", "_", directory.name.lower()).rstrip("_")
    return re.sub(r"^(?=\d)", "_", name) or "my"


@contextmanager
def translate_errors(path: str) -> Iterator[None]:
    """Wraps the reading of the file `path`."""
    try:
        yield
    except click.Abort:
        raise
    except Exception as error:
        raise TrainsetError(_translate_error(error, path)) from error


def relativize_path(directory: Path, path: str) -> str:
    """A file inside the project is named from there, so that the project can move."""
    return Path(path).relative_to(directory).as_posix() if Path(path).is_relative_to(directory) else path


def _translate_error(error: Exception, path: str) -> str:
    """The macros' messages name vars, which init takes as options. DuckDB's name the file after a list of advice."""
    message, match_count = re.subn(r"^.*?trainset\.(read_input|settings): ", "", format_error_line(error))
    if not match_count and path not in message.split(" Possible ")[0]:
        file_match = re.search(r" file = (.+?) delimiter = ", message)
        message = f"{file_match[1] if file_match else path}: {message}"
    message = re.split(" Possible (?:fixes|Solution)", message)[0]
    if "Invalid unicode" in message:
        return f"{message} Add: --format encoding=latin-1 (or utf-16)"
    if "is not latin-1 encoded" in message:
        return f"{message}. Windows' € and curly quotes are not in latin-1: save the file as CSV UTF-8."
    if "_format" in message or "_columns" in message:
        message += " Here, write these as --format KEY=VALUE or --column NAME=SQL."
    return message


def _write_settings(directory: Path, name: str, variables: Mapping[str, Any], has_models: bool = False) -> None:
    output = yaml.safe_load((PACKAGE / "profiles.yml").read_text())["trainset"]["outputs"]["duckdb"]
    files = {
        "dbt_project.yml": {
            "name": name,
            "profile": name,
            "flags": {"send_anonymous_usage_stats": False},
            **({"models": {name: {"+materialized": "table"}}} if has_models else {}),
            "vars": dict(variables),
        },
        "profiles.yml": {name: {"target": "duckdb", "outputs": {"duckdb": output | {"path": DATABASE}}}},
        "packages.yml": {"packages": [{"local": VENDORED}]},
    }
    for file, content in files.items():
        (directory / file).write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True), encoding="utf-8")
