"""A connection to the warehouse of a dbt project, on which its macros can be called."""

import difflib
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
from dbt.adapters.factory import adapter_management, get_adapter
from dbt.cli.flags import Flags
from dbt.cli.types import Command
from dbt.clients.jinja import get_rendered
from dbt.config.runtime import RuntimeConfig, load_profile, load_project
from dbt.constants import PARTIAL_PARSE_FILE_NAME
from dbt.context.providers import generate_runtime_model_context
from dbt.flags import set_flags
from dbt.parser.manifest import parse_manifest
from dbt.parser.sql import SqlBlockParser
from dbt.tracking import do_not_track
from dbt_common.clients.system import get_env
from dbt_common.context import set_invocation_context
from dbt_common.events.event_manager_client import cleanup_event_logger

from trainset.errors import TrainsetError
from trainset.transfer import create_transfer
from trainset.transfer.adapter import AdapterTransfer

OWNERSHIP_COMMENT = "Written by the trainset command."


@dataclass(frozen=True)
class Column:
    """A row of a training set's `<model>_columns`. `role` is id, label, split, weight, feature or other."""

    name: str
    role: str
    description: str


@dataclass
class Warehouse:
    """A parsed project and an open connection. Parsing takes seconds; a macro call, milliseconds."""

    config: Any
    manifest: Any
    adapter: Any
    context: dict[str, Any]
    _quoted_columns: dict[str, str] = field(default_factory=dict, init=False)

    def render(self, template: str, **names: Any) -> str:
        """Render Jinja as a model of the project would, with `names` as extra variables."""
        return str(get_rendered(template, {**self.context, **names}))

    @cached_property
    def transfer(self) -> AdapterTransfer:
        return create_transfer(self)

    def execute(self, sql: str) -> Any:
        """Run SQL. The result has `fetchall()`. For values other than integers and text, use `rows` or `read`."""
        return self.transfer.execute(sql)

    def rows(self, sql: str) -> list[dict[str, Any]]:
        return self.transfer.fetch_rows(sql)

    def stream(self, sql: str, batch_rows: int = 65_536) -> pa.RecordBatchReader:
        """The result as Arrow batches. Read it to the end before the next query."""
        return self.transfer.read(sql, batch_rows)

    def read(self, sql: str) -> pa.Table:
        return self.stream(sql).read_all()

    def schema(self, relation: Any) -> pa.Schema:
        return self.transfer.fetch_schema(f"select * from {relation}")

    @cached_property
    def macros(self) -> Any:
        """The one bridge to the package's macros. Python calls the public ones, and those of `macros/companion`."""
        if "trainset" not in self.context:
            raise TrainsetError("this project does not install trainset. Add it to packages.yml and run: dbt deps")
        return SimpleNamespace(**self.context["trainset"])

    def sql(self, entry: str, *arguments: Any) -> str:
        """The SQL of a template in `macros/dialect`."""
        return str(self.macros.companion_render_dialect(entry, list(arguments)))

    def quote(self, column: str) -> str:
        if column not in self._quoted_columns:
            self._quoted_columns[column] = str(self.macros.companion_quote(column))
        return self._quoted_columns[column]

    def literal(self, value: Any) -> str:
        return str(self.macros.companion_render_literal(value))

    def parse_duration(self, command: str, parameter: str, duration: str) -> int:
        """A duration such as '7d', in microseconds. An error names `command` and `parameter`."""
        return int(self.macros.companion_parse_duration(command, parameter, duration))

    def nodes(self) -> dict[str, Any]:
        """The enabled models, seeds and snapshots by name. The project's own hide those of its packages."""
        nodes = [node for node in self.manifest.nodes.values() if node.is_refable]
        return {node.name: node for node in sorted(nodes, key=lambda n: n.package_name == self.config.project_name)}

    def list_upstream_nodes(self, node: Any) -> list[Any]:
        """`node` and the models, seeds, snapshots and sources that it is built from, parents first."""
        nodes = {**self.manifest.nodes, **self.manifest.sources}
        graph: dict[str, list[str]] = {}
        pending = [node.unique_id]
        while pending:
            if (unique_id := pending.pop()) not in graph:
                graph[unique_id] = list_parent_ids(nodes[unique_id])
                pending += graph[unique_id]
        return [nodes[unique_id] for unique_id in TopologicalSorter(graph).static_order()]

    def locate(self, name: str) -> Any:
        """Where the model `name` is or would be. Any other name is `schema.table`, or a table in the target schema."""
        if node := self.nodes().get(name):
            return self.adapter.Relation.create_from(self.config, node)
        schema, _, table = name.rpartition(".")
        credentials = self.config.credentials
        return self.adapter.Relation.create(credentials.database, schema or credentials.schema, table)

    def column_names(self, relation: Any) -> list[str]:
        """Empty where the relation does not exist."""
        return list(self.macros.companion_fetch_column_names(relation))

    def exists(self, name: str) -> bool:
        return bool(self.column_names(self.locate(name)))

    def has_columns(self, name: str, *columns: str) -> bool:
        return set(columns) <= set(self.column_names(self.locate(name)))

    def relation(self, name: str) -> Any:
        """As `locate`, for what must exist. Write the result into SQL as it is."""
        relation, nodes = self.locate(name), self.nodes()
        if self.column_names(relation):
            return relation
        if name not in nodes:
            close_matches = difflib.get_close_matches(name, nodes, n=1)
            hint = f"Did you mean {close_matches[0]}?" if close_matches else "`dbt ls` lists the models."
            raise TrainsetError(f"there is no model or table named {name}. {hint}")
        if nodes[name].is_ephemeral:
            raise TrainsetError(f"{name} is ephemeral, so it cannot be read. Materialize it as a table or view.")
        raise TrainsetError(f"{name} is not built yet. Run: dbt build --select +{name}")

    def roles(self, model: str) -> list[Column]:
        """The columns of a training set, in order, as the model `<model>_columns` describes them."""
        column_names, columns_model = self.column_names(self.relation(model)), f"{model}_columns"
        if columns_model not in self.nodes() and not self.exists(columns_model):
            raise TrainsetError(
                f"nothing says which columns of {model} are features. Add the model {columns_model}.sql and build it: "
                f"{{{{ trainset.describe_columns(ref('{model}'), label='your_label', id='your_key') }}}}"
            )
        rows = self.rows(f"select column_name, role, description from {self.relation(columns_model)}")
        rows_by_name = {row["column_name"]: row for row in rows}
        if stale := sorted(set(column_names) ^ set(rows_by_name)):
            raise TrainsetError(
                f"{columns_model} and {model} differ on the column {stale[0]}. Run: dbt build -s {columns_model}"
            )
        return [
            Column(name, rows_by_name[name]["role"], rows_by_name[name]["description"] or "") for name in column_names
        ]

    def check_writable(self, name: str) -> None:
        """Raises unless `write` may create or replace the table `name`."""
        relation = self.locate(name)
        if name in self.nodes():
            raise TrainsetError(f"{name} is a model of the project. Choose another name for the new table.")
        if self.column_names(relation) and not self.is_written_by_trainset(relation):
            raise TrainsetError(f"{name} exists, and trainset did not write it. Drop it or choose another name.")

    def write(self, name: str, table: pa.Table) -> Any:
        """Create the table `name` (see `locate`), or replace one that this method made. Returns its relation."""
        self.check_writable(name)
        relation = self.locate(name)
        self.create_schema(relation)
        with self.transaction():
            self.transfer.replace(relation, table)
            self.execute(self.sql("transfer.set_comment", relation, self.literal(OWNERSHIP_COMMENT)))
        return relation

    def create_schema(self, relation: Any) -> None:
        """Creates the schema of `relation` if it is missing. A user may write in a schema, yet not create one."""
        schemas = self.adapter.list_schemas(relation.database and str(relation.include(schema=False, identifier=False)))
        if relation.schema.lower() not in map(str.lower, schemas):
            self.adapter.create_schema(relation)

    def is_written_by_trainset(self, relation: Any) -> bool:
        """Whether `write` made the existing table `relation`."""
        names = map(self.literal, (relation.schema, relation.identifier))
        database = relation.include(schema=False, identifier=False) if relation.database else ""
        query = self.sql("transfer.get_comment", relation, *names, database, relation.without_identifier())
        return ("Comment", OWNERSHIP_COMMENT) in [tuple(row[:2]) for row in self.execute(query).fetchall()]

    def analyze(self, relation: Any) -> None:
        """Gives the planner a new table's statistics, where it does not keep them by itself."""
        if template := self.macros.companion_get_dialect("transfer")["analyze"]:
            self.execute(template.format(relation))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commits at the end, or on an error rolls back. dbt's own queries may have begun it already."""
        connections = self.adapter.connections
        if not connections.get_thread_connection().transaction_open:
            connections.begin()
        try:
            yield
        except BaseException:
            connections.rollback_if_open()
            raise
        connections.commit()


