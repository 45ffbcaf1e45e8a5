"""Plans which columns of a related table are ignored, masked until a later time, or read as text."""

from collections.abc import Sequence

from trainset.starter import names
from trainset.starter.features import Entity
from trainset.starter.keys import is_identifier
from trainset.starter.label_copies import find_label_copies
from trainset.starter.links import Link
from trainset.starter.samples import Samples
from trainset.starter.tables import Column, Table, is_constant
from trainset.starter.times import find_later_columns, is_overwritten_time
from trainset.warehouse import Warehouse

MAX_LOOKUP_ROWS = 200


def plan_entity_columns(
    warehouse: Warehouse, entity: Entity, samples: Samples, links: Sequence[Link], kept: set[str]
) -> None:
    table, time = entity.table, entity.timing.column
    keys = {*entity.key, *(name for link in links if link.child is table for name in link.columns)}
    for name in keys & set(table.columns):
        table.columns[name].is_identifier = True
    columns = [c for name, c in table.columns.items() if name not in {*keys, *entity.exclusions, time}]
    if table is samples.table:
        entity.exclusions = {column.name: "it may not be known at its sample's time" for column in columns}
        return

    kept = kept | set(_list_lookup_names(table, columns, samples.table, links)[:1])
    for column in (column for column in columns if column.name not in kept):
        if is_constant(column):
            entity.exclusions[column.name] = "constant"
        elif names.is_id_name(column.name) and column.kind in ("integer", "category"):
            table.notes.append(f"{column.name} is not linked; to link it, pass --link {table.name}.{column.name}=TABLE")
        elif is_identifier(warehouse, table, column) and (column.kind == "category" or table.row_count >= 100):
            entity.exclusions[column.name] = "id"
        elif column.kind == "category" and not column.is_free_text and _is_mostly_distinct(table, column):
            entity.exclusions[column.name] = "few repeated values"
        elif is_overwritten_time(warehouse, table, time, column):
            entity.exclusions[column.name] = "overwritten by later events"
    undecided = [column for column in columns if column.name not in {*kept, *entity.exclusions}]
    for name, later in find_later_columns(warehouse, table, time, undecided).items():
        if is_overwritten_time(warehouse, table, time, table.columns[later]):
            entity.exclusions[name] = f"overwritten with {later}"
        else:
            entity.known_at[name] = later
    columns = [column for column in columns if column.name not in entity.exclusions]
    entity.text = [column.name for column in columns if column.is_free_text]

    candidates = [column for column in columns if column.name not in {*kept, *entity.known_at} and not column.is_time]
    for link in (link for link in links if link.child is samples.table and link.parent is table):
        entity.exclusions |= _find_overwritten_columns(warehouse, samples, link, candidates)


def _list_lookup_names(table: Table, columns: Sequence[Column], spine: Table, links: Sequence[Link]) -> list[str]:
    """A small lookup table's name for a row, such as a status, is a category of the many rows that refer to it."""
    children = [link.child for link in links if link.parent is table]
    is_small = table.row_count <= MAX_LOOKUP_ROWS and all(child.row_count >= 20 * table.row_count for child in children)
    is_lookup = is_small and children and spine not in children
    return [column.name for column in columns if is_lookup and column.kind == "category" and table.is_unique(column)]


def _find_overwritten_columns(
    warehouse: Warehouse, samples: Samples, link: Link, columns: Sequence[Column]
) -> dict[str, str]:
    """The `columns` of a sample's own row that hold its outcome, each with the evidence."""
    label = samples.label.name
    namesakes = {column.name: "named as the label" for column in columns if column.name.lower() == label.lower()}
    columns = [column for column in columns if column.name not in namesakes]
    selected = ", ".join([f"child.{warehouse.quote(label)}", *(f"parent.{warehouse.quote(c.name)}" for c in columns)])
    source = f"{link.child.relation} as child join {link.parent.relation} as parent on {link.render_join(warehouse)}"
    copies, _ = find_label_copies(warehouse, samples, f"(select {selected} from {source})", columns)
    return namesakes | {name: f"near-copy of the label, {score}" for name, score in copies.items()}


def _is_mostly_distinct(table: Table, column: Column) -> bool:
    return column.distinct_count > max(50, (table.row_count - column.null_count) / 2)
