"""Where a dbt project and its profile are. Importing this does not import dbt."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trainset.errors import TrainsetError

if TYPE_CHECKING:
    from trainset.warehouse import Warehouse


@dataclass(frozen=True)
class Project:
    path: Path
    profiles_dir: Path
    target: str | None = None
    variables: Mapping[str, Any] = field(default_factory=dict)

    @contextmanager
    def connect(self) -> Iterator[Warehouse]:
        """Changes to the project directory while connected, as dbt does, so relative paths resolve from it."""
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager

        from trainset.warehouse import connect

        with chdir(self.path):
            try:
                with connect(self.path, self.profiles_dir, self.target, self.variables) as warehouse:
                    yield warehouse
            finally:
                # dbt-duckdb keeps its file locked until the process ends, which would stop the next `dbt build`.
                DuckDBConnectionManager.close_all_connections()

    def list_dbt_arguments(self) -> list[str]:
        path_arguments = ["--project-dir", str(self.path), "--profiles-dir", str(self.profiles_dir)]
        return [
            *path_arguments,
            "--vars",
            json.dumps(self.variables, default=str),
            *(["--target", self.target] if self.target else []),
        ]


def find_project(
    project_dir: str | Path | None = None,
    profiles_dir: str | Path | None = None,
    target: str | None = None,
    variables: Mapping[str, Any] | None = None,
) -> Project:
    """An omitted argument comes from dbt's environment variables, and then from dbt's default locations."""
    working_directory = Path.cwd()
    path = _find_directory_with(
        "dbt_project.yml", project_dir, "project", [working_directory, *working_directory.parents]
    )
    profiles = _find_directory_with(
        "profiles.yml", profiles_dir, "profiles", [path, working_directory, Path.home() / ".dbt"]
    )
    return Project(path, profiles, target or _get_environment_setting("TARGET"), variables or {})


def _get_environment_setting(name: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def _find_directory_with(file: str, requested: str | Path | None, kind: str, defaults: list[Path]) -> Path:
    requested = requested or _get_environment_setting(f"{kind.upper()}_DIR")
    directories = [Path(requested).expanduser().resolve()] if requested else defaults
    for directory in directories:
        if (directory / file).is_file():
            return directory
    raise TrainsetError(f"there is no {file} in {directories[0]}. Pass its directory as --{kind}-dir.")
