"""The declarations of the tables, and a warehouse that holds them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.formula1.schema import IGNORED, KEYS, PARENTS
from trainset import scratch, warehouse


def entity_set() -> str:
    """Jinja for the entity set. Only races have a time, and the tables with no parent are static."""
    entities = [
        f"trainset.entity({name!r}, ref({name!r}), {key!r}, {'date' if name == 'races' else None!r},"
        f" ignore={IGNORED.get(name)}, static={name not in PARENTS})"
        for name, key in KEYS.items()
    ]
    links = [f"trainset.link('{child}.{KEYS[p]}', {p!r})" for child, parents in PARENTS.items() for p in parents]
    return f"trainset.entity_set([{', '.join(entities)}], [{', '.join(links)}])"


@contextmanager
def opened(data: Path) -> Iterator[warehouse.Warehouse]:
    """A DuckDB warehouse in which `ref(name)` is the file of that name in `data`, or a table made later."""
    with tempfile.TemporaryDirectory() as directory:
        project = scratch.create(Path(directory))
        with warehouse.connect(project.path, ref=lambda name: relation(name)) as connection:

            def relation(name: str) -> object:
                return connection.adapter.Relation.create("warehouse", "main", name, type="table")

            for file in data.glob("*.csv"):
                source = f"read_csv('{file}', nullstr='\\N', sample_size=-1)"
                connection.execute(f"create table {file.stem} as from {source}")
            yield connection


def synthesize(
    connection: warehouse.Warehouse, table: str, target: str, arguments: str, macro: str = "synthesize"
) -> None:
    """Creates `table` from the table `spine`, whose cutoff is `as_of`."""
    call = f"{{{{ trainset.{macro}({entity_set()}, {target!r}, ref('spine'), 'as_of', {arguments}) }}}}"
    connection.execute(f"create or replace table {table} as {connection.render(call)}")
