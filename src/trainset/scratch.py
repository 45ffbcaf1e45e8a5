"""A throwaway dbt project that installs trainset as a user's project would. Tests and benchmarks run in one."""

import json
import os
import subprocess
import sys
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from trainset.package import PACKAGE, copy_package


@dataclass(frozen=True)
class Scratch:
    path: Path
    target: str
    schema: str
    dbt_v2: Path | None = None  # the environment of dbt v2, if that runs the commands

    @property
    def database_file(self) -> Path:
        return self.path / "warehouse.duckdb"

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")

    def set_vars(self, variables: Mapping[str, Any]) -> None:
        project = {
            "name": "scratch",
            "profile": "scratch",
            "flags": {"send_anonymous_usage_stats": False},
            "models": {"scratch": {"+materialized": "table"}},
            "vars": dict(variables),
        }
        self.write({"dbt_project.yml": yaml.safe_dump(project, sort_keys=False)})

    def command(self, *arguments: str) -> list[str]:
        if self.dbt_v2 is None:
            return [str(Path(sys.executable).with_name("dbt")), "--no-use-colors", *arguments]
        variables = [f"LD_LIBRARY_PATH={self.dbt_v2}/lib", "DBT_DISABLE_VERSION_CHECK=1", "RUST_BACKTRACE=0"]
        options = ["--no-version-check", "--no-send-anonymous-usage-stats"]
        return ["env", "PYTHONPATH=", *variables, f"{self.dbt_v2}/bin/dbt", *arguments, *options]

    def dbt(self, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run_command(self.command(*arguments), check)

    def run_command(
        self, command: Sequence[str], check: bool = True, variables: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run `command` in the project, with extra environment `variables`. Its whole output is in `stdout`."""
        completed = subprocess.run(
            command,
            cwd=self.path,
            env={**os.environ, **(variables or {})},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if check and completed.returncode:
            raise RuntimeError(completed.stdout)
        return completed

    def results(self) -> dict[str, dict[str, Any]]:
        """What the last dbt command reported, by node name."""
        report = json.loads((self.path / "target" / "run_results.json").read_text())
        return {result["unique_id"].split(".")[2]: result for result in report["results"]}


def create(
    path: Path,
    target: str = "duckdb",
    variables: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    dbt_v2: Path | None = None,
) -> Scratch:
    """Write the project, with a database file or schema of its own. `settings` are the engine's."""
    schema = "main" if target == "duckdb" else f"scratch_{os.getpid()}_{uuid.uuid4().hex[:8]}"
    project = Scratch(path, target, schema, dbt_v2 and dbt_v2.resolve())
    output = yaml.safe_load((PACKAGE / "profiles.yml").read_text())["trainset"]["outputs"][target]
    output |= {"schema": schema, "threads": 1}
    if target == "duckdb":
        output["path"] = str(project.database_file)
        output["settings"] |= settings or {}
    elif target == "spark":
        output["server_side_parameters"] |= {"spark.sql.warehouse.dir": str(path / "tables"), **(settings or {})}
    project.write(
        {
            "profiles.yml": yaml.safe_dump({"scratch": {"target": target, "outputs": {target: output}}}),
            "packages.yml": yaml.safe_dump(
                {"packages": [{"local": "dbt_packages/trainset" if dbt_v2 else str(PACKAGE)}]}
            ),
        }
    )
    project.set_vars(variables or {})
    installed = path / "dbt_packages" / "trainset"
    if dbt_v2:  # dbt v2 would read the checkout's virtual environments through a link to it.
        copy_package(installed)
    else:  # The link that `dbt deps` would make, without its seconds of start-up.
        installed.parent.mkdir()
        installed.symlink_to(PACKAGE)
    return project
