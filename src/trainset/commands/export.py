from pathlib import Path
from typing import Any

import click

from trainset.commands import DIRECTORY_PATH, layout_options, project_options
from trainset.project import Project


@click.command()
@click.argument("model")
@click.option("--output", "-o", type=DIRECTORY_PATH, help="By default, exports/MODEL.")
@click.option("--format", type=click.Choice(["parquet", "libsvm"]), default="parquet", show_default=True)
@click.option("--like", metavar="MODEL", help="For a scoring set: the training set whose features to write.")
@layout_options
@project_options
def command(project: Project, model: str, output: Path | None, format: str, like: str | None, **roles: Any) -> None:
    """Write a training set to Parquet or LibSVM files, by split."""
    from trainset.exporting import export
    from trainset.layout import build_scoring_layout, read_layout

    directory = (output or Path("exports", model)).resolve()
    with project.connect() as warehouse:
        layout = read_layout(warehouse, like or model, **roles)
        sizes = export(warehouse, build_scoring_layout(warehouse, model, layout) if like else layout, directory, format)
    for name, rows in sizes.items():
        click.echo(f"{rows:>12,} rows " + (f"in {directory / name}" if name else "have no split and were left out"))
    click.echo(f"{len(layout.features):>12,} features, listed in {directory / 'columns.json'}")
