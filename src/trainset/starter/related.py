"""Plans the entity set of related tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from trainset.errors import TrainsetError
from trainset.starter import names
from trainset.starter.corrections import RelatedOptions, resolve_options, resolve_timings
from trainset.starter.entity_columns import plan_entity_columns
from trainset.starter.features import DEPTH, Entity, choose_synthesis_settings
from trainset.starter.links import Link, LinkOption, list_connected_tables, measure_link, propose_links
from trainset.starter.sample_planner import plan_samples
from trainset.starter.samples import SampleOptions, Samples
from trainset.starter.tables import Column, Key, Table
from trainset.starter.times import TimePlanner, Timing, list_ancestors
from trainset.warehouse import Warehouse


@dataclass
class Schema:
    samples: Samples
    target: Table
    entities: list[Entity]
    links: list[Link]  # those from the samples too
    settings: dict[str, Any]  # of trainset.synthesize
    omitted: dict[str, str]  # by table, the reason


def plan_schema(
    warehouse: Warehouse, tables: Sequence[Table], spine: Table, sample_options: SampleOptions, options: RelatedOptions
) -> Schema:
    label = spine.require_column("--label", sample_options.label)
    as_of = spine.require_column("--as-of", sample_options.time or _find_sample_time(spine))
    given = resolve_options(options, tables, spine)
    omitted = {
        table.name: reason
        for table in tables
        if (reason := "ignored" if (table, ()) in given.ignored else _find_omission(table, spine, label, as_of))
        if (table, ()) not in given.kept
    }
    tables = [table for table in tables if table.name not in omitted]
    sample_key = given.keys.pop(spine, ())
    given.links = [o for o in given.links if not {o.child.name, o.parent and o.parent.name} & set(omitted)]
    given.links += [LinkOption(spine, (column.name,), None) for column in (label, as_of)]
    keys, links = propose_links(warehouse, tables, spine, given.keys, given.links)
    if not any(link.child is spine for link in links):
        subject, subject_links = _derive_subject_table(warehouse, tables, spine, label)
        tables, keys[subject] = [subject, *tables], subject_links[0].key
        links += subject_links

    spine_links = [link for link in links if link.child is spine]
    target = _choose_target(spine_links, links)
    sample_options = replace(
        sample_options,
        time=as_of.name,
        key=sample_key,
        kept=_list_columns(given.kept, spine),
        ignored=_list_columns(given.ignored, spine),
    )
    link_columns = list(dict.fromkeys(name for link in spine_links for name in link.columns))
    samples = plan_samples(warehouse, spine, sample_options, link_columns)
    keys[spine] = tuple(samples.key)

    timings = {spine: Timing("the time of the samples", as_of.name)} | resolve_timings(given, links)
    TimePlanner(warehouse, links, spine, target, timings).plan(_list_connected(target, spine, links), DEPTH)
    omitted |= {table.name: "ignored" for table, timing in timings.items() if timing.is_ignored}
    links = [link for link in links if not {link.child.name, link.parent.name} & set(omitted)]
    connected = _list_connected(target, spine, links)
    for table in (table for table in tables if table not in connected and table.name not in omitted):
        omitted[table.name] = f"no link joins it to {target.name}; to add one, pass --link {table.name}.COLUMN=TABLE"
    links = [link for link in links if link.parent in connected]

    entities = [Entity(table, keys.get(table, ()), timings[table]) for table in [*tables, spine] if table in connected]
    for entity in entities:
        entity.exclusions = dict.fromkeys(_list_columns(given.ignored, entity.table), "ignored")
        plan_entity_columns(warehouse, entity, samples, links, set(_list_columns(given.kept, entity.table)))
    _align_link_kinds(links)
    return Schema(samples, target, entities, links, choose_synthesis_settings(entities, links, target, as_of), omitted)


def _list_columns(selections: Sequence[tuple[Table, Key]], table: Table) -> list[str]:
    return [name for selected, columns in selections if selected is table for name in columns]


def _derive_subject_table(
    warehouse: Warehouse, tables: Sequence[Table], spine: Table, label: Column
) -> tuple[Table, list[Link]]:
    """Where no file lists the customers, say, their table is the distinct ids of the samples."""
    for column in (c for c in spine.columns.values() if c is not label and names.is_id_name(c.name, allow_weak=True)):
        words = names.get_subject_words(column.name)
        name = names.make_identifier("_".join([*(words or [spine.name]), "ids"]), [t.name for t in [*tables, spine]])
        key = replace(column, null_count=0)
        subject = Table(name, spine.path, columns={key.name: key}, row_count=key.distinct_count, derived_from=spine)
        value = warehouse.quote(key.name)
        rows = f"select distinct {value} from {spine.relation} where {value} is not null"
        warehouse.execute(f"create or replace temp table {subject.relation} as {rows}")
        links = [
            measure_link(warehouse, table, (other.name,), subject, (key.name,), "named as the samples' id")
            for table in [spine, *tables]
            for other in table.columns.values()
            if other is column
            or (words and other is table.find_column(column.name))
            or (not words and names.is_id_name(other.name) and names.score_table_reference(other.name, spine.name) == 3)
        ]
        if len(links := [link for link in links if link.match_share]) > 1:
            return subject, links
    raise TrainsetError(f"no column of {spine.path} refers to a table. Pass --link {spine.name}.COLUMN=TABLE.")


def _find_sample_time(spine: Table) -> str:
    times = [column.name for column in spine.columns.values() if column.is_time]
    if len(times) != 1:
        raise TrainsetError(f"which column of {spine.path} is the time of a sample? Pass --as-of COLUMN.")
    return times[0]


def _find_omission(table: Table, spine: Table, label: Column, as_of: Column) -> str | None:
    """The labels of another task look past their own time, so they would leak as events."""
    if not table.row_count:
        return "it has no rows"
    has_label, has_time = table.find_column(label.name), table.find_column(as_of.name)
    is_alike = has_label and all(spine.find_column(name) for name in table.columns)
    if is_alike or (has_time and (names.has_word(table.name, "label|sample") or table.find_column("split"))):
        return f"it looks like another table of labels; to use it, pass --keep {table.name}"
    return None


def _choose_target(spine_links: Sequence[Link], links: Sequence[Link]) -> Table:
    """The one parent that leads to the samples' other parents, or else the table of samples itself."""
    for link in spine_links:
        ancestors = list_ancestors(link.parent, links)
        leads_to_others = all(other is link or other.parent in ancestors for other in spine_links)
        if leads_to_others and (link.is_complete or len(spine_links) == 1):
            return link.parent
    return spine_links[0].child


def _list_connected(target: Table, spine: Table, links: Sequence[Link]) -> list[Table]:
    """The tables that links join to `target`. The samples are one of them only if they are the target."""
    return list_connected_tables(target, [link for link in links if link.child is not spine or target is spine])


def _align_link_kinds(links: Sequence[Link]) -> None:
    """Where one side of a link is text, the integers on the other side are read as ids, which are text too."""
    pairs = [
        (link.child.columns[column], link.parent.columns[key])
        for link in links
        for column, key in zip(link.columns, link.key, strict=True)
    ]
    for pair in pairs * len(pairs):
        for column in pair:
            if column.kind == "integer" and any(other.kind in ("category", "id") for other in pair):
                column.kind = "id"
