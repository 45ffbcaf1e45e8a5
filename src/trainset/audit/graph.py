"""Reads dbt's graph and the declarations in it."""

from typing import Any

from trainset.audit.samples import Table
from trainset.errors import TrainsetError
from trainset.warehouse import Warehouse


def get_node_name(node: Any) -> str:
    return f"{node.source_name}.{node.name}" if node.resource_type == "source" else str(node.name)


def list_upstream_nodes(warehouse: Warehouse, model: str) -> list[Any]:
    """The model and all that it is built from, parents first."""
    if model not in warehouse.nodes():
        raise TrainsetError(f"{model} is not a model of this project, so it cannot be rebuilt.")
    return warehouse.list_upstream_nodes(warehouse.nodes()[model])


def list_called_macros(manifest: Any, node: Any) -> set[str]:
    called: set[str] = set()
    pending = list(node.depends_on.macros) if node.resource_type == "model" else []
    while pending:
        if (macro := pending.pop()) not in called:
            called.add(macro)
            pending += manifest.macros[macro].depends_on.macros
    return called


def is_sql_model(node: Any) -> bool:
    return bool(node.resource_type == "model" and node.language == "sql")


def is_declared_static(warehouse: Warehouse, node: Any) -> bool:
    return bool(warehouse.macros.companion_read_meta(node.to_dict())["is_static"])


def is_logged_with_samples(node: Any) -> bool:
    """Whether a staging model declares that each row is logged with a sample, so that its own times are load times."""
    return node.resource_type == "model" and node.config.meta.get("trainset_logged_with_samples") is True


def get_version_time(node: Any) -> str | None:
    """The column that, where a staging model has it, makes each row a version that exists from that time."""
    return node.config.meta.get("trainset_version_time") if node.resource_type == "model" else None


def is_command_output(warehouse: Warehouse, node: Any, table: Table) -> bool:
    """Whether a trainset command, such as r2n or impute, wrote the table."""
    return node.resource_type == "source" and warehouse.is_written_by_trainset(table.relation)


def fetch_declared_labels(warehouse: Warehouse, node: Any, table: Table) -> list[str]:
    """The columns that the table's model or an upstream model declares as labels."""
    macros = warehouse.macros
    # The look-up by relation finds neither a source nor an ephemeral model.
    declarations = macros.companion_fetch_declarations(table.relation)
    declarations = declarations or macros.companion_read_meta(node.to_dict())["declarations"]
    declared = {name: declarations.get(name.lower(), {}) for name in table.names}
    return [
        name for name, found in declared.items() if found.get("role") == "label" and not found.get("conflicts_with")
    ]
