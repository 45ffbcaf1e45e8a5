"""Resolves the options that correct a proposed schema to tables and columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from trainset.errors import TrainsetError
from trainset.starter.links import Link, LinkOption
from trainset.starter.tables import Key, Table, find_table
from trainset.starter.times import Timing


@dataclass(frozen=True)
class RelatedOptions:
    """The corrections as typed. `links` maps `TABLE.COLUMNS` to `PARENT[.COLUMNS]`, or to '' for no link."""

    links: Mapping[str, str] = field(default_factory=dict)
    keys: Mapping[str, str] = field(default_factory=dict)
    times: Mapping[str, str] = field(default_factory=dict)
    static: Sequence[str] = ()
    ignored: Sequence[str] = ()
    kept: Sequence[str] = ()


@dataclass
class Corrections:
    """`RelatedOptions`, with the tables and columns looked up. No columns mean the whole table."""

    links: list[LinkOption]
    keys: dict[Table, Key]
    times: dict[Table, str]
    static: list[Table]
    ignored: list[tuple[Table, Key]]
    kept: list[tuple[Table, Key]]


def resolve_options(options: RelatedOptions, tables: Sequence[Table], spine: Table) -> Corrections:
    def parse_columns(option: str, text: str) -> tuple[Table, Key]:
        name, _, columns = text.partition(".")
        if not (table := find_table([*tables, spine], name)):
            choices = ", ".join(table.name for table in [*tables, spine])
            raise TrainsetError(f"{option} names the table '{name}'. Use one of: {choices}.")
        return table, tuple(table.require_column(option, name).name for name in columns.split(",") if name)

    links = [
        LinkOption(*parse_columns("--link", child), *(parse_columns("--link", parent) if parent else (None, ())))
        for child, parent in options.links.items()
    ]
    if any(not option.columns or option.parent is spine for option in links):
        raise TrainsetError("--link needs a column and a parent other than the samples, as in orders.buyer=customers.")
    return Corrections(
        links,
        keys=dict(parse_columns("--key", f"{name}.{columns}") for name, columns in options.keys.items()),
        times={parse_columns("--time", name)[0]: value for name, value in options.times.items()},
        static=[parse_columns("--static", name)[0] for name in options.static],
        ignored=[parse_columns("--ignore", text) for text in options.ignored],
        kept=[parse_columns("--keep", text) for text in options.kept],
    )


def resolve_timings(given: Corrections, links: Sequence[Link]) -> dict[Table, Timing]:
    timings = dict.fromkeys(given.static, Timing("given"))
    for table, value in given.times.items():
        if table in given.static:
            raise TrainsetError(f"--static and --time both name {table.name}. Pass only one of them.")
        inherited = next((link for link in links if link.child is table and find_table([link.parent], value)), None)
        if inherited and not table.find_column(value):
            timings[table] = Timing("given", inherited=inherited)
        else:
            timings[table] = Timing("given", table.require_column("--time", value).name)
    return timings
