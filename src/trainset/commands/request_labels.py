from pathlib import Path
from typing import Any

import click

from trainset.commands import layout_options, project_options
from trainset.project import Project


@click.command()
@click.argument("model")
@click.option("--count", type=click.IntRange(1), default=50, show_default=True, help="How many rows to request.")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, resolve_path=True, path_type=Path),
    help="A new CSV file. By default, the next round_N.csv in the project's labels directory.",
)
@click.option("--pool", metavar="MODEL", help="The unlabelled rows. By default, the scoring set.")
@click.option(
    "--column", "columns", metavar="COLUMN", multiple=True, help="A data column to show. By default, up to 100."
)
@click.option(
    "--split",
    type=click.Choice(["train", "validation", "test"]),
    default="train",
    help="With validation or test, request random rows to measure on, instead of training rows.",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@layout_options
@project_options
def command(
    project: Project,
    model: str,
    count: int,
    output: Path | None,
    pool: str | None,
    columns: tuple[str, ...],
    split: str,
    seed: int,
    **roles: Any,
) -> None:
    """Write the rows to label next: uncertain, diverse, and never held out."""
    from trainset.labelling import label_file, request_labels
    from trainset.layout import read_layout

    if output:
        label_file.check_file_is_new(output)
    with project.connect() as warehouse:
        layout = read_layout(warehouse, model, **roles)
        request = request_labels(warehouse, layout, count, split, pool, columns, seed)
    label_model = request.label_model
    directory = (project.path / ((label_model and label_model.directory) or "labels")).resolve()
    output = output or label_file.choose_next_path(directory)
    label_file.write_label_file(output, request.columns)
    for note in request.notes:
        click.echo(note)
    click.echo(f"Wrote {len(request.columns[str(layout.label)]):,} rows to {output}")
    if not label_model:
        step = f"read it with trainset.add_labels, which no model upstream of {model} calls yet. See docs/few-labels.md"
    elif not label_model.directory:
        step = f"load it as a seed, add that to labels=[...] in {label_model.name}, and run: dbt build"
    elif not output.is_relative_to(directory):
        step = f"move it into {directory}, and run: dbt build"
    else:
        step = "run: dbt build"
    click.echo(f"Fill in its column {layout.label}, save it as CSV, then {step}")
