"""Gets Parquet files into a benchmark's warehouse, and its tables out again."""

from collections.abc import Callable, Sequence
from pathlib import Path

import duckdb
import pyarrow.parquet

from trainset import warehouse
from trainset.scratch import Scratch

VIEW = "{{ config(materialized='view') }} "
# The profile's options make Java start quickly, and then run slowly.
SPARK_SETTINGS = {"spark.driver.extraJavaOptions": "", "spark.sql.shuffle.partitions": "8"}


def add_inputs(project: Scratch, files: Sequence[Path]) -> None:
    """Makes `name.parquet` the view `ref('name')`."""
    selects = {file.stem: f"select * from {load(project, file)}" for file in files}
    project.write({f"models/inputs/{name}.sql": VIEW + select for name, select in selects.items()})
    if project.target != "duckdb":
        project.dbt("run", "--select", "scratch.inputs")
        return
    with duckdb.connect(project.database_file) as connection:  # without dbt's seconds of start-up
        for name, select in selects.items():
            connection.execute(f'create view "{name}" as {select}')


def load(project: Scratch, file: Path) -> str:
    """What to select the file's rows from."""
    if project.target == "duckdb":
        return f"read_parquet('{file}')"
    if project.target == "spark":
        return f"parquet.`{file}`"
    with warehouse.connect(project.path) as connection:
        table = connection.write(f"raw_{file.stem}", pyarrow.parquet.read_table(file))
        with connection.transaction():
            connection.analyze(table)
        return str(table)


def snapshot(project: Scratch) -> Callable[[], object]:
    """What puts DuckDB's file back as it is now, so that no run gains from the space that another left."""
    if project.target != "duckdb":
        return lambda: None
    content = project.database_file.read_bytes()
    return lambda: project.database_file.write_bytes(content)


def export(project: Scratch, model: str, file: Path) -> None:
    if project.target == "duckdb":
        with duckdb.connect(project.database_file) as connection:
            connection.table(model).to_parquet(str(file))
    elif project.target == "spark":
        duckdb.read_parquet(f"{project.path}/tables/{project.schema}.db/{model}/*.parquet").to_parquet(str(file))
    else:
        with warehouse.connect(project.path) as connection:
            pyarrow.parquet.write_table(connection.read(f"select * from {connection.relation(model)}"), file)
