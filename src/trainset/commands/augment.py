from typing import Any

import click

from trainset.commands import project_options
from trainset.learn import options
from trainset.project import Project

CHANGES = ("flip", "rotate", "crop", "scale", "colour", "noise")


@click.command()
@click.argument("model")
@options.key
@click.option("--column", required=True, metavar="COLUMN", help="Image paths. Relative ones start in the project.")
@click.option("--folder", required=True, type=click.Path(file_okay=False, resolve_path=True), help="For the copies.")
@click.option("--copies", type=int, default=2, show_default=True, help="Copies of each training image.")
@click.option("--flip", type=float, help="The chance of a mirror image.")
@click.option("--rotate", type=float, help="The most degrees either way.")
@click.option("--crop", type=float, help="The largest share of a side to cut off.")
@click.option("--scale", type=float, help="The most zoom in or out, as a share.")
@click.option("--colour", type=float, help="The most change of brightness, contrast and saturation, as a share.")
@click.option("--noise", type=float, help="The most noise, as a share of the range.")
@options.output("augmented")
@options.seed
@project_options
def command(project: Project, model: str, output: str | None, **settings: Any) -> None:
    """Add seeded, altered copies of the training images. 0 turns a change off."""
    from trainset.learn.augment import Changes, augment

    changes = Changes(**{name: value for name in CHANGES if (value := settings.pop(name)) is not None})
    output = output or f"{model}_augmented"
    with project.connect() as warehouse:
        table = augment(warehouse, model, changes=changes, output=output, **settings)
    click.echo(f"Wrote {output}: {len(table):,} rows, {(table['copy_number'].to_numpy() > 0).sum():,} of them copies.")
