import os
from pathlib import Path
from typing import Any

import click

from trainset.commands import layout_options, project_options
from trainset.project import Project


@click.command()
@click.argument("training_set")
@click.option(
    "--model",
    "model_path",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="A LightGBM or XGBoost file, or the directory of a baseline. By default, the last baseline.",
)
@click.option("--iterations", type=click.IntRange(min=1), help="How many boosting iterations of the file to use.")
@click.option("--missing", "missing_value", type=float, help="XGBoost's `missing`, which its files do not store.")
@layout_options
@project_options
def command(
    project: Project,
    training_set: str,
    model_path: Path | None,
    iterations: int | None,
    missing_value: float | None,
    **roles: Any,
) -> None:
    """Write dbt models that score in SQL, log the scores and measure them."""
    from trainset.deploy import deploy_model, plan_destination
    from trainset.deploy.sources import open_model_file, refit_baseline
    from trainset.layout import read_layout

    model_file = model_path if model_path and not model_path.is_dir() else None
    if not model_file and (iterations or missing_value is not None):
        raise click.UsageError("--iterations and --missing need a file in --model.")
    with project.connect() as warehouse:
        destination = plan_destination(warehouse, project.path, training_set)
        layout = read_layout(warehouse, training_set, **roles)
        if model_file:
            trained = open_model_file(model_file, layout, iterations, missing_value)
        else:
            trained = refit_baseline(warehouse, model_path or project.path / "baselines" / training_set, layout)
        deployment = deploy_model(warehouse, destination, trained)

    ensemble, target = trained.ensemble, deployment.target
    source = model_file.name if model_file else "the baseline, refitted on all labelled rows"
    click.echo(f"Deployed {source}: {ensemble.tree_count:,} {ensemble.library} trees that predict {target.label}")
    click.echo(f"Model version: {deployment.version}")
    if target.classes and target.classes != [0, 1]:
        click.echo("Classes: " + ", ".join(f"{index} = {value}" for index, value in enumerate(target.classes)))
    if deployment.pins:
        click.echo("Pinned: " + ", ".join(node_id.rpartition(".")[2] for node_id in deployment.pins))
    for note in deployment.notes:
        click.echo(note)
    click.echo("Wrote")
    for path in deployment.paths:
        click.echo(f"  {os.path.relpath(path)}")
    click.echo("Next, and then every day: dbt build")
