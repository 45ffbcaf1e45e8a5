"""Runs a project of incremental models in this process, and compares each with a rebuild."""

import copy
import io
import os
from collections import Counter
from contextlib import chdir, contextmanager, redirect_stdout
from unittest.mock import patch

import duckdb
import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.adapters.factory import FACTORY
from dbt.cli.main import dbtRunner
from dbt_common.events.event_manager_client import cleanup_event_logger

INCREMENTAL = "{{ config(materialized='trainset_incremental') }}\n"
VIEW = "{{ config(materialized='view') }}\n"
EPHEMERAL = "{{ config(materialized='ephemeral') }}\n"


class IncrementalProject:
    """Parses only after `write`, so a run costs a fraction of a second for each model."""

    def __init__(self, new_project, source_tables, models, time_zone="UTC"):
        source = {"name": "raw", "schema": "{{ target.schema }}", "tables": [{"name": name} for name in source_tables]}
        self.project = new_project(files={"models/sources.yml": yaml.safe_dump({"sources": [source]})})
        self.manifest = None
        self.write({f"models/{name}.sql": sql for name, sql in models.items()})
        self.set_time_zone(time_zone)
        self.execute("create schema if not exists {schema}")

    def write(self, files):
        self.project.write(files)
        self.manifest = None

    def set_time_zone(self, time_zone):
        self.time_zone = time_zone
        if self.project.target == "duckdb":
            profiles = yaml.safe_load((self.project.path / "profiles.yml").read_text())
            profiles["scratch"]["outputs"]["duckdb"]["settings"]["TimeZone"] = time_zone
            self.project.write({"profiles.yml": yaml.safe_dump(profiles)})

    @contextmanager
    def open_cursor(self):
        if self.project.target == "duckdb":
            with duckdb.connect(self.project.scratch.database_file) as connection:
                yield connection.execute(f"set TimeZone = '{self.time_zone}'")
            return
        cursor = self.project.session.warehouse.execute(f"set time zone '{self.time_zone}'")
        try:
            yield cursor
        finally:
            cursor.execute("reset time zone")

    def execute(self, *statements):
        """Returns the rows of the last statement. `{schema}` stands for the project's schema."""
        with self.open_cursor() as cursor:
            for statement in statements:
                cursor.execute(statement.replace("{schema}", self.project.schema))
            return cursor.fetchall() if cursor.description else None

    def invoke(self, *arguments, manifest=None):
        """The patches keep the adapter of the `db` fixture, which lives in the same globals."""
        with (
            chdir(self.project.path),
            redirect_stdout(io.StringIO()),
            patch.object(FACTORY, "adapters", {}),
            patch.object(DuckDBConnectionManager, "_ENV", None),
            patch("dbt.flags.GLOBAL_FLAGS"),
            patch.dict(os.environ, PGTZ=self.time_zone),
        ):
            result = dbtRunner(manifest).invoke(["--log-level-file", "none", "--no-write-json", *arguments])
            cleanup_event_logger()
            if DuckDBConnectionManager._ENV:
                DuckDBConnectionManager._ENV.close()
        if result.exception:
            raise result.exception
        return result.result

    def run_dbt(self, *arguments):
        """dbt's result for each model, by name."""
        if self.manifest is None:
            self.manifest = self.invoke("parse")
            self.parsed_nodes = self.manifest.nodes
        self.manifest.nodes = copy.deepcopy(self.parsed_nodes)  # dbt compiles nodes in place
        return {result.node.name: result for result in self.invoke("run", *arguments, manifest=self.manifest)}

    def run(self, *arguments):
        """Asserts that each incremental table equals a rebuild, and returns its outcome by name: 'unchanged',
        'rebuilt', or the start of the refresh."""
        outcomes = {}
        for name, result in self.run_dbt(*arguments).items():
            assert result.status == "success", result.message
            if result.node.config.materialized == "trainset_incremental":
                self.assert_equals_rebuild(result.node)
                word, _, start_time = result.message.partition(" from ")
                outcomes[name] = {"UNCHANGED": "unchanged", "REPAIRED": start_time}.get(word, "rebuilt")
        return outcomes

    def assert_equals_rebuild(self, node):
        """The engine runs the compiled SQL, in which every directive is a comment."""
        schema = self.project.schema
        with self.open_cursor() as cursor:
            cursor.execute(f"drop table if exists {schema}.rebuilt")
            cursor.execute(f"create table {schema}.rebuilt as {node.compiled_code}")
            tables = []
            for name in (node.alias, "rebuilt"):
                cursor.execute(
                    "select column_name, data_type, numeric_scale from information_schema.columns "
                    f"where table_schema = '{schema}' and table_name = '{name}' order by ordinal_position"
                )
                columns = cursor.fetchall()
                cursor.execute(f"select cast(compared as text) from {schema}.{name} as compared")
                tables.append((columns, Counter(cursor.fetchall())))
        assert tables[0] == tables[1], node.name
