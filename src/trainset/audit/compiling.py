"""Builds a project's models in a scratch schema, on other inputs. No hook runs."""

import copy
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dbt.clients.jinja import get_rendered
from dbt.context.providers import generate_runtime_model_context

from trainset.audit.samples import Table
from trainset.errors import TrainsetError
from trainset.scratch_schema import ScratchSchema
from trainset.warehouse import Warehouse

STRING_OR_COMMENT = re.compile(r"'[^']*'|--[^\n]*|/\*.*?\*/", re.DOTALL)
IDENTIFIER = r"""(?:\w++|"[^"]+"|`[^`]+`)"""
QUALIFIED_NAME = rf"{IDENTIFIER}(?:\.{IDENTIFIER})*+"
ALIAS = rf"(?:\s+(?:as\s+)?{IDENTIFIER})?"
# A lookahead, because an alias may match the next `join`.
FROM_LIST = re.compile(rf"(?i)\b(?:from|join)\s+(?=((?:{QUALIFIED_NAME}{ALIAS}\s*,\s*)*{QUALIFIED_NAME}\s*\(?))")
FROM_ITEM = re.compile(rf"(?:^|,)\s*({QUALIFIED_NAME})(\s*\()?")


@dataclass
class Builder:
    warehouse: Warehouse
    scratch: ScratchSchema
    ephemerals: dict[str, Table] = field(default_factory=dict)
    # By a model's unique id: the tables that its SQL names without `ref` or `source`, and the relations that its
    # entity sets declare static or give an inherited time.
    undeclared_inputs: dict[str, set[str]] = field(default_factory=dict)
    declared_entities: dict[str, set[str]] = field(default_factory=dict)

    def original(self, node: Any) -> Table:
        """The node as dbt built it. An ephemeral model was never built, so it is built here."""
        warehouse = self.warehouse
        if node.resource_type == "source":
            relation = warehouse.context["source"](node.source_name, node.name)
        elif node.is_ephemeral:
            table = self.ephemerals[self.reference(node)] = self.create(self.compile(node, {}))
            return table
        elif not warehouse.column_names(relation := warehouse.adapter.Relation.create_from(warehouse.config, node)):
            raise TrainsetError(f"{node.name} is not built yet. Run: dbt build --select +{node.name}+")
        return Table(relation, warehouse.schema(relation))

    def reference(self, node: Any) -> str:
        """What `ref` or `source` gives for the node, as text."""
        relations = self.warehouse.adapter.Relation
        if node.resource_type == "source":
            return str(self.warehouse.context["source"](node.source_name, node.name))
        return str(
            relations.create_ephemeral_from(node)
            if node.is_ephemeral
            else relations.create_from(self.warehouse.config, node)
        )

    def compile(self, node: Any, replacements: Mapping[str, Table]) -> str:
        """The model's SQL with the `replacements` read in place of its inputs, by their `reference`."""
        # `this` names a table that does not exist, so an incremental model builds in full.
        node = copy.deepcopy(node)
        node.database, node.schema = self.warehouse.config.credentials.database, self.scratch.name
        context = generate_runtime_model_context(node, self.warehouse.config, self.warehouse.manifest)
        tables = {**self.ephemerals, **replacements}

        def redirect_lookup(find: Any) -> Any:
            def found(*arguments: Any, **options: Any) -> Any:
                relation = find(*arguments, **options)
                return tables[str(relation)].relation if str(relation) in tables else relation

            return found

        context.update(ref=redirect_lookup(context["ref"]), source=redirect_lookup(context["source"]))
        # The state is held while rows are deleted, which `apply` would reject in a real run.
        context["trainset"]["_check_training_rows"] = lambda *_: []
        # Label files name rows that are deleted here.
        context["trainset"]["_render_label_error_guard"] = lambda: "1 = 1"
        context["trainset"]["_inspect_entity_set"] = self._record_entities(
            node, context["trainset"]["_inspect_entity_set"]
        )
        self.warehouse.adapter.cache.clear()
        return str(get_rendered(node.raw_code, context, node))

    def build(self, node: Any, replacements: Mapping[str, Table]) -> Table:
        with self.warehouse.transaction():
            sql = self.compile(node, replacements)
        table = self.create(sql)
        if node.unique_id not in self.undeclared_inputs:
            # The label files that `add_labels` reads hold no feature.
            label_readers = {"read_csv", "read_blob"} if node.config.meta.get("trainset_labels") else set()
            self.undeclared_inputs[node.unique_id] = self._find_undeclared_inputs(sql, replacements) - label_readers
        return table

    def _record_entities(self, node: Any, inspect: Callable[..., Any]) -> Callable[..., Any]:
        def inspect_and_record(*arguments: Any) -> Any:
            tables = inspect(*arguments)
            for entity in tables.get("entities", {}).values():
                if entity["static"] or entity["timed"]:
                    self.declared_entities.setdefault(node.unique_id, set()).add(str(entity["relation"]))
            return tables

        return inspect_and_record

    def _find_undeclared_inputs(self, sql: str, replacements: Mapping[str, Table]) -> set[str]:
        """The existing tables and the file readers after `from` or `join`, other than the model's inputs and CTEs."""
        sql = STRING_OR_COMMENT.sub(" ", sql)
        inputs = {_normalize_name(str(table.relation)) for table in {**self.ephemerals, **replacements}.values()}
        found = set()
        for text, bracket in {item for items in FROM_LIST.findall(sql) for item in FROM_ITEM.findall(items)}:
            name = _normalize_name(text)
            if bracket:
                found |= {name} if name.startswith("read_") else set()
            elif name not in inputs and not re.search(
                rf"(?i)\b{re.escape(name)}\W?\s*(\([^()]*\)\s*)?as\s[\w\s]*\(", sql
            ):
                found |= {name} if self.warehouse.exists(name) else set()
        return found

    def create(self, sql: str) -> Table:
        relation = self.scratch.table(sql)
        return Table(relation, self.warehouse.schema(relation))


def _normalize_name(relation: str) -> str:
    """`schema.table` or `table`, with no quotes."""
    return ".".join(re.sub('["`]', "", relation).lower().split(".")[-2:])
