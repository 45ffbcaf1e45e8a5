from typing import Any

import click

from trainset.commands import project_options
from trainset.learn import options
from trainset.project import Project


@click.command()
@click.argument("model")
@options.key
@click.option("--column", "columns", multiple=True, metavar="COLUMN", help="A column to fill. Repeat for several.")
@click.option("--label", multiple=True, metavar="COLUMN", help="Never read: the label, and what is known only with it.")
@click.option("--input", "inputs", multiple=True, metavar="COLUMN", help="Learn from these. By default, all others.")
@options.output("imputed")
@options.state
@options.seed
@project_options
def command(project: Project, model: str, output: str | None, **settings: Any) -> None:
    """Fill missing values with a model trained on the other columns."""
    from trainset.learn.impute import impute

    output = output or f"{model}_imputed"
    with project.connect() as warehouse:
        table = impute(warehouse, model, output=output, **settings)
    click.echo(f"Wrote {output}: {len(table):,} rows.")
    for name in table.column_names[len(settings["key"]) :: 2]:
        click.echo(f"  {name}: {table[f'{name}_was_missing'].to_numpy().sum():,} filled")
