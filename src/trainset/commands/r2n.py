from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from trainset.commands import project_options
from trainset.learn import options
from trainset.learn.r2n.settings import Settings
from trainset.project import Project

REQUIRED_FIT_OPTIONS = ("entities", "entity", "as_of", "label")


def settings_options(function: Callable[..., None]) -> Callable[..., None]:
    for setting in reversed(fields(Settings)):
        name = setting.name.replace("_", "-")
        flag = f"--{name}/--no-{name}" if setting.type is bool else f"--{name}"
        function = click.option(flag, default=setting.default, show_default=True, **setting.metadata)(function)
    return function


@click.command()
@click.argument("spine")
@click.option("--entities", metavar="MACRO", help="Your macro that returns trainset.entity_set(...).")
@click.option("--entity", metavar="NAME", help="The entity that the samples are about.")
@click.option("--as-of", metavar="COLUMN", help="The spine's cutoff time.")
@click.option("--label", metavar="COLUMN", help="0 or 1, text for classes, or a number.")
@click.option("--input", "inputs", multiple=True, metavar="COLUMN", help="A column of the spine to read. Repeatable.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="A column of the spine to copy. Repeatable.")
@options.output("r2n")
@options.state
@settings_options
@project_options
def command(
    project: Project, spine: str, keep: list[str], output: str | None, state: str | None, **arguments: Any
) -> None:
    """Train a recurrent network on related tables; write predictions and learnt features."""
    required, inputs = {name: arguments.pop(name) for name in REQUIRED_FIT_OPTIONS}, arguments.pop("inputs")
    settings, output = Settings(**arguments), output or f"{spine}_r2n"
    for name, value in required.items():
        if not (state or value):
            raise click.UsageError(f"Missing option '--{name.replace('_', '-')}'.")
    from trainset.learn import tables
    from trainset.learn.r2n import model

    if state:
        changed = {name: value != getattr(Settings(), name) for name, value in arguments.items()}
        tables.reject_fit_options(**required, input=inputs, **changed)
        with project.connect() as warehouse:
            click.echo(f"Wrote {output}: {len(model.score(warehouse, spine, state, keep, output)):,} rows.")
        return
    with project.connect() as warehouse:
        target = required.pop("entity")
        result = model.fit(
            warehouse, spine, target=target, **required, inputs=inputs, keep=keep, output=output, settings=settings
        )
    click.echo(f"Wrote {output}: {len(result.table):,} rows.")
    for split, score in result.scores.items():
        click.echo(f"  {split} {result.metric}: {score:.4f}")
