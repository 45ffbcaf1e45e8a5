"""Builds the documented examples and both pipelines on a user's warehouse and on DuckDB, and compares them."""

import difflib
import signal
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import yaml

from trainset import scratch
from trainset.errors import TrainsetError
from trainset.examples.comparison import Rows, find_difference
from trainset.examples.pages import read_pages, render_rows
from trainset.examples.project import ExampleProject, build_example_project
from trainset.project import Project
from trainset.scratch_schema import TERMINATION_SIGNALS
from trainset.simulate import activity, search
from trainset.warehouse import Warehouse, connect

PIPELINES = ("churn", "search")
SEARCH_INPUTS = ("searches", "impressions", "clicks", "items", "users", "actions", "candidates")


@dataclass(frozen=True)
class Outcome:
    """`source` is a page or a pipeline. `problem` is None if the model equals DuckDB's."""

    source: str
    model: str
    problem: str | None


def verify_engine(project: Project, names: Sequence[str], report_progress: Callable[[str], None]) -> list[Outcome]:
    """`names` are pages and pipelines, by default all. `project` supplies only its profile and its quoting."""
    examples, variables = _plan_examples(names)
    schema = f"trainset_scratch_{uuid.uuid4().hex[:12]}"
    with tempfile.TemporaryDirectory() as directory, _raise_on_termination():
        reference = scratch.create(Path(directory, "reference"), variables=variables)
        candidate = scratch.create(Path(directory, "candidate"), variables=variables)
        reference.write(examples.files)
        candidate.write(examples.files)
        _use_profile_and_schema(candidate, project, schema)
        target = replace(project, path=candidate.path)
        # A profile that cannot connect fails here, before minutes of work.
        _run_dbt(candidate, project.path, ["debug", "--connection", *target.list_dbt_arguments()])
        report_progress("Building on DuckDB.")
        # Every location is explicit, since dbt's environment variables may name the user's project.
        on_duckdb = Project(reference.path, reference.path, "duckdb")
        _run_dbt(reference, reference.path, [*_list_run_arguments(on_duckdb), "--profile", "scratch"])
        report_progress(f"Building on the warehouse, in the schema {schema}.")
        try:
            _run_dbt(candidate, project.path, _list_run_arguments(target), allow_failed_models=True)
        except BaseException:
            with _connect_and_drop_schema(target, project.path, schema):
                raise
        with _connect_and_drop_schema(target, project.path, schema) as warehouse:
            return _compare_models(warehouse, candidate.results(), reference, examples)


def _plan_examples(names: Sequence[str]) -> tuple[ExampleProject, dict[str, str]]:
    """The project's files, and the vars that turn on its pipelines."""
    pages = read_pages()
    choices = [*pages, *PIPELINES]
    for name in names:
        if name not in choices:
            closest = difflib.get_close_matches(name, choices, n=3, cutoff=0)
            raise TrainsetError(f"{name} is no guide, macro or pipeline with an example. Try: {', '.join(closest)}.")
    selected = names or choices
    examples = build_example_project({name: text for name, text in pages.items() if name in selected})
    inputs = {}
    if "churn" in selected:
        inputs["activity"] = activity.simulate(users=60)
    if "search" in selected:
        tables = search.simulate(impressions=1000)
        inputs |= {name: tables[name] for name in SEARCH_INPUTS}
    examples.files |= {f"models/simulated_{name}.sql": render_rows(table.to_pylist()) for name, table in inputs.items()}
    return examples, {f"trainset_{name}": f"{{{{ ref('simulated_{name}') }}}}" for name in inputs}


def _use_profile_and_schema(candidate: scratch.Scratch, project: Project, schema: str) -> None:
    settings, user_settings = (
        yaml.safe_load((path / "dbt_project.yml").read_text(encoding="utf-8"))
        for path in (candidate.path, project.path)
    )
    settings |= {key: user_settings[key] for key in ("profile", "quoting") if key in user_settings}
    candidate.write(
        {
            "dbt_project.yml": yaml.safe_dump(settings),
            "macros/generate_schema_name.sql": (
                f"{{% macro generate_schema_name(custom_schema_name, node) %}}{schema}{{% endmacro %}}"
            ),
        }
    )


def _list_run_arguments(project: Project) -> list[str]:
    return ["run", *project.list_dbt_arguments(), "--target-path", str(project.path / "target")]


def _run_dbt(
    project: scratch.Scratch, working_directory: Path, arguments: Sequence[str], allow_failed_models: bool = False
) -> None:
    """Relative paths in the profile resolve from `working_directory`."""
    completed = subprocess.run(project.command(*arguments), cwd=working_directory, capture_output=True, text=True)
    # dbt exits with 1 if a model failed, and with 2 if it could not run.
    if completed.returncode not in ((0, 1) if allow_failed_models else (0,)):
        output = (completed.stdout + completed.stderr).strip().splitlines()[-12:]
        raise TrainsetError(f"dbt {arguments[0]} failed: " + "\n".join(output))


@contextmanager
def _connect_and_drop_schema(target: Project, working_directory: Path, schema: str) -> Iterator[Warehouse]:
    """No connection is held while dbt runs, since DuckDB and an in-process Spark admit one process."""
    with (
        chdir(working_directory),
        connect(target.path, target.profiles_dir, target.target, target.variables) as warehouse,
    ):
        try:
            yield warehouse
        finally:
            warehouse.adapter.connections.rollback_if_open()
            warehouse.adapter.drop_schema(warehouse.locate(f"{schema}.any").without_identifier())


@contextmanager
def _raise_on_termination() -> Iterator[None]:
    """Makes SIGTERM and SIGHUP raise KeyboardInterrupt, so that the schema is dropped."""
    numbers = [number for number in TERMINATION_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _compare_models(
    warehouse: Warehouse, results: Mapping[str, Any], reference: scratch.Scratch, examples: ExampleProject
) -> list[Outcome]:
    pages_by_model = {name: page for page, names in examples.model_names.items() for name in names}
    outcomes, nodes = [], warehouse.nodes()
    with duckdb.connect(reference.database_file, read_only=True) as connection:
        for name, result in sorted(results.items()):
            source = pages_by_model.get(name) or next((part for part in nodes[name].fqn if part in PIPELINES), "inputs")
            if result["status"] == "success":
                actual = warehouse.rows(f"select * from {warehouse.locate(name)}")
                expected = connection.table(name).to_arrow_table().to_pylist()
                problem = find_difference(_normalize(actual), _normalize(expected), warehouse.adapter.type())
            else:
                problem = " ".join((result["message"] or "skipped, since a parent failed").split())
            outcomes.append(Outcome(source, name, problem))
    return outcomes


def _normalize(rows: Rows) -> Rows:
    return [{name: _normalize_value(value) for name, value in row.items()} for row in rows]


def _normalize_value(value: Any) -> Any:
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).replace(tzinfo=None)
    return float(value) if isinstance(value, Decimal) else value
