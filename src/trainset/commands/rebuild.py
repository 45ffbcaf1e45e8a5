from dataclasses import replace
from pathlib import Path

import click

from trainset.commands import DIRECTORY_PATH, echo_table, project_options
from trainset.errors import TrainsetError
from trainset.project import Project


@click.command()
@click.argument("model")
@click.option("--saved", type=DIRECTORY_PATH, help="The saved model. By default, baselines/MODEL in the project.")
@click.option("--output", "-o", metavar="TABLE", help="The table to write. By default, MODEL_rebuilt.")
@click.option("--hold", metavar="MODEL", multiple=True, help="An upstream model to read as it is today.")
@project_options
def command(project: Project, model: str, saved: Path | None, output: str | None, hold: tuple[str, ...]) -> None:
    """Rebuild the set that a baseline was trained on, and compare its checksum."""
    from trainset import baseline
    from trainset.baseline.checks import format_names

    directory, output = saved or project.path / "baselines" / model, output or f"{model}_rebuilt"
    saved_model = baseline.load_model(directory)
    if saved_model.trained_on != model:
        raise TrainsetError(f"the model in {directory} was trained on {saved_model.trained_on}, not on {model}.")
    if not (record := saved_model.training_set):
        raise TrainsetError(f"the model in {directory} has no record of its set. Run: trainset baseline {model}")
    with replace(project, variables=baseline.restore_vars(record, project.variables)).connect() as warehouse:
        rebuilt = baseline.rebuild_training_set(warehouse, model, record, output, hold)

    click.echo(f"Rebuilt {model} as {output}" + (f", up to {record['end_of_log']}" if record["end_of_log"] else ""))
    row_counts = record["row_counts"], rebuilt.row_counts
    rows = [
        [
            f"rows in {split}" if split != "none" else "rows in no split",
            *(f"{counts.get(split, 0):,}" for counts in row_counts),
        ]
        for split in record["row_counts"] | rebuilt.row_counts
    ]
    echo_table([["", "trained on", "rebuilt"], *rows, ["checksum", record["checksum"], rebuilt.checksum]], "<>>")
    if rebuilt.added_columns:
        click.echo(f"Columns that were added since, and are left out: {format_names(rebuilt.added_columns)}")
    if rebuilt.checksum == record["checksum"] and not rebuilt.missing_columns:
        click.echo("The set is the same as the one that the model was trained on.")
        return
    if rebuilt.missing_columns:
        click.echo(f"Missing columns: {format_names(rebuilt.missing_columns)}")
    if set(record["ids"]) & set(rebuilt.changed_columns):
        click.echo("Rows were added or removed.")
    elif rebuilt.changed_columns:
        click.echo(f"Columns with other values: {format_names(rebuilt.changed_columns)}")
    click.echo("The set has changed since training: its inputs' past rows or its models differ.")
    raise SystemExit(1)