def list_parent_ids(node: Any) -> list[str]:
    return [
        parent for parent in node.depends_on_nodes if parent.split(".")[0] in ("model", "seed", "snapshot", "source")
    ]


def _seed_parse_cache(target_directory: Path, project_file: Path) -> None:
    """Starts a missing or outdated cache from that of the user's `dbt`. dbt validates a cache before it uses one."""
    cache, dbt_cache = target_directory / PARTIAL_PARSE_FILE_NAME, target_directory.with_name(PARTIAL_PARSE_FILE_NAME)
    if dbt_cache.exists() and (not cache.exists() or cache.stat().st_mtime < project_file.stat().st_mtime):
        target_directory.mkdir(exist_ok=True)
        shutil.copyfile(dbt_cache, cache)


@contextmanager
def connect(
    project_dir: Path,
    profiles_dir: Path | None = None,
    target: str | None = None,
    variables: Mapping[str, Any] | None = None,
    ref: Callable[[str], Any] | None = None,
) -> Iterator[Warehouse]:
    """Parse a dbt project and connect through its profile. `ref` replaces dbt's function of that name."""
    set_invocation_context(get_env())
    do_not_track()
    cleanup_event_logger()
    options = {"project_dir": str(project_dir), "profiles_dir": str(profiles_dir or project_dir)}
    flags: Any = Flags.from_dict(Command.COMPILE, options)
    set_flags(flags)
    cli_vars = dict(variables or {})
    profile = load_profile(str(project_dir), cli_vars, target_override=target)
    project = load_project(str(project_dir), False, profile, cli_vars)
    # The user's `dbt` may be another version, such as v2, so the artifacts of the two are kept apart. Other vars
    # invalidate the whole parse cache, so they have a cache of their own.
    project.target_path = str(Path(project.target_path, "trainset_vars" if cli_vars else "trainset"))
    _seed_parse_cache(project_dir / project.target_path, project_dir / "dbt_project.yml")
    config = RuntimeConfig.from_parts(project, profile, flags)
    config.cli_vars = cli_vars  # from_parts reads them from the flags, which have none
    with adapter_management():
        manifest = parse_manifest(config, write_perf_info=False, write=False, write_json=False, active_integrations=[])
        adapter: Any = get_adapter(config)
        node: Any = SqlBlockParser(config, manifest, config).parse_remote("select 1", "inline")
        del manifest.nodes[node.unique_id]  # it only lends its context, and is no part of the project
        node.depends_on.nodes = list(manifest.nodes)  # or dbt rejects a ref() in the macros that are called
        with adapter.connection_named("trainset"):
            context = generate_runtime_model_context(node, config, manifest)
            if ref:
                context["ref"] = ref
            yield Warehouse(config, manifest, adapter, context)
